"""Series' logs in Redis. They are kept by the scripts that keep tournaments' logs, on keys of their own."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Any

from tablestream.api.store.v1.series_pb2 import SeriesEntry
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, new_tag, read_after
from tablestream.infra.fields import check_id
from tablestream.infra.load.budget import spend
from tablestream.infra.load.long_work import checkpoint
from tablestream.infra.load.scheduler import lower_priority
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.store import Argument, Script, Store
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.state import SeriesChange, SeriesState
from tablestream.tournaments.series.storage import keys, lists
from tablestream.tournaments.storage import log as tournament_log

_BESIDE = tournament_log.__file__
_READ = Script(_BESIDE, STREAMS_LUA, LEASES_LUA, "read.lua")
_APPEND = Script(_BESIDE, STREAMS_LUA, LEASES_LUA, "lists.lua", "append.lua")
_REST = Script(_BESIDE, STREAMS_LUA, "rest.lua")
_RELIST = Script(_BESIDE, STREAMS_LUA, LEASES_LUA, "lists.lua", "relist.lua")
_REWRITE = Script(_BESIDE, STREAMS_LUA, "rewrite.lua")
_LEASE = Script(_BESIDE, LEASES_LUA, "lease.lua")
_SEARCH = Script(_BESIDE, "search.lua")
_PAGE = 200
_SEARCH_SECONDS = 0.0003
"""An estimate of Redis's work for a page."""
_CACHED = 256
_SYSTEM_CHANCE = secrets.SystemRandom()


class SeriesLog:
    """One series' log. Any replica may extend it; the loser of a race catches up and decides again.

    The state that a method returns is shared, and may have taken in further entries after the next `await`.
    """

    def __init__(self, store: Store, series_id: str, changed: Callable[[], None] = lambda: None) -> None:
        self.id = series_id
        self.now = 0
        """Redis's time at the last reading."""
        self._store = store
        self._key = keys.log(store, series_id)
        self._indexed = [self._key, keys.due(store), keys.lists(store)]
        self._changed = changed
        self._state, self._tag = SeriesState(), b""
        self._lock = FailFastLock()

    @property
    def version(self) -> int:
        """The version of the last entry that was read."""
        return self._state.version

    @property
    def exists(self) -> bool:
        """Whether the series existed when its log was last read."""
        return self._state.version > 0

    async def read(self) -> SeriesState:
        """Return the series."""
        return await self.change(lambda _: None)

    async def change(self, decide: Callable[[SeriesChange], None], *, creating: bool = False) -> SeriesState:
        """Store what `decide` makes of the latest state, and return the state after it. It may be called twice."""
        if not self.exists and await self._store.redis.xlen(self._key) > _PAGE:
            await lower_priority()  # A long log is to be folded.
        async with self._lock:
            retry = ConflictRetry(SeriesReason.SERIES_BUSY)
            while True:
                await self._catch_up()
                if not (creating or self.exists):
                    raise SeriesReason.SERIES_NOT_FOUND(f"There is no series {self.id}.")
                decide(change := SeriesChange(self._state, self.now, _SYSTEM_CHANCE))
                if not change.entry.events or await self._append(change.entry):
                    return self._state
                await retry.pause()

    async def rest(self, version: int, until: int | None) -> None:
        """Mark the series as having nothing due before `until`, if the log is still at `version`."""
        touched = [self._key, keys.due(self._store), keys.leases(self._store)]
        await self._store.run(_REST, touched, [version, self._tag, self.id, "" if until is None else until])

    async def relist(self) -> None:
        """Write the series' rows in the indexes afresh."""
        while True:
            rows = lists.rows((state := await self.read()).plan)
            if await self._store.run(_RELIST, self._indexed, [state.version, self._tag, self.id, *rows]):
                return

    async def mentions(self, text: str) -> bool:
        """Return whether the log holds a text, without loading it."""
        answer: Any = b"0-0"
        while isinstance(answer, bytes):
            answer = await self._store.run(_SEARCH, [self._key], [answer, _PAGE, text], lasting=False)
            spend(_SEARCH_SECONDS)
        return bool(answer)

    async def rewrite(self, redact: Callable[[SeriesEntry], bool]) -> None:
        """Replace the entries that `redact` changes. It is the only change to past entries."""
        async with self._lock:
            retry = ConflictRetry(SeriesReason.SERIES_BUSY)
            while True:
                await self._catch_up()
                replaced: list[Argument] = []
                for start in range(0, self._state.version, _PAGE):
                    page = await read_after(self._store, self._key, start, _PAGE)
                    for version, (_, fields) in enumerate(page, start + 1):
                        if redact(entry := SeriesEntry.FromString(fields[FIELD])):
                            replaced += [version, entry.SerializeToString()]
                    await checkpoint()
                empty = SeriesChange(self._state, self.now, _SYSTEM_CHANCE).entry.SerializeToString()
                arguments = (self._state.version, self._tag, new_tag(), empty, *replaced)
                if not replaced or await self._store.run(_REWRITE, [self._key], arguments):
                    return
                await retry.pause()

    async def _catch_up(self) -> None:
        while True:
            self.now, *found = await self._store.run(_READ, [self._key], [self._state.version, self._tag, _PAGE])
            if not found:
                self._forget()
                continue
            for _, (_, tag, _, data) in found[0]:
                self._fold(tag, data)
                await checkpoint()
            if len(found[0]) < _PAGE:
                return

    async def _append(self, entry: SeriesEntry) -> bool:
        plans = [event.planned for event in entry.events if event.HasField("planned")]
        rows = [row for plan in plans for row in lists.rows(plan, self._state.plan)]
        tag, data = new_tag(), entry.SerializeToString()
        arguments: list[Argument] = [self._state.version, self._tag, tag, data, self.id, "", *rows]
        if not await self._store.run(_APPEND, self._indexed, arguments):
            return False
        self._changed()
        self._fold(tag, data)
        return True

    def _fold(self, tag: bytes, data: bytes) -> None:
        try:
            self._state.apply(SeriesEntry.FromString(data))
            self._tag = tag
        except Exception:
            self._forget()  # Half an entry may have been folded in.
            raise

    def _forget(self) -> None:
        self._state, self._tag = SeriesState(), b""


class SeriesLogs:
    """A cache of the logs that this replica has used lately."""

    def __init__(self, store: Store) -> None:
        self.changed = asyncio.Event()
        """Set whenever this replica has written."""
        self._store = store
        self._logs: LruCache[str, SeriesLog] = LruCache(_CACHED, drop_first=lambda log: not log.exists)

    def __getitem__(self, series_id: str) -> SeriesLog:
        check_id("series_id", series_id)
        return self._logs.get_or_add(series_id, lambda: SeriesLog(self._store, series_id, self.changed.set))

    async def hold_due(self, holder: str, lease_ms: int, most: int) -> list[str]:
        """Take or renew the leases of series that are due, and return those that `holder` has."""
        touched = [keys.due(self._store), keys.leases(self._store)]
        return [each.decode() for each in await self._store.run(_LEASE, touched, [holder, lease_ms, most])]


async def rebuild(store: Store) -> None:
    """Make the lists and the due work again from the logs."""
    prefix = keys.log(store, "")
    for key in {key.decode() async for key in store.redis.scan_iter(match=f"{prefix}*", count=1000)}:
        await SeriesLog(store, key.removeprefix(prefix)).relist()
    await lists.drop_orphans(store)
