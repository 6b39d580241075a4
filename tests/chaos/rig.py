"""The system under test: Redis, the broker, and every service and worker as a process, each behind a relay."""

import asyncio
import socket
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import grpc
import redis
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tablestream.client import AsyncClient
from tablestream.client.transport import AsyncTransport
from tests.chaos.parts import parts_of
from tests.chaos.plan import QUEUES, REPLICAS, SERVICES, TITLES
from tests.chaos.processes import Process
from tests.chaos.relays import Relay
from tests.support.ports import free_ports
from tests.support.redis_cluster import redis_cluster
from tests.support.redis_servers import redis_server
from tests.support.stack import eventually, open_stack

# A cluster tells clients where its nodes are. With this as its host name, they come through relays on the same ports.
CLUSTER_RELAYS = "127.0.0.2"
_SETTINGS = {
    "partitions": 4,  # Enough to have one on each primary.
    "redis_timeout_seconds": 4,
    "lease_seconds": 4,
    "poll_seconds": 0.6,
    "sweep_seconds": 1,
    "outbox_poll_seconds": 0.5,
    "match_check_seconds": 20,
}


class _CountingTransport(AsyncTransport):
    """Counts the refusals that the SDK hides by trying again."""

    def __init__(self, refusals):
        super().__init__(tls=False)
        self._refusals = refusals

    def _failure(self, error, route):
        failure = super()._failure(error, route)
        self._refusals[failure.reason] += 1
        return failure


class _Client(AsyncClient):
    def __init__(self, transport, address, **options):
        self._transport = lambda _: transport
        super().__init__(address, **options)


class Rig:
    """`redis` is a `Cluster` or one server. `redis_links` go by port."""

    def __init__(self, plan, stack, store, broker):
        self.plan, self.stack, self.redis, self.broker = plan, stack, store, broker
        self.clustered = plan.redis == "cluster"
        self.parts = parts_of(plan)
        self.processes = {}
        self.own_settings = {}
        self.addresses = {}
        self.refusals = Counter()
        self.redis_links = {}
        self.broker_links = []
        self.failovers = 0
        self.exits_unasked = []

    def client(self, transport=None, address=None, **options):
        """Return an SDK client with connections of its own."""
        options = {
            "service_addresses": self.stack.settings["service_addresses"],
            "timeout": self.plan.seconds,
        } | options
        client = _Client(transport or _CountingTransport(self.refusals), address or self.stack.address, **options)
        self.stack.exits.push_async_callback(client.close)
        return client

    async def start(self):
        stack, ports = self.stack, iter(free_ports(REPLICAS * len(SERVICES)))
        stack.settings |= _SETTINGS | {"replica_acks": self.plan.replica_acks if self.clustered else 0}
        for part in self.parts:
            stack.settings |= part.settings
            if part.prepare:
                await part.prepare(self)
        self.clock_lead = _clock_lead(self.redis.url)
        stack.settings["redis_url"] = await self._relay_redis()
        stack.settings["broker_url"], _ = await self._relay_broker()
        relays = {name: Relay(*(next(ports) for _ in range(REPLICAS))) for name in SERVICES}
        for name, relay in relays.items():
            stack.settings["service_addresses"][name] = (await relay.listen(stack.exits)).address
        for name, relay in relays.items():
            command = ("engine", "--title", name) if name in TITLES else (name,)
            self.processes[name] = [
                Process(
                    stack.spawn("serve", *command, "--port", str(link.port), **self.own_settings.get(name, {})),
                    link,
                    partial(_is_serving, health_pb2_grpc.HealthStub(stack.channel(link.port))),
                )
                for link in relay.links
            ]
        for queue in QUEUES:
            self.processes[queue] = [await self._start_worker(queue) for _ in range(self.plan.workers)]
        for part in self.parts:
            if part.start:
                await part.start(self)
        self.store = await stack.store()

    async def ready(self):
        for group in self.processes.values():
            for process in group:
                await process.ready()

    async def supervise(self):
        """Start again whatever ends by itself, as Compose does."""
        while True:
            for name, group in self.processes.items():
                for process in group:
                    if process.meant_to_run and not process.child.alive:
                        line = f"{name}: {''.join(process.child.last_lines()[-1:])}"
                        self.exits_unasked.append((process.had_started(), line))
                        process.start()
            await asyncio.sleep(1)

    async def _start_worker(self, queue):
        url, link = await self._relay_broker()
        arguments = ("worker", "--queue", queue, "--concurrency", "1")
        return Process(self.stack.spawn(*arguments, broker_url=url, signing_key=None, redis_url=None), link)

    async def _relay_broker(self):
        relay = await Relay(urlsplit(self.broker.url).port).listen(self.stack.exits)
        self.broker_links += relay.links
        return _through(relay, self.broker.url), relay.links[0]

    async def _relay_redis(self):
        for node in self.redis.nodes if self.clustered else [self.redis]:
            port = urlsplit(node.url).port
            relay = await Relay(port).listen(self.stack.exits, *((CLUSTER_RELAYS, port) if self.clustered else ()))
            self.redis_links[port] = relay.links[0]
        return _through(relay, node.url)


async def _is_serving(health):
    with suppress(grpc.aio.AioRpcError):
        answer = await health.Check(health_pb2.HealthCheckRequest(), wait_for_ready=True, timeout=5)
        return answer.status == answer.SERVING
    return False


def _clock_lead(url):
    """Return by how many seconds, at most, Redis's clock is ahead of ours. It may run in a virtual machine."""
    with redis.Redis.from_url(url) as client:
        client.ping()
        asked, (seconds, microseconds) = time.time(), client.time()
    return seconds + microseconds / 1e6 - asked


def can_relay_a_cluster():
    """Linux takes all of 127.0.0.0/8 as loopback. Elsewhere the address needs an alias."""
    try:
        socket.create_server((CLUSTER_RELAYS, 0)).close()
    except OSError:
        return False
    return True


def _through(relay, url):
    parts = urlsplit(url)
    return parts._replace(netloc=f":{parts.password}@{relay.address}").geturl()


@asynccontextmanager
async def open_rig(plan, folder):
    """Start everything, with the processes' logs in `folder`. They may not be `ready` yet."""
    async with AsyncExitStack() as exits:
        if plan.redis == "cluster":
            named = {"cluster-announce-hostname": CLUSTER_RELAYS, "cluster-preferred-endpoint-type": "hostname"}
            store = exits.enter_context(redis_cluster(folder / "redis", more_settings=named))
            # A node gives `?` for another until it has heard its host name.
            await eventually(lambda: not any("?" in str(node.ask("CLUSTER", "SLOTS")) for node in store.nodes))
        else:
            store = exits.enter_context(redis_server(folder / "redis"))
        broker = exits.enter_context(redis_server(folder / "broker"))
        rig = Rig(plan, await exits.enter_async_context(open_stack(store.url, folder)), store, broker)
        await rig.start()
        yield rig
