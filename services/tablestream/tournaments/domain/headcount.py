"""Counts a tournament's entrants and sides as they change, so that no call has to go through the field."""

from collections import Counter
from collections.abc import Collection
from typing import TypeAlias

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain.competition import Entrant

Status: TypeAlias = pb.EntrantStatus.ValueType

_IN_THE_FIELD = (pb.ENTRANT_STATUS_UNCLAIMED, pb.ENTRANT_STATUS_NOT_CHECKED_IN, pb.ENTRANT_STATUS_PRESENT)


class Headcount:
    """How many have each status."""

    def __init__(self) -> None:
        self.entrants: Counter[Status] = Counter()
        self.sides: Counter[Status] = Counter()
        self.survivors: Counter[Status] | None = None
        """Of the sides that made the latest cut; None if there has been none."""
        self.teamless = 0
        """Entrants who are present, and need a team."""
        self.unadmitted = 0
        """Entrants who have asked for approval and never got it."""
        self.app_users = 0
        """Entrants in the field who are an app's users."""
        self._status_of: dict[int, Status] = {}
        self._surviving: frozenset[int] = frozenset()
        self._games: Counter[int] = Counter()
        self._by_games: Counter[tuple[int, Status]] = Counter()

    @property
    def remaining(self) -> int:
        """How many entrants hold a place in the field."""
        return sum(self.entrants[status] for status in _IN_THE_FIELD)

    def count_entrant(self, entrant: Entrant, times: int) -> None:
        """Count an entrant, or with -1 take back how they were counted."""
        self.entrants[entrant.status] += times
        self.teamless += times * (entrant.present and not entrant.side)
        self.unadmitted += times * (not entrant.admitted)
        self.app_users += times * bool(not entrant.out and entrant.holder and entrant.holder.app_id)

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

    def drop_side(self, side: int) -> None:
        """Stop counting a side that has never been seated."""
        status = self._status_of.pop(side)
        self._by_games[0, status] -= 1
        self.sides[status] -= 1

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
