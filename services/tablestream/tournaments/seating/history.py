"""A round's seating, and what earlier ones add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass
class Seating:
    """One round: each table's people by seat, and those who sit out."""

    tables: list[list[int]]
    byes: list[int] = field(default_factory=list)


class History:
    """Who has met whom, and how often each person has played, sat at a short table and had each seat."""

    def __init__(self, rounds: Iterable[Seating] = ()) -> None:
        self.rounds = 0
        self.met: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self.played: Counter[int] = Counter()
        self.short: Counter[int] = Counter()
        """Rounds at a table smaller than that round's largest."""
        self.seats: defaultdict[int, dict[int, int]] = defaultdict(dict)
        """By person: how often they have had each seat."""
        for seating in rounds:
            self.add(seating)

    def add(self, seating: Seating) -> None:
        """Count one more round."""
        self.rounds += 1
        largest = max(map(len, seating.tables), default=0)
        self.played.update(person for table in seating.tables for person in table)
        self.short.update(person for table in seating.tables if len(table) < largest for person in table)
        for table in seating.tables:
            for seat, person in enumerate(table):
                met, seats = self.met[person], self.seats[person]
                seats[seat] = seats.get(seat, 0) + 1
                for other in table:
                    if other != person:
                        met[other] = met.get(other, 0) + 1

    def repeats(self) -> int:
        """Return how many meetings were not a pair's first."""
        return sum(times - 1 for met in self.met.values() for times in met.values()) // 2


def pick_byes(candidates: Sequence[int], count: int, played: Counter[int]) -> list[int]:
    """Return who gets a bye: those who have played most, and among them the earliest candidates.

    So byes are shared out evenly, and whoever missed a round doesn't get a bye as well.
    """
    return sorted(candidates, key=lambda person: -played[person])[:count] if count else []
