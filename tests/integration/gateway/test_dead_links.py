"""A link that dies in silence, with no reset, ends the streams on it."""

import asyncio

import grpc
import pytest

from tablestream.api.v1.scoring_pb2 import WatchResultsRequest
from tablestream.api.v1.scoring_pb2_grpc import ScoringServiceStub
from tablestream.infra.auth.callers import Role
from tablestream.infra.rpc import server
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS
from tests.integration.client.relay import Relay
from tests.integration.gateway.wire import info, json_stream
from tests.support.stack import refusal

FASTER = {"grpc.keepalive_time_ms": 15, "grpc.keepalive_timeout_ms": 5, "grpc.http2.ping_timeout_ms": 5}


@pytest.fixture
async def link(stack, monkeypatch):
    """The way to scoring. Channels keep their own options, with shorter waits."""
    connect = grpc.aio.insecure_channel

    def hurried(address, options):
        return connect(address, [(name, value // FASTER[name] if name in FASTER else value) for name, value in options])

    monkeypatch.setattr(grpc.aio, "insecure_channel", hurried)
    relay = await Relay.to((await stack.replica("scoring")).port, stack)
    stack.settings["service_addresses"]["scoring"] = relay.address
    return relay


async def test_a_services_stream_from_another_ends(stack, link):
    peers = (await stack.start("matchmaking")).running.platform.peers
    results = ScoringServiceStub(peers.channel("scoring")).WatchResults(WatchResultsRequest(), metadata=peers.headers())
    await results.read()
    link.mute = True
    assert (await refusal(asyncio.wait_for(results.read(), 25))).code is grpc.StatusCode.UNAVAILABLE


async def test_the_gateway_tells_a_browser_to_resume(stack, link, gateway):
    path, headers = "/tablestream.api.v1.ScoringService/WatchResults", dict(stack.headers(Role.OPERATOR))
    async with json_stream(await gateway(), path, {}, headers) as messages:
        await anext(messages)
        link.mute = True
        assert info((await asyncio.wait_for(anext(messages), 25))["error"])["reason"] == "SERVICE_UNAVAILABLE"


def test_no_channel_pings_more_often_than_servers_permit():
    permitted_by_the_first_release = 5000
    permitted = dict(server._OPTIONS)["grpc.http2.min_ping_interval_without_data_ms"]
    assert permitted <= permitted_by_the_first_release <= dict(CHANNEL_OPTIONS)["grpc.keepalive_time_ms"] / 2
