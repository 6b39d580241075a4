"""Improves a schedule by swapping people within rounds, until nobody meets again or the effort is spent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from tablestream.tournaments.seating.apart import Apart, meeting_costs
from tablestream.tournaments.seating.history import History, Seating

CLUB_COST = 6
"""A meeting of club-mates who are to be kept apart weighs as much as this many first repeats."""

_CANDIDATES = 48
_TABU_STEPS = 6
_UPHILL = 0.04


class Search:
    """A tabu search. The cost of a pair's nth meeting is n - 1, so repeats are spread over pairs as well as rare.

    No swap makes short tables less evenly spread than they were, and byes stay as they are.
    """

    def __init__(
        self, rounds: Sequence[Seating], past: History, clubs: Mapping[int, str], apart: Apart, rng: Random
    ) -> None:
        self._rounds = rounds
        self._clubs = clubs
        self._rng = rng
        self._people = [[person for table in seating.tables for person in table] for seating in rounds]
        self._table_of = [{person: table for table in seating.tables for person in table} for seating in rounds]
        costs = meeting_costs(past.met, apart)
        self._met = {person: dict(costs.get(person, {})) for people in self._people for person in people}
        self._short = Counter(past.short)
        self._largest = max(map(len, rounds[0].tables))
        self._tabu: dict[tuple[int, int], int] = {}
        self.cost = 0
        for seating in rounds:
            for table in seating.tables:
                for seat, person in enumerate(table):
                    self._short[person] += len(table) < self._largest
                    self.cost += self._cost_with(person, table[:seat], person)
                    self._count(person, table[:seat], 1)

    def run(self, steps: int, patience: int) -> tuple[int, list[Seating]]:
        """Return the best cost and schedule. It stops after `steps`, or after `patience` steps with no new best."""
        lowest, best, improved = self.cost, None, 0
        troubled: list[tuple[int, int]] = []
        for step in range(steps):
            if self.cost == 0 or step - improved > patience:
                break
            troubled = troubled or self._troubled()
            number, person = troubled.pop()
            change, other = self._best_swap(number, person, step, lowest)
            if other is None or (change > 0 and self._rng.random() > _UPHILL**change):
                continue
            if change > 0 and best is None:
                best = self._copy()
            self._swap(number, person, other)
            self.cost += change
            self._tabu[number, person] = self._tabu[number, other] = step + self._rng.randint(1, _TABU_STEPS)
            if self.cost < lowest:
                lowest, best, improved = self.cost, None, step
        return lowest, best or self._copy()

    def _troubled(self) -> list[tuple[int, int]]:
        found = [
            (number, person)
            for number, tables in enumerate(self._table_of)
            for person, table in tables.items()
            if self._cost_with(person, table, person) >= len(table)
        ]
        self._rng.shuffle(found)
        return found

    def _best_swap(self, number: int, person: int, step: int, lowest: int) -> tuple[int, int | None]:
        table_of, people = self._table_of[number], self._people[number]
        here = table_of[person]
        saved = self._cost_with(person, here, person) - len(here) + 1
        best: tuple[int, int | None] = (0, None)
        if saved == 0:
            return best
        for other in self._rng.sample(people, min(len(people), _CANDIDATES)):
            there = table_of[other]
            if there is here or (len(there) - len(here)) * (self._short[person] - self._short[other]) < (
                len(there) != len(here)
            ):
                continue
            change = self._cost_with(person, there, other) + self._cost_with(other, here, person) - saved
            change -= self._cost_with(other, there, other) - len(there) + 1
            if (best[1] is None or change < best[0]) and (
                self._tabu.get((number, other), -1) < step or self.cost + change < lowest
            ):
                best = change, other
        return best

    def _cost_with(self, person: int, table: Sequence[int], but: int) -> int:
        """Return the cost of one more meeting of `person` with each at `table` except `but`."""
        met, club, cost = self._met[person], self._clubs.get(person), 0
        for other in table:
            if other != but:
                cost += met.get(other, 0)
                if club and club == self._clubs.get(other):
                    cost += CLUB_COST
        return cost

    def _count(self, person: int, others: Sequence[int], change: int) -> None:
        met = self._met[person]
        for other in others:
            met[other] = self._met[other][person] = met.get(other, 0) + change

    def _swap(self, number: int, person: int, other: int) -> None:
        table_of = self._table_of[number]
        for table, leaving, coming in ((table_of[person], person, other), (table_of[other], other, person)):
            table.remove(leaving)
            self._count(leaving, table, -1)
            self._count(coming, table, 1)
            table.append(coming)
            table_of[coming] = table
            if len(table) < self._largest:
                self._short[leaving] -= 1
                self._short[coming] += 1

    def _copy(self) -> list[Seating]:
        return [Seating([list(table) for table in seating.tables], seating.byes) for seating in self._rounds]
