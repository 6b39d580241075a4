"""Tournaments' logs in Redis, and the states that a replica keeps of them."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry, TournamentEvent
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.app_events import outbox_entry
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, new_tag, read_after
from tablestream.infra.fields import check_id
from tablestream.infra.load.long_work import checkpoint, in_thread, sliced_map
from tablestream.infra.load.scheduler import lower_priority
from tablestream.infra.look_alikes import draws_something
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.store import Argument, Script, Store
from tablestream.tournaments.domain.app_events import app_events
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.name_index import NameIndex
from tablestream.tournaments.domain.redaction import Redaction
from tablestream.tournaments.domain.standings import Line, standings
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.domain.views import summary
from tablestream.tournaments.storage import keys, lists

_READ = Script(__file__, STREAMS_LUA, LEASES_LUA, "read.lua")
_APPEND = Script(__file__, STREAMS_LUA, LEASES_LUA, "lists.lua", "append.lua")
_REST = Script(__file__, STREAMS_LUA, "rest.lua")
_RELIST = Script(__file__, STREAMS_LUA, LEASES_LUA, "lists.lua", "relist.lua")
_REWRITE = Script(__file__, STREAMS_LUA, "rewrite.lua")
_PAGE = 200
_CACHED_SUMMARIES = 5000
_COMPLETING_SECONDS = 60
_SYSTEM_CHANCE = secrets.SystemRandom()
_EVENTS_IN_PLACE = 50
"""A decision that makes more events is made in a thread."""
_RANKED_IN_PLACE = 100
_DEAR_TO_RANK = 2000
"""Both are of `Competition.size`."""
_RANKED_A_SECOND = 10_000
"""The standings that streams get are worked out no faster, so that following them takes a small share of the time."""


class _TooLong(Exception):
    pass


class _ShortChange(Change):
    """A change that is given up if it proves too long for the event loop. A decision has no other effect."""

    def add(self, **kind: Any) -> TournamentEvent:
        if len(self.entry.events) == _EVENTS_IN_PLACE:
            raise _TooLong
        return super().add(**kind)


@dataclass(frozen=True)
class Ranking:
    """The standings, with the tournament as it was when they were worked out."""

    tournament: Tournament
    lines: list[Line]
    fresh_until: float
    """Until when, by `time.monotonic`, it will do for a stream, even if the tournament changes."""


class TournamentLog:
    """One tournament's log. Any replica may extend it; the loser of a race catches up and decides again.

    The state that a method returns is shared, and goes on changing: after the next `await` it may hold a part of
    an entry.
    """

    def __init__(self, store: Store, tournament_id: str, changed: Callable[[], None] = lambda: None) -> None:
        self.id = tournament_id
        self._store = store
        self._key = keys.log(store, tournament_id)
        self._changed = changed
        self._state, self._tag = State(), b""
        self.names = NameIndex()
        self.naming_lock = asyncio.Lock()
        """Held while many players' names are looked up for `names`, so that only one call does that."""
        self._folding: Iterator[None] = iter(())
        """What is left to fold of the entries that have been read. If its caller goes, the next one carries on."""
        self._now = 0
        self._checked = float("-inf")
        self._lock = FailFastLock()
        self._summary: Tournament | None = None
        self._rankings: dict[int, Ranking] = {}
        """The overall standings at 0, and those that were asked for by stage."""
        self._ranking_lock = asyncio.Lock()

    @property
    def tag(self) -> bytes:
        """The tag of the last entry that was read."""
        return self._tag

    @property
    def exists(self) -> bool:
        """Whether the tournament existed when its log was last read."""
        return self._state.version > 0

    async def read(self, stale_seconds: float = 0) -> State:
        """Return the tournament. Readers that come together share one trip to Redis."""
        asked = time.monotonic()
        if not self.exists and await self._store.redis.exists(self._key):
            await lower_priority()  # The whole log is to be folded.
        async with self._lock:
            await self._fold()
            if self._checked <= asked - stale_seconds:
                await self._catch_up()
            return self._existing()

    async def change(self, decide: Callable[[Change], None], *, creating: bool = False) -> State:
        """Store what `decide` makes of the latest state, and return the state after it. It may be called twice."""
        if not (creating or self.exists):
            await self.read()
        async with self._lock:
            retry = ConflictRetry(TournamentReason.TOURNAMENT_BUSY)
            while True:
                await self._catch_up()
                entry = await self._decide(decide, self._state if creating else self._existing())
                if not entry.events or await self._append(entry):
                    return self._state
                await retry.pause()

    def summary(self) -> Tournament:
        """Return the tournament as the API shows it, as of the last `read` or `change`."""
        if self._summary is None or self._summary.version != self._state.version:
            self._summary = summary(self._state)
            if not draws_something(self._summary.name):
                self._summary.name = self.id
        return self._summary

    async def ranking(self, stale_seconds: float = 0, stage: int = 0) -> Ranking:
        """Return the standings. They are worked out once for all who ask, and in a large field off the event loop.

        A caller who allows `stale_seconds` may get older ones still, the larger the tournament is. With a `stage`, from
        1, later stages are left out.
        """
        state = await self.read(stale_seconds)
        version, may_lag = state.version, stale_seconds > 0 and not state.over

        def known() -> Ranking | None:
            last = self._rankings.get(stage)
            good = last and (last.tournament.version >= version or (may_lag and time.monotonic() < last.fresh_until))
            return last if good else None

        if ranking := known():
            return ranking
        if state.competition.size > _DEAR_TO_RANK:
            await lower_priority()
        async with self._ranking_lock:
            if (ranking := known()) is None:
                competition, shown = (await self.read(float("inf"))).competition.copy(), self.summary()
                size = competition.size
                rank, kept = partial(standings, competition, stage), self._rankings
                lines = rank() if size <= _RANKED_IN_PLACE else await in_thread(rank)
                for old in [key for key, last in kept.items() if key and last.tournament.version < shown.version]:
                    del kept[old]
                ranking = kept[stage] = Ranking(shown, lines, time.monotonic() + size / _RANKED_A_SECOND)
            return ranking

    async def rest(self, version: int, until: int | None) -> None:
        """Mark the tournament as having nothing due before `until`, if the log is still at `version`."""
        touched = [self._key, keys.due(self._store), keys.leases(self._store)]
        await self._store.run(_REST, touched, [version, self._tag, self.id, "" if until is None else until])

    async def relist(self) -> None:
        """Write the tournament's rows in the indexes afresh."""
        while True:
            state = await self.read()
            rows = lists.rows(state, active=not state.over)
            if await self._store.run(_RELIST, self._indexed(), [state.version, self._tag, self.id, *rows]):
                return

    async def redact(self, player_id: str) -> None:
        """Rewrite the log without a player's name and words, if it has any. It is the only change to past entries."""
        async with self._lock:  # This replica's own appends would have the rewrite start again.
            retry = ConflictRetry(TournamentReason.TOURNAMENT_BUSY)
            while True:
                await self._catch_up()
                if not (replaced := await self._redacted(Redaction(self._state, player_id))):
                    return
                # A new version has streams send the standings again. Every release knows this empty event.
                (change := Change(self._state, self._now, _SYSTEM_CHANCE)).add(errands_done={})
                arguments = (self._state.version, self._tag, new_tag(), change.entry.SerializeToString(), *replaced)
                if await self._store.run(_REWRITE, [self._key], arguments):
                    break
                await retry.pause()
        await self.relist()  # Which tells those who follow the tournament.

    async def _redacted(self, redaction: Redaction) -> list[Argument]:
        replaced: list[Argument] = []
        for start in range(0, self._state.version, _PAGE):
            for version, (_, fields) in enumerate(await read_after(self._store, self._key, start, _PAGE), start + 1):
                entry = TournamentEntry.FromString(fields[FIELD])
                long = len(entry.events) > _EVENTS_IN_PLACE
                if await in_thread(redaction.apply, entry) if long else redaction.apply(entry):
                    replaced += [version, entry.SerializeToString()]
                await checkpoint()
        return replaced

    def _existing(self) -> State:
        if not self.exists:
            raise TournamentReason.TOURNAMENT_NOT_FOUND(f"There is no tournament {self.id}.")
        return self._state

    async def _decide(self, decide: Callable[[Change], None], state: State) -> TournamentEntry:
        with suppress(_TooLong):
            decide(short := _ShortChange(state, self._now, _SYSTEM_CHANCE))
            return short.entry
        await in_thread(decide, change := Change(state, self._now, _SYSTEM_CHANCE))  # The lock keeps the state still.
        return change.entry

    def _indexed(self) -> list[str]:
        return [self._key, keys.due(self._store), keys.lists(self._store)]

    async def _catch_up(self) -> None:
        started = time.monotonic()
        await self._fold()
        while True:
            self._now, *found = await self._store.run(_READ, [self._key], [self._state.version, self._tag, _PAGE])
            if not found:
                self._forget()
                continue
            self._folding = self._steps([(tag, data) for _, (_, tag, _, data) in found[0]])
            await self._fold()
            if len(found[0]) < _PAGE:
                self._checked = started
                return

    async def _append(self, entry: TournamentEntry) -> bool:
        rows = filter(None, await sliced_map(str, lists.changed_rows(self._state, entry)))
        steps = chain.from_iterable(app_events(self._state, event) for event in entry.events)
        for_apps = outbox_entry([*chain.from_iterable(await sliced_map(list, steps))])
        tag, data, touched = new_tag(), entry.SerializeToString(), [*self._indexed(), keys.app_outbox(self._store)]
        if not await self._store.run(
            _APPEND, touched, [self._state.version, self._tag, tag, data, self.id, for_apps, *rows]
        ):
            return False
        self._changed()
        self._folding = self._steps([(tag, data)])
        await self._fold()
        return True

    async def _fold(self) -> None:
        await sliced_map(bool, self._folding)

    def _steps(self, entries: list[tuple[bytes, bytes]]) -> Iterator[None]:
        try:
            for tag, data in entries:
                yield from self._state.applying(TournamentEntry.FromString(data))
                yield from self.names.catching_up(self._state)
                self._tag = tag
        except Exception:
            self._forget()  # Half an entry may have been folded in.
            raise

    def _forget(self) -> None:
        self._state, self._tag, self._checked = State(), b"", float("-inf")
        self.names = NameIndex()
        self._summary, self._rankings = None, {}


