"""The matches that this replica has in memory."""

import asyncio
from collections.abc import Iterable

from tablestream.engine.application.live import LiveMatch
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.storage import history
from tablestream.engine.storage.log import MatchLog
from tablestream.infra.errors import Code
from tablestream.infra.eventlog.streams import Entry
from tablestream.infra.fields import check_id
from tablestream.infra.load.budget import metered
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.published import MatchNews

_SYNCS_AT_ONCE = 32
_LOADS_AT_ONCE = 16


class MatchCache:
    """A bounded cache, from which the least recently used match that nobody is using is dropped first."""

    def __init__(self, encoding: Encoding, log: MatchLog, size: int) -> None:
        self._encoding = encoding
        self._log = log
        self._idle: LruCache[str, LiveMatch] = LruCache(size)
        self._busy: dict[str, LiveMatch] = {}
        self._loading: dict[str, asyncio.Task[LiveMatch]] = {}
        self._waking: dict[str, asyncio.Task[None]] = {}
        self._sync_slots = asyncio.Semaphore(_SYNCS_AT_ONCE)
        self._load_locks = [FailFastLock() for _ in range(_LOADS_AT_ONCE)]
        """A load holds a whole log in memory. They go by partition, so that one which is away holds up few others."""

    async def acquire(self, match_id: str) -> LiveMatch:
        """Return a match, which may lag behind its log. `release` it afterwards."""
        live = self._busy.get(match_id) or self._idle.get(match_id)
        if live is None:
            loaded = await self._load(check_id("match_id", match_id))
            live = self._busy.get(match_id) or self._idle.get(match_id) or loaded
        if not live.users:
            self._idle.pop(match_id, None)
            self._busy[match_id] = live
        live.users += 1
        return live

    def release(self, live: LiveMatch) -> None:
        """Let a match be dropped again."""
        live.users -= 1
        if not live.users:
            del self._busy[live.id]
            self.keep(live)
        elif live.behind:
            self.wake(live)

    def keep(self, live: LiveMatch) -> None:
        """Remember a match that isn't in use."""
        if live.id not in self._busy:
            self._idle.put(live.id, live)

    def cached(self) -> list[LiveMatch]:
        """Return every match that is in memory."""
        return [*self._busy.values(), *self._idle.values()]

    def hear(self, news: Iterable[MatchNews]) -> None:
        """Take note of the new versions that replicas have announced."""
        for each in news:
            live = self._busy.get(each.match_id) or self._idle.get(each.match_id)
            if live is not None and each.version != live.appending and each.version > live.state.version:
                self.wake(live)

    def wake_all(self) -> None:
        """Have every match that is in use read its log, since announcements may have been lost."""
        for live in self._busy.values():
            self.wake(live)

    def wake(self, live: LiveMatch) -> None:
        """Have a match catch up: at once if it is in use, otherwise when it next is."""
        live.behind = True
        if live.users and live.id not in self._waking:
            self._waking[live.id] = asyncio.create_task(self._catch_up(live))

    async def close(self) -> None:
        """Stop what goes on in the background."""
        for task in [*self._waking.values(), *self._loading.values()]:
            task.cancel()

    async def _catch_up(self, live: LiveMatch) -> None:
        try:
            while live.behind and live.users:
                try:
                    async with self._sync_slots:
                        await live.sync()
                except Exception as error:
                    if (refusal := refusal_for(error)).code is not Code.UNAVAILABLE:
                        live.fail(refusal)  # The match is gone, or is stored in a newer format: retrying won't help.
                    await asyncio.sleep(1)
        finally:
            del self._waking[live.id]

    async def _load(self, match_id: str) -> LiveMatch:
        task = self._loading.get(match_id)
        if task is None:
            task = self._loading[match_id] = asyncio.create_task(self._read(match_id))
            task.add_done_callback(lambda _: (self._loading.pop(match_id), task.cancelled() or task.exception()))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            await asyncio.wait([task])  # A caller who has gone keeps their turn, or they could queue loads without end.
            raise

    async def _read(self, match_id: str) -> LiveMatch:
        lock = self._load_locks[self._log.keys_of(match_id)[0] % _LOADS_AT_ONCE]
        async with lock:
            stored = await metered(self._log.stored(match_id))
            if self._log.pointer_in(match_id, stored) is None:
                return await metered(self._fold(stored))
        stored = await metered(self._log.fetch(match_id, stored))  # Running matches must not wait for the archive.
        async with lock:
            return await metered(self._fold(stored))

    async def _fold(self, stored: list[Entry]) -> LiveMatch:
        entries, snapshots = await self._log.entries_in(stored), history.Snapshots()
        state = await history.last_version(self._encoding, entries, snapshots)
        return LiveMatch(self._log, state, entries, snapshots)


class CacheHandle:
    """A context manager that returns a match, and keeps it in the cache until the block ends."""

    __slots__ = ("_live", "_match_id", "_matches")

    def __init__(self, matches: MatchCache, match_id: str) -> None:
        self._matches = matches
        self._match_id = match_id

    async def __aenter__(self) -> LiveMatch:
        self._live = await self._matches.acquire(self._match_id)
        return self._live

    async def __aexit__(self, *_: object) -> None:
        self._matches.release(self._live)
