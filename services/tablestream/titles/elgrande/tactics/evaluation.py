"""What the caballeros in an area or a court are worth to a seat: its expected points less its opponents'."""

from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from operator import mul

from tablestream.rules import Seat
from tablestream.titles.elgrande.board import CABALLEROS, HOME_BONUS, KINGS_BONUS, Values
from tablestream.titles.elgrande.tactics.odds import CERTAIN, MOST_UNCERTAIN, Counts, odds
from tablestream.titles.elgrande.tactics.weights import Weights


class King(IntEnum):
    """Whether the King is in a region, and whether somebody may still take his card this round."""

    ABSENT = 0
    LOOSE = 1
    SETTLED = 2


class Valuation:
    """What all areas' models share: how much each seat's points count, and how far off the scorings are."""

    def __init__(
        self, weights: Weights, seat_weights: tuple[float, ...], uncertainty: int, rounds: int, scorings: int
    ) -> None:
        self.weights, self.seat_weights, self.uncertainty = weights, seat_weights, uncertainty
        self.rounds = rounds
        """How many rounds follow this one before the next general scoring."""
        self.soon = 1 + weights.special_scorings * rounds
        self.later = sum((weights.next_but_one, weights.next_but_two)[:scorings])
        self.leaving_castillo = _decaying_sums(
            weights.castillo + weights.castillo_later * self.later, weights.castillo_decay, CABALLEROS
        )
        first_in_court = weights.court + weights.court_later * self.later
        self.courts = [_decaying_sums(first_in_court, weights.court_decay, 5 * turns) for turns in range(3)]
        self.courts.append(_decaying_sums(first_in_court, weights.court_decay, CABALLEROS))

    def court(self, turns: int) -> tuple[float, ...]:
        """Return the worth of a court of each size to a player with so many turns to come."""
        return self.courts[min(turns, 3)]


@lru_cache(maxsize=256)
def _decaying_sums(first: float, decay: float, useful: int) -> tuple[float, ...]:
    return (0.0, *accumulate(first * decay**count * (count < useful) for count in range(CABALLEROS + 2)))


class AreaModel:
    """What one area will pay in the scorings to come. `area_model` makes them, so that equal ones share caches.

    `scored` is how many places a special scoring is about to pay there.
    """

    __slots__ = ("castillo", "grandes", "king", "terms", "valuation", "values")

    def __init__(
        self, valuation: Valuation, values: Values, king: King, grandes: tuple[Seat, ...], castillo: bool, scored: int
    ) -> None:
        self.valuation, self.values, self.king, self.grandes, self.castillo = valuation, values, king, grandes, castillo
        if king is King.SETTLED and not valuation.rounds:
            soon = CERTAIN, self._pay(1, 1, 3)
        else:
            soon = valuation.uncertainty, self._pay(valuation.soon, valuation.weights.loose_king, 3)
        self.terms = [soon]
        """For each scoring to come, its uncertainty and what each of `odds` pays."""
        if valuation.later and not castillo:
            self.terms.append((MOST_UNCERTAIN, self._pay(valuation.later, 0, 3)))
        if scored:
            self.terms.append((CERTAIN, self._pay(1, 1, scored)))

    def _pay(self, scale: float, kings_share: float, places: int) -> list[float]:
        first, second, third = (*self.values[:places], 0, 0)[:3]
        top = first + KINGS_BONUS * kings_share * bool(self.king)
        return [
            scale * weight * value
            for seat, weight in enumerate(self.valuation.seat_weights)
            for value in (top + HOME_BONUS * (seat in self.grandes), second, third)
        ]

    def with_king(self, king: King) -> "AreaModel":
        return area_model(self.valuation, self.values, king, self.grandes, False, 0)

    def with_values(self, values: Values) -> "AreaModel":
        return area_model(self.valuation, values, self.king, self.grandes, False, 0)

    def with_grandes(self, grandes: tuple[Seat, ...]) -> "AreaModel":
        return area_model(self.valuation, self.values, self.king, grandes, False, 0)

    def scored(self, places: int = 3) -> "AreaModel":
        return area_model(self.valuation, self.values, self.king, self.grandes, self.castillo, places)


cached_valuation = lru_cache(maxsize=512)(Valuation)
area_model = lru_cache(maxsize=4096)(AreaModel)


def changed(counts: Counts, owner: int, by: int) -> Counts:
    """Return an area's caballeros with some of one player's added or removed."""
    after = list(counts)
    after[owner] += by
    return tuple(after)


@lru_cache(maxsize=1 << 15)
def worth(area: AreaModel, counts: Counts) -> float:
    """Return what an area is worth with these caballeros in it."""
    total = 0.0
    for uncertainty, pay in area.terms:
        total += sum(map(mul, pay, odds(counts, uncertainty)))
    if area.castillo:
        total += sum(map(mul, area.valuation.seat_weights, map(area.valuation.leaving_castillo.__getitem__, counts)))
    return total


def gain(area: AreaModel, counts: Counts, owner: int, by: int) -> float:
    """Return what adding or removing some of one player's caballeros is worth."""
    return worth(area, changed(counts, owner, by)) - worth(area, counts)
