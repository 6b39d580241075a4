"""Tournaments' logs in Redis, and the states that a replica keeps of them."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.eventlog.streams import STREAMS_LUA, new_tag
from tablestream.infra.fields import check_id
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.store import Script, Store
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.standings import Line, standings
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.domain.views import summary
from tablestream.tournaments.storage import keys, lists

_READ = Script(__file__, STREAMS_LUA, LEASES_LUA, "read.lua")
_APPEND = Script(__file__, STREAMS_LUA, LEASES_LUA, "lists.lua", "append.lua")
_REST = Script(__file__, STREAMS_LUA, "rest.lua")
_RELIST = Script(__file__, STREAMS_LUA, LEASES_LUA, "lists.lua", "relist.lua")
_PAGE = 200
_SYSTEM_CHANCE = secrets.SystemRandom()


@dataclass(frozen=True)
class Ranking:
    """The standings, with the tournament as it was when they were worked out."""

    tournament: Tournament
    lines: list[Line]


class TournamentLog:
    """One tournament's log. Any replica may extend it; the loser of a race catches up and decides again.

    The state that a method returns is shared, and goes on changing: use it before the next `await`.
    """

    def __init__(self, store: Store, tournament_id: str, changed: Callable[[], None] = lambda: None) -> None:
        self.id = tournament_id
        self._store = store
        self._key = keys.log(store, tournament_id)
        self._changed = changed
        self._state, self._tag = State(), b""
        self._now = 0
        self._checked = float("-inf")
        self._lock = FailFastLock()
        self._summary: Tournament | None = None
        self._ranking: Ranking | None = None
        self._ranking_lock = asyncio.Lock()

    @property
    def exists(self) -> bool:
        """Whether the tournament existed when its log was last read."""
        return self._state.version > 0

    async def read(self, stale_seconds: float = 0) -> State:
        """Return the tournament. Readers that come together share one trip to Redis."""
        asked = time.monotonic()
        async with self._lock:
            if self._checked <= asked - stale_seconds:
                await self._catch_up()
            return self._existing()

    async def change(self, decide: Callable[[Change], None], *, creating: bool = False) -> State:
        """Store what `decide` makes of the latest state, and return the state after it."""
        async with self._lock:
            retry = ConflictRetry(TournamentReason.TOURNAMENT_BUSY)
            while True:
                await self._catch_up()
                change = Change(self._state if creating else self._existing(), self._now, _SYSTEM_CHANCE)
                decide(change)
                if not change.entry.events or await self._append(change.entry):
                    return self._state
                await retry.pause()

    def summary(self) -> Tournament:
        """Return the tournament as the API shows it, as of the last `read` or `change`."""
        if self._summary is None or self._summary.version != self._state.version:
            self._summary = summary(self._state)
        return self._summary

    async def ranking(self, stale_seconds: float = 0) -> Ranking:
        """Return the standings. They are worked out off the event loop, once for all who ask."""
        version = (await self.read(stale_seconds)).version
        async with self._ranking_lock:
            if self._ranking is None or self._ranking.tournament.version < version:
                competition = (await self.read(float("inf"))).competition.copy()
                self._ranking = Ranking(self.summary(), await asyncio.to_thread(standings, competition))
            return self._ranking

    async def rest(self, version: int, until: int | None) -> None:
        """Mark the tournament as having nothing due before `until`, if the log is still at `version`."""
        touched = [self._key, keys.due(self._store), keys.leases(self._store)]
        await self._store.run(_REST, touched, [version, self._tag, self.id, "" if until is None else until])

    async def relist(self) -> None:
        """Write the tournament's rows in the indexes afresh."""
        while True:
            state = await self.read()
            rows = lists.rows(state.setup, active=not state.over)
            if await self._store.run(_RELIST, self._indexed(), [state.version, self._tag, self.id, *rows]):
                return

    def _existing(self) -> State:
        if not self.exists:
            raise TournamentReason.TOURNAMENT_NOT_FOUND(f"There is no tournament {self.id}.")
        return self._state

    def _indexed(self) -> list[str]:
        return [self._key, keys.due(self._store), keys.lists(self._store)]

    async def _catch_up(self) -> None:
        started = time.monotonic()
        while True:
            self._now, *found = await self._store.run(_READ, [self._key], [self._state.version, self._tag, _PAGE])
            if not found:
                self._forget()
                continue
            for _, (_, tag, _, data) in found[0]:
                self._fold(TournamentEntry.FromString(data), tag)
            if len(found[0]) < _PAGE:
                self._checked = started
                return

    async def _append(self, entry: TournamentEntry) -> bool:
        rows: list[str] = []
        for event in entry.events:
            if (kind := event.WhichOneof("kind")) in ("created", "ended", "table_replayed"):
                setup = event.created.tournament if kind == "created" else self._state.setup
                rows = lists.rows(setup, active=kind != "ended")
        tag, data = new_tag(), entry.SerializeToString()
        if not await self._store.run(
            _APPEND, self._indexed(), [self._state.version, self._tag, tag, data, self.id, *rows]
        ):
            return False
        self._fold(TournamentEntry.FromString(data), tag)
        self._changed()
        return True

    def _fold(self, entry: TournamentEntry, tag: bytes) -> None:
        try:
            self._state.apply(entry)
        except Exception:
            self._forget()  # Half an entry may have been folded in.
            raise
        self._tag = tag

    def _forget(self) -> None:
        self._state, self._tag, self._checked = State(), b"", float("-inf")
        self._summary = self._ranking = None


class TournamentLogs:
    """A cache of the logs that this replica has used lately."""

    def __init__(self, store: Store, capacity: int) -> None:
        self.changed = asyncio.Event()
        """Set whenever this replica has written."""
        self._store = store
        # Asking for made-up ids mustn't push real tournaments out.
        self._logs: LruCache[str, TournamentLog] = LruCache(capacity, drop_first=lambda log: not log.exists)

    def __getitem__(self, tournament_id: str) -> TournamentLog:
        check_id("tournament_id", tournament_id)
        return self._logs.get_or_add(tournament_id, lambda: TournamentLog(self._store, tournament_id, self.changed.set))
