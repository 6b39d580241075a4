"""What a series takes from one of its tournaments."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tablestream.api.v1.tournament_pb2 import TOURNAMENT_STATUS_CANCELLED, TOURNAMENT_STATUS_FINISHED, Tournament
from tablestream.tournaments.domain.competition import Competition
from tablestream.tournaments.domain.standings import standings


class Finisher(NamedTuple):
    """One entrant's line in a tournament's standings."""

    entrant_id: int
    player_id: str
    name: str
    rank: int
    """0 for the disqualified."""
    rank_of_players: int
    """Among the sides that played a match. 0 for the others."""
    points: float = 0
    played: int = 0
    absent: bool = False
    """They had a match that is over, and forfeited every such match."""


class Outcome(NamedTuple):
    """A tournament, and its entrants from best to worst."""

    tournament: Tournament
    finishers: Sequence[Finisher]

    @property
    def finished(self) -> bool:
        return self.tournament.status == TOURNAMENT_STATUS_FINISHED

    @property
    def cancelled(self) -> bool:
        return self.tournament.status == TOURNAMENT_STATUS_CANCELLED

    @property
    def over(self) -> bool:
        return self.finished or self.cancelled


def finishers(competition: Competition) -> list[Finisher]:
    """Return the entrants, best first. A team's members share its line."""
    tables = [table for played in competition.rounds for table in played.tables if table.result is not None]
    seated = {entrant_id for table in tables for entrant_id in table.entrants}
    played = Counter(
        entrant_id for table in tables for seat, entrant_id in enumerate(table.entrants) if not table.forfeited(seat)
    )
    found, ranked = [], 0
    for line in standings(competition):
        ranked += (counts := bool(line.rank) and any(played[member.id] for member in line.members))
        for member in line.members:
            games, player_id = played[member.id], member.holder.player_id if member.holder else ""
            place = ranked if counts and games else 0
            absent = member.id in seated and not games
            found.append(Finisher(member.id, player_id, member.name, line.rank, place, line.points, games, absent))
    return found
