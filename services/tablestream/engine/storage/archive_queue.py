"""The finished matches of one title that have yet to move to the archive."""

from collections.abc import AsyncIterator, Iterable

from tablestream.engine.domain.due_work import Compaction, read_member
from tablestream.engine.storage.keys import Keys
from tablestream.infra.eventlog.leases import lease_due
from tablestream.infra.redis.store import Argument, Script, Store

SEARCH = "*"
"""A member that stands for finding the matches which nobody has queued: those of a backup, or of an earlier release.

It is done once, so starting costs the same however many matches there are.
"""

_ENQUEUE = Script(__file__, "enqueue.lua")
_PAGE = 200


class ArchiveQueue:
    """A sorted set of match ids, scored by when the match ended, or by 0 if that isn't known.

    Since it doesn't hold when a match is due, a change of the delay applies to those that wait.
    """

    def __init__(self, store: Store, keys: Keys) -> None:
        self._store = store
        self._keys = keys
        self._key = keys.archive_queue

    async def add(self, members: Iterable[str], ended_ms: int = 0) -> None:
        """Queue those that aren't queued."""
        if words := [word for member in members for word in (str(ended_ms), member)]:
            await self._zadd("NX", *words)

    async def move(self, member: str, ended_ms: float) -> None:
        """Give a member another score."""
        await self._zadd(ended_ms, member)

    async def remove(self, match_id: str) -> None:
        await self._store.redis.zrem(self._key, match_id)

    async def lease(self, ended_by_ms: int, lease_ms: int, most: int) -> list[str]:
        """Return members that ended by then. Those that aren't removed come again after the lease."""
        return await lease_due(self._store, self._key, ended_by_ms, ended_by_ms + lease_ms, most)

    async def count(self, ended_by_ms: int) -> int:
        return int(await self._store.redis.zcount(self._key, "-inf", ended_by_ms))

    async def compactions(self, partition: int, due_by_ms: float = float("inf")) -> AsyncIterator[Compaction]:
        """Yield a partition's finished matches that aren't compacted. Nothing is leased, so Redis may be full."""
        ending = Compaction("*").member()
        async for member, due in self._store.redis.zscan_iter(self._keys.due[partition], ending, _PAGE):
            if due <= due_by_ms and isinstance(work := read_member(member), Compaction):
                yield work

    async def finished(self) -> AsyncIterator[list[str]]:
        """Yield all finished matches that are still in Redis, a page at a time. A page may be empty."""
        for partition in range(self._store.partitions):
            ids = [work.match_id async for work in self.compactions(partition)]
            for start in range(0, len(ids), _PAGE):
                yield ids[start : start + _PAGE]
        async for page in self.first_entries():
            yield [match_id for match_id, entry_id, _ in page if entry_id.endswith(b"-1")]

    async def first_entries(self) -> AsyncIterator[list[tuple[str, bytes, dict[bytes, bytes]]]]:
        """Yield every match's id, with the id and the fields of its log's first entry, a page at a time."""
        page: list[bytes] = []
        async for key in self._store.redis.scan_iter(match=self._keys.any_log, count=1000, _type="stream"):
            page.append(key)
            if len(page) == _PAGE:
                yield await self._first_entries(page)
                page = []
        yield await self._first_entries(page)

    async def _first_entries(self, keys: list[bytes]) -> list[tuple[str, bytes, dict[bytes, bytes]]]:
        async with self._store.redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.xrange(key, count=1)
            firsts = await pipeline.execute()
        ids = [key.decode().rpartition(":")[2] for key in keys]
        return [(match_id, at, fields) for match_id, each in zip(ids, firsts, strict=True) for at, fields in each]

    async def _zadd(self, *arguments: Argument) -> None:
        await self._store.run(_ENQUEUE, [self._key], arguments)
