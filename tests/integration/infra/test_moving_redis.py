"""Services and workers follow Redis to wherever its address leads."""

import asyncio
from contextlib import ExitStack

import pytest
import redis
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tablestream.errors import PlainError
from tablestream.infra.config.settings import Settings
from tablestream.infra.redis.store import Store
from tests.chaos.relays import Relay
from tests.integration.infra.test_store_trouble import once_accepted
from tests.support.matches import EngineClient
from tests.support.ports import free_port, free_ports
from tests.support.redis_servers import EmbeddedServer
from tests.support.stack import eventually

PASSWORD = "hush"


class Pair:
    """A primary and its replica behind one address. As with a name in DNS, open connections stay where they are."""

    def __init__(self, exits, folder):
        self.ports = free_ports(2)
        settings = {"masterauth": PASSWORD, "repl-diskless-sync-delay": 0}
        servers = [exits.enter_context(EmbeddedServer(folder / str(n), settings, PASSWORD, n)) for n in self.ports]
        for server in servers:
            exits.callback(server.kill)  # A primary that is asked to stop waits for its replica.
        self.old, self.new = (exits.enter_context(redis.Redis.from_url(server.url)) for server in servers)
        self.new.replicaof("127.0.0.1", self.ports[0])
        self.relay = Relay(self.ports[0])

    async def promote(self):
        self.old.set("copied", 1)
        await eventually(lambda: self.new.info("replication")["master_link_status"] == "up" and self.new.get("copied"))
        self.new.replicaof("NO", "ONE")

    def demote(self):
        self.old.replicaof("127.0.0.1", free_port())  # It copies nothing, so whoever stays on it hears nothing.

    def old_is_left(self):
        return not any(client["name"] for client in self.old.client_list())

    def move_address(self):
        self.relay.links[0].port = self.ports[1]


@pytest.fixture
async def pair(stack, tmp_path):
    pair = Pair(stack.exits.enter_context(ExitStack()), tmp_path)
    await pair.relay.listen(stack.exits)
    pair.url = f"redis://:{PASSWORD}@{pair.relay.address}"
    return pair


async def until_health(replica, status):
    async def says():
        answer = await health_pb2_grpc.HealthStub(replica.channel).Check(health_pb2.HealthCheckRequest())
        return answer.ServingStatus.Name(answer.status) == status

    await eventually(says)


async def test_services_on_a_demoted_primary_say_so_and_go_on_once_the_address_leads_to_the_new_one(stack, pair):
    stack.settings["redis_url"] = pair.url
    replicas = [await stack.start("lanterns"), await stack.replica("lanterns")]
    match = await EngineClient(stack, "lanterns").create()
    seat, decision = await match.asked()
    stream = match.on(replicas[1]).watch()
    assert (await stream.next()).version == 1

    await pair.promote()
    pair.demote()
    for replica in replicas:
        await until_health(replica, "NOT_SERVING")
    pair.move_address()
    for replica in replicas:
        await until_health(replica, "SERVING")

    assert await once_accepted(lambda: match.act(seat, decision, request_id="r1")) == 2
    assert (await stream.next()).version == 2
    await eventually(pair.old_is_left)


async def test_once_one_connection_has_reached_the_new_primary_none_stays_on_the_old(stack, pair):
    stack.settings["redis_url"] = pair.url
    store = await stack.store()
    await pair.promote()
    pair.move_address()

    async with store.redis.client():  # Holds the only connection, so that the next command opens another.
        await store.redis.ping()

        await eventually(pair.old_is_left)


async def test_a_backup_may_still_read_from_a_replica(stack, pair):
    pair.move_address()
    store = await Store.connect(Settings(redis_url=pair.url), checked=False)
    stack.exits.push_async_callback(store.close)
    assert (await store.redis.role())[0] == b"slave"


async def test_ai_seats_and_timeouts_go_on_after_the_brokers_switch_over(stack, pair):
    stack.settings["broker_url"] = pair.url
    workers = [stack.worker("--queue", queue, "--concurrency", "1") for queue in ("bots", "timeouts")]
    await stack.start("lanterns", lease_seconds=0.5, poll_seconds=0.05, bot_deadline_seconds=3600)
    lanterns = EngineClient(stack, "lanterns")

    async def both_work():
        for match in (await lanterns.create(2, bots=[0]), await lanterns.create(2, clock={"allowance": "0.1s"})):
            async with asyncio.timeout(60):
                assert (await match.watch(after_version=1).next()).version == 2

    await both_work()
    await pair.promote()
    pair.demote()
    pair.move_address()
    await both_work()
    assert all(worker.alive for worker in workers)


async def test_a_cluster_whose_nodes_all_come_back_elsewhere_is_found_again_by_its_address(stack, tmp_path):
    def node(port):
        settings = {"cluster-enabled": "yes", "cluster-port": free_port(), "cluster-announce-ip": "127.0.0.1"}
        return stack.exits.enter_context(EmbeddedServer(tmp_path / "node", settings, PASSWORD, port))

    before, after = free_ports(2)
    first, relay = node(before), await Relay(before).listen(stack.exits)
    with redis.Redis.from_url(first.url, decode_responses=True) as client:
        client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        await eventually(lambda: "cluster_state:ok" in client.execute_command("CLUSTER", "INFO"))
    url = f"redis://:{PASSWORD}@{relay.address}"
    with pytest.raises(PlainError, match="must look like"):
        await stack.start("lanterns", redis_url=f"{url}?timeout=1")  # Only a plain client has this option.
    await stack.start("lanterns", redis_url=url)
    match = await EngineClient(stack, "lanterns").create()
    seat, decision = await match.asked()

    first.kill()
    node(after)
    relay.links[0].port = after

    assert await once_accepted(lambda: match.act(seat, decision, request_id="r1")) == 2
