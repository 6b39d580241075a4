"""deploy/proxy with a real nginx on loopback. Only its folders, its ports, one timeout and DNS are the test's own."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

import grpc
import pytest
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from tablestream.api.v1.scoring_pb2 import WatchResultsRequest
from tablestream.api.v1.scoring_pb2_grpc import ScoringServiceStub
from tablestream.gateway.methods import path_of, public_services
from tablestream.infra.rpc import server
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS
from tablestream.runtime.embedded.children import Child
from tests.integration.client.relay import Relay
from tests.support.matches import EngineClient
from tests.support.ports import free_port
from tests.support.programs import program
from tests.support.stack import HOST, eventually

SOURCE = Path(__file__).parents[3] / "deploy" / "proxy"
GETENT = """#!/bin/sh
cd "${0%/*}"
[ -e "$2.address" ] || { touch "$2.waiting"; exec sleep 600; }
cat "$2.address"
"""


class Proxy:
    def __init__(self, stack):
        self.stack, self.folder = stack, stack.folder
        self.public, self.inner = free_port(), free_port()

    def place(self, name, address):
        (self.folder / "new").write_text(f"{address} STREAM\n")
        (self.folder / "new").replace(self.folder / f"{name}.address")

    async def start(self, **ports):
        """Return a channel to each of its two gRPC ports."""
        listeners = {"8443": self.public, "8081": self.inner, "8082": free_port()}
        for name in ("proxy.sh", "nginx.conf"):
            text = re.sub("/(tmp|stack)/", f"{self.folder}/", (SOURCE / name).read_text())
            text = re.sub(r"listen (\d+)", lambda found: f"listen {HOST}:{listeners[found[1]]}", text)
            text = text.replace("read_timeout 75s", "read_timeout 4s").replace("processes auto", "processes 1")
            if os.getuid() == 0:
                text = text.replace("daemon off;", "daemon off; user root;")
            (self.folder / name).write_text(text)
        (self.folder / "getent").write_text(GETENT)
        (self.folder / "getent").chmod(0o755)
        sign = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout - -addext"
        pem = await asyncio.to_thread(subprocess.check_output, [*sign.split(), f"subjectAltName=IP:{HOST}"])
        (self.folder / "tls.pem").write_bytes(pem)
        ports = {name: free_port() for name in ("matchmaking", "scoring", "gateway")} | ports
        for name in ports:
            self.place(name, HOST)
        command = ["sh", self.folder / "proxy.sh", *(f"{name}:{port}" for name, port in ports.items())]
        env = {"PATH": os.pathsep.join([str(self.folder), str(program("nginx").parent), os.environ["PATH"]])}
        child = Child("proxy", command, self.folder / "proxy.log", env=env)
        child.start()
        self.stack.exits.callback(child.kill)
        await eventually(lambda: (self.folder / "nginx.pid").exists() or not child.alive)
        assert child.alive, child.last_lines()
        # nginx holds a stream's reset back until it has another frame for that client, such as the answer to a ping.
        options = list((dict(CHANNEL_OPTIONS) | {"grpc.keepalive_time_ms": 300}).items())
        public = grpc.aio.secure_channel(f"{HOST}:{self.public}", grpc.ssl_channel_credentials(pem), options)
        inner = grpc.aio.insecure_channel(f"{HOST}:{self.inner}", options)
        return [await self.stack.exits.enter_async_context(channel) for channel in (public, inner)]


async def test_a_name_that_gets_no_answer_holds_up_no_other(stack):
    proxy = Proxy(stack)
    await proxy.start(scoring=(await stack.start("scoring")).port)
    (stack.folder / "matchmaking.address").unlink()
    await eventually((stack.folder / "matchmaking.waiting").exists)
    proxy.place("gateway", "127.0.0.2")
    await eventually(lambda: " 127.0.0.2:" in (stack.folder / "upstreams.conf").read_text(), 20)


async def test_a_dead_link_behind_the_proxy_ends_its_streams_and_quiet_ones_go_on(stack, monkeypatch):
    options = dict(server._OPTIONS)
    assert options["grpc.keepalive_time_ms"] * 2 < 75_000
    monkeypatch.setattr(server, "_OPTIONS", tuple((options | {"grpc.keepalive_time_ms": 300}).items()))
    replica = await stack.start("scoring", "elgrande")
    link = await Relay.to(replica.port, stack)
    channels = await Proxy(stack).start(scoring=link.address.partition(":")[2], elgrande=replica.port)
    match = await EngineClient(stack, "elgrande").create()
    version = (await match.get()).version
    # With nothing to catch up on, these get no message before the move below.
    quiet = [
        EngineClient(stack, "elgrande", channel).call("Watch", match.service, match_id=match.id, after_version=version)
        for channel in channels
    ]
    cut = [ScoringServiceStub(each).WatchResults(WatchResultsRequest(), metadata=stack.headers()) for each in channels]
    for stream in cut:
        await stream.read()
    link.mute = True
    for stream in cut:
        with pytest.raises(grpc.aio.AioRpcError, match="RST_STREAM"):  # As when a replica dies.
            await asyncio.wait_for(stream.read(), 20)
    await match.step()
    for stream in quiet:
        assert (await stream.read()).updates[0].version == version + 1


async def test_both_versions_of_reflection_answer_through_the_proxy(stack):
    public, _ = await Proxy(stack).start(matchmaking=(await stack.start("matchmaking")).port)
    request = ServerReflectionRequest(file_containing_symbol="tablestream.api.v1.MatchmakingService")
    for version in ("v1", "v1alpha"):
        ask = public.stream_stream(f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo")
        (answer,) = [each async for each in ask(iter([request.SerializeToString()]), timeout=60)]
        assert ServerReflectionResponse.FromString(answer).file_descriptor_response.file_descriptor_proto


def test_the_proxy_knows_every_stream_by_its_name():
    (pattern,) = re.findall(r'\$is_stream \{\s+"~(.+)" 1;', (SOURCE / "nginx.conf").read_text())
    methods = [method for _, service in public_services() for method in service.methods]
    assert [each.name for each in methods if bool(re.search(pattern, path_of(each))) != each.server_streaming] == []
