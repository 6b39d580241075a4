"""Delays Redis's replies until its replicas have the data that was written or read."""

from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import MovedError, RedisError

from tablestream.infra.errors import CommonReason
from tablestream.infra.redis.lua import Script
from tablestream.infra.redis.slots import in_slot_of

_FENCE = Script(__file__, "fence.lua")
_CONNECTIONS_A_NODE = 128


def node_client(node: Any, timeout: float) -> Redis:
    """Return a plain client of one node of a cluster."""
    pool = BlockingConnectionPool(
        max_connections=_CONNECTIONS_A_NODE,
        timeout=timeout,
        connection_class=node.connection_class,
        **node.connection_kwargs,
    )
    return Redis.from_pool(pool)


class Replication:
    """Runs commands that wait for Redis's replicas.

    A command and its WAIT must use one connection, which on a cluster takes a client for each node.
    """

    def __init__(self, redis: Redis, replicas: int, timeout: float, *, clustered: bool) -> None:
        self._redis: Any = redis
        self._replicas = replicas
        self._timeout = timeout
        self._clustered = clustered
        self._nodes: dict[str, Redis] = {}
        self._suspects: set[str] = set()

    async def confirmed(self, key: str, *command: Any) -> Any:
        """Return the reply to a command about `key`, once no failover can undo what it wrote or read."""
        try:
            return await self._send(key, command)
        except MovedError:
            return await self._send(key, command)

    async def close(self) -> None:
        """Close the nodes' connections."""
        for client in self._nodes.values():
            await client.aclose()

    async def _send(self, key: str, command: tuple[Any, ...]) -> Any:
        name, client = await self._primary(key)
        pipeline: Any = client.pipeline(transaction=False)
        pipeline.execute_command(*command)
        pipeline.eval(_FENCE.source, 1, in_slot_of(key, "fence"))
        pipeline.execute_command("WAIT", self._replicas, int(self._timeout * 1000 / 4))
        try:
            reply, fence, replicas = await pipeline.execute(raise_on_error=False)
            if isinstance(reply, Exception):
                raise reply
        except RedisError:
            self._suspects.add(name)
            raise
        if isinstance(fence, Exception) or isinstance(replicas, Exception) or replicas < self._replicas:
            self._suspects.add(name)
            raise CommonReason.OUTCOME_UNKNOWN(
                "Redis's replicas haven't confirmed it. Repeat it with the same request id."
            )
        return reply

    async def _primary(self, key: str) -> tuple[str, Redis]:
        if not self._clustered:
            return "", self._redis
        node = self._redis.get_node_from_key(key)
        if node.name in self._suspects:
            # The cluster's own client follows redirections, and looks for a new primary when one is gone.
            await self._redis.exists(key)
            if self._redis.get_node_from_key(key).name == node.name:
                self._suspects.discard(node.name)
            node = self._redis.get_node_from_key(key)
        if node.name not in self._nodes:
            self._nodes[node.name] = node_client(node, self._timeout)
        return node.name, self._nodes[node.name]
