"""A real Redis Cluster for tests: three primaries, each with a replica, on loopback and behind a password."""

import secrets
import time
from contextlib import ExitStack, contextmanager, suppress

import redis
from redis.backoff import NoBackoff
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.retry import Retry

from tests.support.ports import free_ports
from tests.support.redis_servers import ContainerServer, EmbeddedServer, in_containers

PRIMARIES = 3
_PATIENCE_SECONDS = 90


class Node:
    """One server: `url`, `port`, `pause()`, `unpause()`, `kill()`, and `start()`, which keeps its data and port."""

    def __init__(self, server, port, bus_port):
        self.server = server
        self.url, self.port, self.bus_port = server.url, port, bus_port
        self.running = True

    def ask(self, *command):
        """Send a command to this node alone, and return the reply as it comes."""
        options = {"socket_timeout": 10, "retry": Retry(NoBackoff(), 0), "decode_responses": True, "protocol": 2}
        with redis.Redis.from_url(self.url, **options) as client:
            client.response_callbacks.clear()
            return client.execute_command(*command)

    def pause(self):
        self.running = False
        self.server.pause()

    def unpause(self):
        self.server.unpause()
        self.running = True

    def kill(self):
        self.running = False
        self.server.kill()

    def start(self):
        self.server.start()
        self.running = True


class Cluster:
    """Its methods block, and ask only the nodes that weren't killed or paused."""

    def __init__(self, nodes):
        self.nodes = nodes

    @property
    def url(self):
        """The address of a node that runs now."""
        return self._running()[0].url

    def primary_of(self, key):
        """Return the node that serves a key. If that was killed or paused, wait until its replica has taken over."""
        slot = key_slot(key.encode() if isinstance(key, str) else key)

        def agreed():
            ports = {
                next((primary[1] for first, last, primary, *_ in slots if first <= slot <= last), None)
                for slots in (node.ask("CLUSTER", "SLOTS") for node in self._running())
            }
            return next((node for node in self._running() if ports == {node.port}), None)

        return _wait_for(agreed, f"no running node serves {key!r}")

    def replica_of(self, key):
        """Return the node that copies a key's primary, once there is one."""

        def following():
            wanted = ["slave", "127.0.0.1", self.primary_of(key).port, "connected"]
            return next((node for node in self._running() if node.ask("ROLE")[:4] == wanted), None)

        return _wait_for(following, f"no running node copies {key!r}")

    def fail_over(self, key):
        """Have a key's replica and primary change places, with no fault. Return the new primary."""
        replica = self.replica_of(key)
        ask_again = 0

        def taken_over():
            nonlocal ask_again
            # Redis gives a request up after 5 seconds, as when the others have voted on this primary just before.
            if time.monotonic() > ask_again and replica.ask("ROLE")[0] == "slave":
                replica.ask("CLUSTER", "FAILOVER")
                ask_again = time.monotonic() + 6
            return self.primary_of(key) is replica and replica

        return _wait_for(taken_over, "the replica didn't take over")

    def wait_until_whole(self):
        """Wait until every node agrees that all is well, and every primary's replica has caught up."""

        def whole():
            roles = [node.ask("ROLE") for node in self.nodes]
            tables = [node.ask("CLUSTER", "NODES") for node in self.nodes]
            reports = [node.ask("CLUSTER", "INFO") for node in self.nodes]
            return (
                sum(role[0] == "slave" and role[3] == "connected" for role in roles) == PRIMARIES
                and sum("state=online" in node.ask("INFO", "replication") for node in self.nodes) == PRIMARIES
                and all(table.count("slave") == PRIMARIES and "fail" not in table for table in tables)
                # The state is "ok" even for a node that hasn't yet heard who serves some slots.
                and all("cluster_state:ok" in info and "cluster_slots_ok:16384" in info for info in reports)
            )

        _wait_for(whole, "the cluster didn't become whole")

    def _running(self):
        return [node for node in self.nodes if node.running]


@contextmanager
def redis_cluster(folder, node_timeout_ms=3000, more_settings=None):
    """Run a durable `Cluster`. A primary that is silent for `node_timeout_ms` is replaced."""
    password = secrets.token_hex(16)
    front_port, *numbers = free_ports(1 + 4 * PRIMARIES)
    ports, bus_ports = numbers[::2], numbers[1::2]
    with ExitStack() as exits:
        # Nodes tell clients their addresses. Sharing one more container's network makes 127.0.0.1 right on both sides.
        front = exits.enter_context(ContainerServer(port=front_port, also_publish=ports)) if in_containers() else None
        nodes = []
        for port, bus_port in zip(ports, bus_ports, strict=True):
            settings = {
                "cluster-enabled": "yes",
                "cluster-port": str(bus_port),
                "cluster-announce-ip": "127.0.0.1",
                "cluster-node-timeout": str(node_timeout_ms),
                "cluster-require-full-coverage": "no",
                "cluster-replica-validity-factor": "0",
                "cluster-allow-replica-migration": "no",
                "masterauth": password,
                "repl-diskless-sync-delay": "0",
                **(more_settings or {}),
            }
            if front:
                server = ContainerServer(settings, password, port, inside=front)
            else:
                server = EmbeddedServer(folder / str(port), settings, password, port)
            nodes.append(Node(exits.enter_context(server), port, bus_port))
        _form(nodes)
        cluster = Cluster(nodes)
        cluster.wait_until_whole()
        yield cluster


def _form(nodes):
    for number, node in enumerate(nodes):
        node.ask("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
    for number, node in enumerate(nodes[:PRIMARIES]):
        first, end = (REDIS_CLUSTER_HASH_SLOTS * part // PRIMARIES for part in (number, number + 1))
        node.ask("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
    for number, node in enumerate(nodes):
        for other in nodes[:number]:
            node.ask("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
    for primary, replica in zip(nodes[:PRIMARIES], nodes[PRIMARIES:], strict=True):
        command = ("CLUSTER", "REPLICATE", primary.ask("CLUSTER", "MYID"))
        _wait_for(lambda node=replica, command=command: node.ask(*command), "the nodes didn't meet")


def _wait_for(check, complaint):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(redis.RedisError):
            if found := check():
                return found
        time.sleep(0.1)
    raise TimeoutError(f"After {_PATIENCE_SECONDS} seconds, {complaint}.")