class TournamentLogs:
    """A cache of the logs that this replica has used lately."""

    def __init__(self, store: Store, capacity: int) -> None:
        self.changed = asyncio.Event()
        """Set whenever this replica has written."""
        self._store = store
        self._summaries: LruCache[str, tuple[bytes, Tournament]] = LruCache(_CACHED_SUMMARIES)
        # Asking for made-up ids mustn't push real tournaments out.
        self._logs: LruCache[str, TournamentLog] = LruCache(capacity, drop_first=lambda log: not log.exists)

    def __getitem__(self, tournament_id: str) -> TournamentLog:
        check_id("tournament_id", tournament_id)
        return self._logs.get_or_add(tournament_id, lambda: TournamentLog(self._store, tournament_id, self.changed.set))

    async def complete_lists(self) -> None:
        """Index the tournaments that release 0.1.0 has stored, for ever, since a replica of it may still be running."""
        while True:
            for tournament_id in await lists.unindexed(self._store):
                await TournamentLog(self._store, tournament_id).relist()
            await asyncio.sleep(_COMPLETING_SECONDS)

    async def summary(self, tournament_id: str) -> Tournament:
        """Return a tournament as the API shows it. Summaries outlast states, so a list needn't fold its logs again."""
        if tournament_id not in self._logs and tournament_id in self._summaries:
            tag, shown = self._summaries[tournament_id]
            _, *found = await self._store.run(_READ, [keys.log(self._store, tournament_id)], [shown.version, tag, 1])
            if found == [[]]:
                return shown
        log = self[tournament_id]
        await log.read()
        self._summaries.put(tournament_id, (log.tag, log.summary()))
        return log.summary()
