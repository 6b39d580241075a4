"""Keeps apart the pairs who must not meet."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations
from math import inf
from typing import NamedTuple, TypeAlias

Apart: TypeAlias = Mapping[int, Collection[int]]
"""By person: those whom they must not meet. Each pair is there both ways round."""

APART_COST = 10_000
"""Such a meeting outweighs all the repeats, club-mates and short tables that one swap could save."""

_REACH = 64
"""How many tables up and down a swap is looked for."""
_DETOURS = 30


class _Swap(NamedTuple):
    """Two people who could change tables. The better swap sorts first."""

    change: int
    harm: float
    person: int
    partner: int
    here: int
    there: int


def clashes(table: Sequence[int], apart: Apart) -> list[tuple[int, int]]:
    """Return the pairs at a table who must not meet."""
    return [(one, other) for one, other in combinations(table, 2) if other in apart.get(one, ())]


def meeting_costs(met: Mapping[int, Mapping[int, int]], apart: Apart) -> dict[int, Mapping[int, int]]:
    """Return what each pair's next meeting costs: how often they have met, or far more if they must not."""
    return {**met, **{one: {**met.get(one, {}), **dict.fromkeys(others, APART_COST)} for one, others in apart.items()}}


def part(tables: Sequence[list[int]], apart: Apart, harm: Callable[[int, int], float]) -> None:
    """Swap people between one round's tables, in place, so that as few pairs as possible meet who must not.

    Of the swaps that undo most, it takes the one whose two people give the least `harm`. Where no single swap helps,
    it tries some that only move a clash elsewhere, and takes them back if they lead to nothing.
    """
    if not apart:
        return
    fewest, best, tried = inf, tables, set[tuple[int, int]]()

    def make(swap: _Swap) -> None:
        here, there = tables[swap.here], tables[swap.there]
        here[here.index(swap.person)], there[there.index(swap.partner)] = swap.partner, swap.person
        tried.update([(swap.person, swap.partner), (swap.partner, swap.person)])

    def mend(at: int) -> bool:
        swap = min(_swaps(tables, at, apart, harm), default=None)
        if swap is None or swap.change >= 0:
            return False
        make(swap)
        return True

    for _ in range(_DETOURS):
        while sum(map(mend, range(len(tables)))):
            pass
        if not (left := [at for at, table in enumerate(tables) for _ in clashes(table, apart)]):
            return
        if len(left) < fewest:
            fewest, best = len(left), [list(table) for table in tables]
        level = (swap for at in set(left) for swap in _swaps(tables, at, apart, harm) if not swap.change)
        if (detour := min((swap for swap in level if (swap.person, swap.partner) not in tried), default=None)) is None:
            break
        make(detour)
    for table, kept in zip(tables, best, strict=True):
        table[:] = kept


def _swaps(tables: Sequence[list[int]], at: int, apart: Apart, harm: Callable[[int, int], float]) -> Iterator[_Swap]:
    """Yield the swaps that take somebody away from a clash at one table, and leave no more clashes in all."""

    def foes(person: int, table: Sequence[int], but: int) -> int:
        return sum(other in apart[person] for other in table if other != but) if person in apart else 0

    for person in tables[at]:
        saved = foes(person, tables[at], person)
        for near in range(max(0, at - _REACH), min(len(tables), at + _REACH + 1)) if saved else ():
            for partner in tables[near] if near != at else ():
                change = foes(person, tables[near], partner) + foes(partner, tables[at], person)
                if (change := change - saved - foes(partner, tables[near], partner)) <= 0:
                    yield _Swap(change, harm(person, partner), person, partner, at, near)
