"""Schedules in which no pair meets twice, by construction.

The main one is a transversal design. People stand in a grid with a column for each seat and a row for each table. In
round r, table b takes row b + r·j from column j, reckoned in a finite field. Two people from different columns share a
table for exactly one r. Rounds within the columns follow; where the grid is square, that makes an affine plane.
"""

from itertools import product

Schedule = list[list[list[int]]]
"""Rounds of tables of people, who are numbered from 0."""


def design(tables: int, size: int, most_rounds: int) -> Schedule:
    """Return as many rounds without a repeated pair as can be constructed, from 1 to `most_rounds`."""
    people = tables * size
    if size == 2:
        return _round_robin(people, most_rounds)
    field = _Field.of_order(tables)
    if field is None or tables < size:
        return [[list(range(table, people, tables)) for table in range(tables)]]
    rounds = []
    for slope in range(min(tables, most_rounds)):
        shifts = [field.multiply(slope, column) for column in range(size)]
        rounds.append(
            [
                [column * tables + field.add(table, shift) for column, shift in enumerate(shifts)]
                for table in range(tables)
            ]
        )
    if len(rounds) < most_rounds and tables % size == 0:
        for within in design(tables // size, size, most_rounds - len(rounds)):
            rounds.append([[column * tables + row for row in table] for column in range(size) for table in within])
    return rounds


def _round_robin(people: int, most_rounds: int) -> Schedule:
    """One person stands still while the others turn in a circle."""
    circle = people - 1
    return [
        [[turn, circle], *([(turn + step) % circle, (turn - step) % circle] for step in range(1, people // 2))]
        for turn in range(min(circle, most_rounds))
    ]


class _Field:
    """The finite field of order p^n. An element's digits in base p are the coefficients of a polynomial."""

    def __init__(self, prime: int, degree: int) -> None:
        self._prime = prime
        self._degree = degree
        self._modulus = next(monic for monic in self._monic(degree) if self._irreducible(monic))

    @classmethod
    def of_order(cls, order: int) -> "_Field | None":
        if order < 2:
            return None
        prime = next(factor for factor in range(2, order + 1) if order % factor == 0)
        degree = 1
        while prime**degree < order:
            degree += 1
        return cls(prime, degree) if prime**degree == order else None

    def add(self, left: int, right: int) -> int:
        return self._number([a + b for a, b in zip(self._digits(left), self._digits(right), strict=True)])

    def multiply(self, left: int, right: int) -> int:
        terms = [0] * (2 * self._degree)
        for (i, a), (j, b) in product(enumerate(self._digits(left)), enumerate(self._digits(right))):
            terms[i + j] += a * b
        return self._number(self._remainder(terms, self._modulus))

    def _digits(self, number: int) -> list[int]:
        return [number // self._prime**place % self._prime for place in range(self._degree)]

    def _number(self, digits: list[int]) -> int:
        number = 0
        for digit in reversed(digits):
            number = number * self._prime + digit % self._prime
        return number

    def _monic(self, degree: int) -> list[list[int]]:
        return [[*lower, 1] for lower in product(range(self._prime), repeat=degree)]

    def _irreducible(self, polynomial: list[int]) -> bool:
        divisors = (monic for degree in range(1, self._degree // 2 + 1) for monic in self._monic(degree))
        return all(any(self._remainder(polynomial, divisor)) for divisor in divisors)

    def _remainder(self, polynomial: list[int], monic: list[int]) -> list[int]:
        terms = list(polynomial)
        while len(terms) >= len(monic):
            lead = terms.pop()
            for back, coefficient in enumerate(reversed(monic[:-1]), 1):
                terms[-back] -= lead * coefficient
        return [term % self._prime for term in terms]
