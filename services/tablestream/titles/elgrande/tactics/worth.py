"""What the caballeros in one area, or in a court, are worth to a seat: its own prospects less its opponents'."""

from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from operator import mul

from tablestream.rules import Seat
from tablestream.titles.elgrande.board import CABALLEROS, HOME_BONUS, KINGS_BONUS, Values
from tablestream.titles.elgrande.tactics.odds import DISTANT, SHARP, Counts, odds
from tablestream.titles.elgrande.tactics.weights import Weights


class King(IntEnum):
    """Whether the King is in a region, and whether somebody may still take his card this round."""

    ABSENT = 0
    LOOSE = 1
    SETTLED = 2


class Stance:
    """Whose points count for how much, and how far off the scorings are."""

    def __init__(self, weights: Weights, cares: tuple[float, ...], blur: int, rounds: int, scorings: int) -> None:
        self.weights, self.cares, self.blur = weights, cares, blur
        self.rounds = rounds
        """How many follow this one before the next general scoring."""
        self.soon = 1 + weights.special_scorings * rounds
        self.later = sum((weights.next_but_one, weights.next_but_two)[:scorings])
        self.leaving_castillo = _dwindling(
            weights.castillo + weights.castillo_later * self.later, weights.castillo_decay, CABALLEROS
        )
        first_in_court = weights.court + weights.court_later * self.later
        self.courts = [_dwindling(first_in_court, weights.court_decay, 5 * turns) for turns in range(3)]
        self.courts.append(_dwindling(first_in_court, weights.court_decay, CABALLEROS))

    def court(self, turns: int) -> tuple[float, ...]:
        """Return the worth of a court of each size to a player with so many turns to come."""
        return self.courts[min(turns, 3)]


@lru_cache(maxsize=256)
def _dwindling(first: float, decay: float, useful: int) -> tuple[float, ...]:
    return (0.0, *accumulate(first * decay**count * (count < useful) for count in range(CABALLEROS + 2)))


class Lens:
    """One area under a stance. `lens` makes them, so that equal ones are mostly the same object and share caches.

    `scored` is how many places a special scoring is about to pay there.
    """

    __slots__ = ("castillo", "grandes", "king", "stance", "terms", "values")

    def __init__(
        self, stance: Stance, values: Values, king: King, grandes: tuple[Seat, ...], castillo: bool, scored: int
    ) -> None:
        self.stance, self.values, self.king, self.grandes, self.castillo = stance, values, king, grandes, castillo
        if king is King.SETTLED and not stance.rounds:
            soon = SHARP, self._pay(1, 1, 3)
        else:
            soon = stance.blur, self._pay(stance.soon, stance.weights.loose_king, 3)
        self.terms = [soon]
        """For each scoring to come, its blur and what each of `odds` pays."""
        if stance.later and not castillo:
            self.terms.append((DISTANT, self._pay(stance.later, 0, 3)))
        if scored:
            self.terms.append((SHARP, self._pay(1, 1, scored)))

    def _pay(self, scale: float, kings_share: float, places: int) -> list[float]:
        first, second, third = (*self.values[:places], 0, 0)[:3]
        top = first + KINGS_BONUS * kings_share * bool(self.king)
        return [
            scale * care * value
            for seat, care in enumerate(self.stance.cares)
            for value in (top + HOME_BONUS * (seat in self.grandes), second, third)
        ]

    def with_king(self, king: King) -> "Lens":
        return lens(self.stance, self.values, king, self.grandes, False, 0)

    def with_values(self, values: Values) -> "Lens":
        return lens(self.stance, values, self.king, self.grandes, False, 0)

    def with_grandes(self, grandes: tuple[Seat, ...]) -> "Lens":
        return lens(self.stance, self.values, self.king, grandes, False, 0)

    def scored(self, places: int = 3) -> "Lens":
        return lens(self.stance, self.values, self.king, self.grandes, self.castillo, places)


stance = lru_cache(maxsize=512)(Stance)
lens = lru_cache(maxsize=4096)(Lens)


def changed(counts: Counts, owner: int, by: int) -> Counts:
    """Return an area's caballeros with some of one player's added or removed."""
    after = list(counts)
    after[owner] += by
    return tuple(after)


@lru_cache(maxsize=1 << 15)
def worth(area: Lens, counts: Counts) -> float:
    """Return what an area is worth with these caballeros in it."""
    total = 0.0
    for blur, pay in area.terms:
        total += sum(map(mul, pay, odds(counts, blur)))
    if area.castillo:
        total += sum(map(mul, area.stance.cares, map(area.stance.leaving_castillo.__getitem__, counts)))
    return total


def gain(area: Lens, counts: Counts, owner: int, by: int) -> float:
    """Return what adding or removing some of one player's caballeros is worth."""
    return worth(area, changed(counts, owner, by)) - worth(area, counts)
