"""Counts a tournament's entrants and sides as they change, so that no call has to go through the field."""

from collections import Counter
from collections.abc import Collection
from typing import TypeAlias

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain.competition import Entrant

Status: TypeAlias = pb.EntrantStatus.ValueType


class Headcount:
    """How many have each status."""

    def __init__(self) -> None:
        self.entrants: Counter[Status] = Counter()
        self.sides: Counter[Status] = Counter()
        self.survivors: Counter[Status] | None = None
        """Of the sides that made the latest cut; None if there has been none."""
        self.teamless = 0
        """Entrants who are present, and need a team."""
        self._status_of: dict[int, Status] = {}
        self._surviving: frozenset[int] = frozenset()
        self._games: Counter[int] = Counter()
        self._by_games: Counter[tuple[int, Status]] = Counter()

    @property
    def remaining(self) -> int:
        """How many entrants have neither withdrawn nor been disqualified."""
        out = self.entrants[pb.ENTRANT_STATUS_WITHDRAWN] + self.entrants[pb.ENTRANT_STATUS_DISQUALIFIED]
        return self.entrants.total() - out

    def count_entrant(self, entrant: Entrant, times: int) -> None:
        """Count an entrant, or with -1 take back how they were counted."""
        self.entrants[entrant.status] += times
        self.teamless += times * (entrant.present and not entrant.side)

    def count_side(self, side: int, status: Status) -> None:
        """Count a side under its present status."""
        before, self._status_of[side] = self._status_of.get(side), status
        self._by_games[self._games[side], status] += 1
        if before is not None:
            self._by_games[self._games[side], before] -= 1
        for counts in (self.sides, self.survivors if side in self._surviving else None):
            if counts is not None:
                counts[status] += 1
                if before is not None:
                    counts[before] -= 1

    def count_games(self, sides: Collection[int], times: int) -> None:
        """Count a game that these sides have played, or with -1 take one back."""
        for side in sides:
            self._by_games[self._games[side], self._status_of[side]] -= 1
            self._games[side] += times
            self._by_games[self._games[side], self._status_of[side]] += 1

    def with_games(self, least: int) -> Counter[Status]:
        """Return how many sides of each status have played at least so many games."""
        found: Counter[Status] = Counter()
        for (games, status), count in self._by_games.items():
            found[status] += count * (games >= least)
        return found

    def cut_to(self, sides: Collection[int]) -> None:
        """Note who has made a cut."""
        self._surviving = frozenset(sides)
        self.survivors = Counter(self._status_of[side] for side in sides)
