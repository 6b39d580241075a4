"""Reads a series' tournaments."""

from collections.abc import Iterable

from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.load.long_work import in_thread
from tablestream.infra.lru import LruCache
from tablestream.infra.ports import Players
from tablestream.infra.redis.store import Store
from tablestream.tournaments.series.domain.openings import Situation
from tablestream.tournaments.series.domain.results import Outcome, finishers
from tablestream.tournaments.series.domain.state import Opening, SeriesState
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import TournamentLogs

_CACHED = 500
_RANKED_IN_PLACE = 100
"""Of `Competition.size`."""


class TournamentReader:
    """Gives tournaments' standings in the form that a series needs. Each is worked out once for each version."""

    def __init__(self, store: Store, logs: TournamentLogs, players: Players, max_active: int) -> None:
        self._store = store
        self._logs = logs
        self._players = players
        self._max_active = max_active
        self._outcomes: LruCache[str, Outcome] = LruCache(_CACHED)

    async def summaries(self, openings: Iterable[Opening]) -> list[Tournament]:
        """Return the tournaments of openings that have been made."""
        return [await self._logs.summary(each) for opening in openings for each in opening.tournament_ids]

    async def outcome(self, tournament: Tournament) -> Outcome:
        """Return how a tournament stands, as of the given summary or later."""
        known = self._outcomes.get(tournament.id)
        if known is None or known.tournament != tournament:
            log = self._logs[tournament.id]
            competition, tournament = (await log.read()).competition.copy(), log.summary()
            small = competition.size <= _RANKED_IN_PLACE
            known = Outcome(tournament, finishers(competition) if small else await in_thread(finishers, competition))
        self._outcomes.put(tournament.id, known)
        return known

    async def situation(self, state: SeriesState) -> Situation:
        """Return what the next opening depends on. A league's standings are read only once its season is over."""
        count, latest = len(state.openings), state.openings[-1:] if state.is_league else []
        divisions = None
        if not (latest and state.unmade):
            tournaments = await self.summaries(latest)
            if all(Outcome(each, ()).over for each in tournaments):
                divisions = [await self.outcome(each) for each in tournaments]
        creator_id = state.plan.organisers[0].id
        active = await lists.count_active(self._store, creator_id)
        banned = any(each.banned for each in (await self._players.accounts([creator_id])).values())
        return Situation(count, divisions, self._max_active - active, banned)
