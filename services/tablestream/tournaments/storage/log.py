"""Tournaments' logs in Redis, and the states that a replica keeps of them."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry, TournamentEvent
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.app_events import outbox_entry
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.indexed.log import EVENTS_IN_PLACE, IndexedLog
from tablestream.infra.eventlog.indexed.logs import IndexedLogs
from tablestream.infra.load.long_work import drain, in_thread
from tablestream.infra.load.scheduler import lower_priority
from tablestream.infra.look_alikes import draws_something
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.store import Store
from tablestream.tournaments.domain.app_events import app_events
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.name_index import NameIndex
from tablestream.tournaments.domain.redaction import Redaction
from tablestream.tournaments.domain.standings import Line, standings
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.domain.views import summary
from tablestream.tournaments.storage import keys, lists

_CACHED_SUMMARIES = 5000
_COMPLETING_SECONDS = 60
_SYSTEM_CHANCE = secrets.SystemRandom()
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
        if len(self.entry.events) == EVENTS_IN_PLACE:
            raise _TooLong
        return super().add(**kind)


@dataclass(frozen=True)
class Ranking:
    """The standings, with the tournament as it was when they were worked out."""

    tournament: Tournament
    lines: list[Line]
    fresh_until: float
    """Until when, by `time.monotonic`, it will do for a stream, even if the tournament changes."""


class TournamentLog(IndexedLog[State, Change, TournamentEntry]):
    """One tournament's log, with its entrants' names, its summary and its standings."""

    KEYS = keys
    PARSE = staticmethod(TournamentEntry.FromString)
    ID_FIELD = "tournament_id"
    BUSY = TournamentReason.TOURNAMENT_BUSY

    _summary: Tournament | None
    _rankings: dict[int, Ranking]
    """The overall standings at 0, and those that were asked for by stage."""

    def __init__(self, store: Store, tournament_id: str, changed: Callable[[], None] = lambda: None) -> None:
        super().__init__(store, tournament_id, changed)
        self.naming_lock = asyncio.Lock()
        """Held while many players' names are looked up for `names`, so that only one call does that."""
        self._ranking_lock = asyncio.Lock()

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

    async def redact(self, player_id: str) -> None:
        """Rewrite the log without a player's name and words, if it has any."""
        await self.rewrite(lambda state: Redaction(state, player_id).apply)

    def _reset(self) -> None:
        self._state, self.names = State(), NameIndex()
        self._summary, self._rankings = None, {}

    def _not_found(self) -> Refusal:
        return TournamentReason.TOURNAMENT_NOT_FOUND(f"There is no tournament {self.id}.")

    def _applying(self, entry: TournamentEntry) -> Iterator[None]:
        yield from self._state.applying(entry)
        yield from self.names.catching_up(self._state)

    async def _decide(self, decide: Callable[[Change], None]) -> TournamentEntry:
        with suppress(_TooLong):
            decide(short := _ShortChange(self._state, self.now, _SYSTEM_CHANCE))
            return short.entry
        await in_thread(decide, change := Change(self._state, self.now, _SYSTEM_CHANCE))  # The lock keeps it still.
        return change.entry

    def _rows(self) -> Iterable[str]:
        return lists.rows(self._state, active=not self._state.over)

    def _changed_rows(self, entry: TournamentEntry) -> Iterable[str]:
        return lists.changed_rows(self._state, entry)

    async def _posts(self, entry: TournamentEntry) -> dict[str, bytes]:
        steps = chain.from_iterable(app_events(self._state, event) for event in entry.events)
        for_apps = outbox_entry([*chain.from_iterable(await drain(steps))])
        return {keys.app_outbox(self._store): for_apps} if for_apps else {}

    def _note_rewrite(self, change: Change) -> None:
        # A new version has streams send the standings again. Every release knows this empty event.
        change.add(errands_done={})


class TournamentLogs(IndexedLogs[TournamentLog]):
    """A cache of the logs that this replica has used lately, and of more summaries."""

    def __init__(self, store: Store, capacity: int) -> None:
        super().__init__(store, TournamentLog, capacity)
        self._summaries: LruCache[str, tuple[bytes, Tournament]] = LruCache(_CACHED_SUMMARIES)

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
            if await TournamentLog(self._store, tournament_id).ends_at(shown.version, tag):
                return shown
        log = self[tournament_id]
        await log.read()
        self._summaries.put(tournament_id, (log.tag, log.summary()))
        return log.summary()
