"""Real services on real sockets for one test, in this process or in their own, under a key prefix of their own."""

import asyncio
import inspect
import os
import secrets
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import grpc
import pytest
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.tokens import Tokens
from tablestream.infra.config.settings import Settings
from tablestream.infra.errors import Refusal
from tablestream.infra.redis.store import Store
from tablestream.runtime.bootstrap import run_services
from tablestream.runtime.embedded.children import Child
from tests.support.ports import free_port

HOST = "127.0.0.1"


async def eventually(check, seconds=40):
    """Return the first true value of `check`, a function or a coroutine function."""
    deadline = time.monotonic() + seconds
    while True:
        value = check()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, "the awaited condition never came true"
        await asyncio.sleep(0.03)


async def refusal(call):
    """Await a gRPC call that must fail. Return its `code`, `reason`, `metadata` and, as its text, its message."""
    with pytest.raises(grpc.aio.AioRpcError) as raised:
        await call
    return refusal_in(raised.value)


def refusal_in(error):
    info = error_details_pb2.ErrorInfo()
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            status_pb2.Status.FromString(value).details[0].Unpack(info)
    return Refusal(error.code(), info.reason, error.details(), info.metadata)


def bearer(token):
    return (("authorization", f"Bearer {token}"),)


@dataclass
class Replica:
    """One server. `running` is set if it is in this process, `child` if it has its own."""

    port: int
    channel: grpc.aio.Channel
    running: object = None
    child: object = None
    exits: AsyncExitStack = field(default_factory=AsyncExitStack)

    @property
    def address(self):
        return f"{HOST}:{self.port}"

    async def stop(self):
        await self.exits.aclose()

    def kill(self):
        self.child.kill()


class Stack:
    """Change `settings` before starting anything. Services look for one another at `address`, unless `place`d."""

    def __init__(self, redis_url, folder, broker_url=None):
        self.folder = folder
        self.port = free_port()
        self.address = f"{HOST}:{self.port}"
        self.settings = {
            "redis_url": redis_url,
            "broker_url": broker_url or redis_url,
            "redis_timeout_seconds": 20,
            "key_prefix": f"t{secrets.token_hex(6)}",
            "signing_key": secrets.token_hex(24),
            "max_wait_seconds": 30,  # A test's own code blocks the loop, which must not count as overload.
            "partitions": 4,
            "address": self.address,
            "service_addresses": {},
        }
        self.exits = AsyncExitStack()
        self._signing_as = self._tokens = None

    def place(self, name):
        """Give a service a port of its own, at which the others will look for it."""
        port = free_port()
        self.settings["service_addresses"][name] = f"{HOST}:{port}"
        return port

    async def start(self, *names, **overrides):
        """Serve `matchmaking`, `scoring` or titles' engines at `address`, in this process."""
        return await self.replica(*names, port=self.port, **overrides)

    async def replica(self, *names, port=0, **overrides):
        """Serve them on another port."""
        exits = await self.exits.enter_async_context(AsyncExitStack())
        running = await exits.enter_async_context(run_services(names, HOST, port, {**self.settings, **overrides}))
        return Replica(running.port, self.channel(running.port), running=running, exits=exits)

    async def process(self, *serve, port=None, **overrides):
        """Run `tablestream serve …` in a process that can be killed, and wait until it answers."""
        port = port or free_port()
        child = self.spawn("serve", *serve, "--port", str(port), **overrides)
        replica = Replica(port, self.channel(port), child=child)
        replica.exits.push_async_callback(asyncio.to_thread, child.stop)
        health = health_pb2_grpc.HealthStub(replica.channel)
        await health.Check(health_pb2.HealthCheckRequest(), wait_for_ready=True, timeout=90)
        return replica

    def worker(self, *arguments):
        """Start a real Celery worker, which is given neither the signing key nor the log's address."""
        return self.spawn("worker", *arguments, signing_key=None, redis_url=None)

    def spawn(self, *arguments, **overrides):
        """Start the `tablestream` command. Its output goes to a file in `folder`."""
        log = self.folder / f"{arguments[0]}-{secrets.token_hex(3)}.log"
        command = [sys.executable, "-m", "tablestream", *arguments]
        child = Child(arguments[0], command, log, env=self.environment(**overrides), cwd=self.folder)
        child.start()
        self.exits.push_async_callback(asyncio.to_thread, child.kill)
        return child

    def environment(self, **overrides):
        def text(value):
            return ",".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else str(value)

        settings = {**self.settings, **overrides}
        names = {k: k if k.isupper() else f"TABLESTREAM_{k.upper()}" for k in settings}
        return os.environ | {names[k]: text(v) for k, v in settings.items() if v is not None}

    def channel(self, port=None):
        options = (("grpc.use_local_subchannel_pool", 1), ("grpc.max_reconnect_backoff_ms", 200))
        options += (("grpc.initial_reconnect_backoff_ms", 100),)
        channel = grpc.aio.insecure_channel(f"{HOST}:{port or self.port}", options)
        self.exits.push_async_callback(channel.close)
        return channel

    def token(self, role, subject="somebody", seconds=600, **claims):
        if self._signing_as != (now := repr(self.settings)):  # Reading settings costs more than most calls do.
            self._signing_as, self._tokens = now, Tokens(Settings(**self.settings))
        return self._tokens.issue(Caller(role, subject, **claims), seconds)[0]

    def headers(self, role=Role.SERVICE, subject="somebody", **claims):
        return bearer(self.token(role, subject, **claims))

    async def store(self):
        store = await Store.connect(Settings(**self.settings))
        self.exits.push_async_callback(store.close)
        return store


@asynccontextmanager
async def open_stack(redis_url, folder, broker_url=None):
    """Where `redis_url` is a cluster, workers need a `broker_url`."""
    stack = Stack(redis_url, folder, broker_url)
    async with stack.exits:
        yield stack


@pytest.fixture
async def stack(redis_url, broker_url, tmp_path):
    async with open_stack(redis_url, tmp_path, broker_url) as opened:
        yield opened
