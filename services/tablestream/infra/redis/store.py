"""The connection to Redis or Redis Cluster, and its partitions."""

import secrets
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any, Self, TypeAlias, cast

import structlog
from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoScriptError, RedisClusterException, RedisError, ResponseError

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX, Settings, describe_url, required
from tablestream.infra.errors import check_format
from tablestream.infra.redis.cancellation import heed_cancellations
from tablestream.infra.redis.lua import Script as Script
from tablestream.infra.redis.primary import PrimaryGuard
from tablestream.infra.redis.replication import Replication
from tablestream.infra.redis.reserved import ReservedConnection
from tablestream.infra.redis.urls import usable_url, wrong_url

STORE_FORMAT = 1
RESTORING = b"restoring"
"""Stands in place of the store's format and layout until a restore has finished."""
BLOCK_MS = 1000
"""The longest that a blocking read may wait: well inside the shortest socket timeout."""

Argument: TypeAlias = bytes | str | int | float

_PARTITION_HASH = "crc32"
_MAX_CONNECTIONS = 256
_log = structlog.get_logger()


class Store:
    """One process's Redis client. Replies are bytes, in RESP2's shapes, and a failed command is never sent again.

    All keys of one command or script must have the same hash tag, so that the same code runs on a cluster.
    """

    def __init__(self, redis: Redis, settings: Settings, *, clustered: bool, guard: PrimaryGuard | None = None) -> None:
        heed_cancellations(redis, clustered=clustered)
        self.redis: Any = redis
        """Untyped, since redis-py's hints cover neither a cluster's client nor RESP2's replies."""
        self.clustered = clustered
        self.partitions = settings.partitions
        self._prefix = settings.key_prefix
        self._guard = guard
        self.client_name = ""
        """What Redis lists its connections as. By that, a restore knows whether it is alone."""
        self.replicated = settings.replica_acks > 0
        """Answers wait for Redis's replicas."""
        timeout = settings.redis_timeout_seconds
        self._replication = Replication(redis, settings.replica_acks, timeout, clustered=clustered)
        self._reserved = None if clustered else ReservedConnection(redis.connection_pool, timeout)

    @classmethod
    async def connect(cls, settings: Settings, *, checked: bool = True) -> Self:
        """Connect, and if `checked`, see that it is a primary that this release can use with these settings."""
        url = required(settings.redis_url, "redis_url", "the address of a Redis, such as redis://127.0.0.1:6379")
        options: dict[str, Any] = {
            "protocol": 2,
            "client_name": f"tablestream:{settings.key_prefix}:{secrets.token_hex(4)}",
            "socket_timeout": settings.redis_timeout_seconds,
            "socket_connect_timeout": settings.redis_timeout_seconds,
            "max_connections": _MAX_CONNECTIONS,
            "retry": Retry(NoBackoff(), 0),
        }
        url = usable_url(url, "REDIS_URL")
        place, guard = describe_url(url), PrimaryGuard() if checked else None
        pool = BlockingConnectionPool.from_url(
            url, timeout=settings.redis_timeout_seconds, redis_connect_func=guard and guard.on_connect, **options
        )
        store = cls(Redis.from_pool(pool), settings, clustered=False, guard=guard)
        try:
            if (await store.redis.info("cluster")).get("cluster_enabled"):
                await store.close()
                store = cls(_cluster_client(url, options), settings, clustered=True)
            store.client_name = options["client_name"]
            if checked:
                await store.check_layout()
            await store._warn_unless_durable()
        except BaseException as error:
            await store.close()
            if isinstance(error, AuthenticationError):
                raise PlainError(f"Redis at {place} refused the password in {PREFIX}REDIS_URL.") from None
            if isinstance(error, RedisError | RedisClusterException | OSError):
                raise PlainError(f"Redis at {place} can't be reached: {str(error).rstrip('.')}.") from None
            raise
        return store

    async def close(self) -> None:
        """Close every connection."""
        await self._replication.close()
        if self._reserved is not None:
            await self._reserved.close()
        await self.redis.aclose()

    async def check(self) -> None:
        """Raise unless Redis serves. Call it regularly: outside a cluster, it is how a demoted primary is left."""
        if self._guard is not None:
            await self._guard.check(self.redis)
        await self.redis.exists(self.key("store"))

    def partition_of(self, identifier: str) -> int:
        """Return the partition that holds everything about a match, or about whatever else has this id."""
        return zlib.crc32(identifier.encode()) % self.partitions

    def key(self, tag: str | int, *parts: str) -> str:
        """Return a key. Those with one `tag`, a partition's number or a name, share a slot of a cluster."""
        return ":".join((self._prefix, f"{{p{tag}}}" if isinstance(tag, int) else f"{{{tag}}}", *parts))

    async def run(
        self, script: Script, keys: Sequence[str], arguments: Sequence[Argument] = (), *, lasting: bool = True
    ) -> Any:
        """Run a script and return its reply. Whatever must not be lost is written this way.

        With replica acknowledgement, the reply waits for Redis's replicas, unless `lasting` is False.
        """
        send = partial(self.confirmed, keys[0]) if lasting and self.replicated else self._execute
        try:
            return await send("EVALSHA", script.sha, len(keys), *keys, *arguments)
        except NoScriptError:
            return await send("EVAL", script.source, len(keys), *keys, *arguments)

    async def confirmed(self, key: str, *command: Argument) -> Any:
        """Run a command about `key`, such as a read that will be acted on, and wait for replicas as `run` does."""
        return await (
            self._replication.confirmed(key, *command) if self.replicated else self.redis.execute_command(*command)
        )

    def _execute(self, *command: Argument) -> Any:
        if self._reserved is None or self._reserved.busy:
            return self.redis.execute_command(*command)
        return self._reserved.execute(*command)

    async def check_layout(self) -> None:
        """See that the store can be used by this release with these settings."""
        key, ours = self.key("store"), f"{STORE_FORMAT} {_PARTITION_HASH} {self.partitions}"
        redis = self.redis
        # Reading first lets a service start on a Redis that is too full to take a write.
        stored = await redis.get(key) or await redis.set(key, ours, nx=True, get=True) or ours.encode()
        if stored == RESTORING:
            raise PlainError("A restore into this Redis hasn't finished. Wait for it, or run it again.")
        version, *layout = stored.decode().split()
        check_format("The data in Redis", int(version), STORE_FORMAT)
        if layout != ours.split()[1:]:
            raise PlainError(
                f"The data in Redis has {layout[-1]} partitions, but {PREFIX}PARTITIONS is {self.partitions}."
            )

    async def _warn_unless_durable(self) -> None:
        safe = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
        try:
            found = await self.redis.config_get(*safe)
        except ResponseError:
            _log.warning("Redis hides its configuration, so it may be one that can lose acknowledged moves", needs=safe)
            return
        if unsafe := {name: value for name, value in safe.items() if found.get(name) != value}:
            _log.warning("this Redis can lose acknowledged moves", needs=unsafe)


def _cluster_client(url: str, options: dict[str, Any]) -> Redis:
    try:
        # By default the nodes' addresses would replace the URL's, the only one that still holds once all have moved.
        return cast(Redis, RedisCluster.from_url(url, dynamic_startup_nodes=False, **options))
    except TypeError:  # It takes fewer options than a plain client.
        raise wrong_url("REDIS_URL") from None
