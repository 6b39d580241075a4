"""Seats a Swiss round, in which similar scores sit together. The work is about linear in the number of entrants."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random

from tablestream.tournaments.seating.apart import Apart, meeting_costs, part
from tablestream.tournaments.seating.history import History, Seating, pick_byes
from tablestream.tournaments.seating.search import CLUB_COST
from tablestream.tournaments.seating.snake import snake
from tablestream.tournaments.seating.starting_seats import order_table

_SHORT_COST = 4 * CLUB_COST
_REACHES = (2, 8, 32)
"""How many tables up and down a swap is looked for. The next is tried only while the last finds nothing."""
_PASSES = 12


def seat_swiss(
    field: Sequence[int],
    points: Mapping[int, float],
    sizes: Sequence[int],
    rng: Random,
    past: History,
    clubs: Mapping[int, str] | None = None,
    avoid_repeats: bool = True,
    ratings: Mapping[int, float] | None = None,
    apart: Apart | None = None,
) -> Seating:
    """Return one round, top table first. Byes go to the lowest scores. `ratings` spread a first round's favourites."""
    order = rng.sample(field, len(field))
    ratings = ratings if ratings and not past.rounds else {}
    order.sort(key=lambda person: (points.get(person, 0), ratings.get(person, float("-inf"))), reverse=True)
    byes = pick_byes(order[::-1], len(field) - sum(sizes), past.played)
    order = [person for person in order if person not in byes]
    if ratings:
        tables = snake(order, len(sizes))
    else:
        placed = _place_short_tables(order, sizes, past)
        tables = [order[end - size : end] for size, end in zip(placed, accumulate(placed), strict=True)]
    _Repair(tables, points, past, clubs or {}, meeting_costs(past.met if avoid_repeats else {}, apart or {})).run()
    part(tables, apart or {}, lambda one, other: abs(points.get(one, 0) - points.get(other, 0)))
    for table in tables:
        rng.shuffle(table)
        order_table(table, past)
    return Seating(tables, byes)


def _place_short_tables(order: Sequence[int], sizes: Sequence[int], past: History) -> list[int]:
    """Return the sizes in the order that gives short tables to those who have had fewest, or else to low scores."""
    large, shorts = sizes[0], sum(size < sizes[0] for size in sizes)
    had = [0, *accumulate(past.short[person] for person in order)]
    best: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}  # By how many short tables are placed: cost, where.
    for table in range(len(sizes)):
        for used, (cost, where) in sorted(best.items(), reverse=True):
            start = table * large - used
            if used < shorts and start + large - 1 <= len(order):
                option = cost + had[start + large - 1] - had[start], (*where, table)
                if used + 1 not in best or option[0] <= best[used + 1][0]:
                    best[used + 1] = option
    return [large - (table in best[shorts][1]) for table in range(len(sizes))]


class _Repair:
    """Swaps people between nearby tables to undo forbidden meetings, repeats, club meetings and second short tables.

    Of the swaps that undo most, it takes the one between the closest scores.
    """

    def __init__(
        self,
        tables: list[list[int]],
        points: Mapping[int, float],
        past: History,
        clubs: Mapping[int, str],
        meeting_costs: Mapping[int, Mapping[int, int]],
    ) -> None:
        self._tables = tables
        self._points = points
        self._past = past
        self._clubs = clubs
        self._meeting_costs = meeting_costs
        self._largest = max(map(len, tables))
        self._fewest_short = min(past.short[person] for table in tables for person in table)

    def run(self) -> None:
        suspects: Sequence[int] = range(len(self._tables))
        for _ in range(_PASSES):
            suspects = [at for at in suspects if self._trouble(self._tables[at])]
            touched = {other for at in suspects for other in self._mend(at)}
            if not touched:
                return
            suspects = sorted(touched.union(suspects))

    def _mend(self, at: int) -> list[int]:
        """Improve one table by swaps, and return the tables with which it swapped."""
        here, partners = self._tables[at], []
        for reach in _REACHES:
            while swap := self._best_swap(at, reach):
                *_, seat, other, their_seat = swap
                there = self._tables[other]
                here[seat], there[their_seat] = there[their_seat], here[seat]
                partners.append(other)
        return partners

    def _best_swap(self, at: int, reach: int) -> tuple[int, float, int, int, int, int] | None:
        here, swaps = self._tables[at], []
        for seat, person in enumerate(here):
            if not (saved := self._cost(person, here, person)):
                continue
            for other in range(max(0, at - reach), min(len(self._tables), at + reach + 1)):
                there = self._tables[other]
                for their_seat, partner in enumerate(there if other != at else ()):
                    change = self._cost(person, there, partner) + self._cost(partner, here, person)
                    if (change := change - saved - self._cost(partner, there, partner)) < 0:
                        gap = abs(self._points.get(person, 0) - self._points.get(partner, 0))
                        swaps.append((change, gap, abs(other - at) + abs(seat - their_seat), seat, other, their_seat))
        return min(swaps, default=None)

    def _trouble(self, table: Sequence[int]) -> bool:
        return any(self._cost(person, table, person) for person in table)

    def _cost(self, person: int, table: Sequence[int], instead_of: int) -> int:
        cost = _SHORT_COST * (self._past.short[person] - self._fewest_short) if len(table) < self._largest else 0
        met = self._meeting_costs.get(person, {})
        club = self._clubs.get(person)
        for other in table:
            if other != instead_of:
                cost += met.get(other, 0)
                if club and club == self._clubs.get(other):
                    cost += CLUB_COST
        return cost
