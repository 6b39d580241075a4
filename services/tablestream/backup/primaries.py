"""Plain connections to each primary of a store, whether it has one or many."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeAlias

from redis.exceptions import ResponseError

from tablestream.infra.redis.store import Argument, Store

Command: TypeAlias = Sequence[Argument]

_SCAN_COUNT = 1000


class Primary:
    """A connection to one primary. It follows no redirection, and returns replies as Redis gives them."""

    def __init__(self, connection: Any, prefix: bytes) -> None:
        self.connection = connection
        self.prefix = prefix
        """What the store's keys start with, up to their hash tag."""

    async def try_all(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands together. An error reply is returned in its place."""
        if commands:
            await self.connection.send_packed_command(self.connection.pack_commands(commands))
        replies: list[Any] = []
        for _ in commands:
            try:
                replies.append(await self.connection.read_response())
            except ResponseError as error:
                replies.append(error)
        return replies

    async def ask_all(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands together, and raise the first error."""
        replies = await self.try_all(commands)
        for reply in replies:
            if isinstance(reply, ResponseError):
                raise reply
        return replies

    async def ask(self, *command: Argument) -> Any:
        """Send one command."""
        return (await self.ask_all([command]))[0]

    async def time_ms(self) -> int:
        """Return the time on Redis's clock."""
        seconds, microseconds = await self.ask("TIME")
        return int(seconds) * 1000 + int(microseconds) // 1000

    async def names(self) -> AsyncIterator[list[bytes]]:
        """Yield the store's keys on this primary, in batches and without the prefix.

        A key that is added or deleted meanwhile may be missed.
        """
        cursor = None
        while cursor != b"0":
            cursor, keys = await self.ask("SCAN", cursor or 0, "MATCH", self.prefix + b"{*", "COUNT", _SCAN_COUNT)
            if keys:
                yield [key.removeprefix(self.prefix) for key in keys]


class Primaries(dict[str, Primary]):
    """The connections to all primaries of a store, by node name."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, key: bytes) -> Primary:
        """Return the primary that holds a key. The key is given with its prefix."""
        return self[self._store.redis.get_node_from_key(key).name if self._store.clustered else ""]

    @property
    def first(self) -> Primary:
        return next(iter(self.values()))


@asynccontextmanager
async def connect_primaries(store: Store, protocol: int = 2) -> AsyncIterator[Primaries]:
    """Open one new connection to each primary."""
    redis = store.redis
    places = {node.name: node for node in redis.get_primaries()} if store.clustered else {"": redis.connection_pool}
    prefix = store.key("").partition("{")[0].encode()
    primaries = Primaries(store)
    async with AsyncExitStack() as exits:
        for name, place in places.items():
            connection = place.connection_class(**{**place.connection_kwargs, "protocol": protocol})
            exits.push_async_callback(connection.disconnect)
            await connection.connect()
            primaries[name] = Primary(connection, prefix)
        yield primaries
