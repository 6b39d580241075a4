"""Keeps apart the pairs who must not meet."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

Apart: TypeAlias = Mapping[int, Collection[int]]
"""By person: those whom they must not meet. Each pair is there both ways round."""

APART_COST = 10_000
"""Such a meeting outweighs all the repeats, club-mates and short tables that one swap could save."""

_REACH = 64
"""How many tables up and down a swap is looked for."""


def clashes(table: Sequence[int], apart: Apart) -> list[tuple[int, int]]:
    """Return the pairs at a table who must not meet."""
    return [(one, other) for one, other in combinations(table, 2) if other in apart.get(one, ())]


def meeting_costs(met: Mapping[int, Mapping[int, int]], apart: Apart) -> dict[int, Mapping[int, int]]:
    """Return what each pair's next meeting costs: how often they have met, or far more if they must not."""
    return {**met, **{one: {**met.get(one, {}), **dict.fromkeys(others, APART_COST)} for one, others in apart.items()}}


def part(tables: Sequence[list[int]], apart: Apart, harm: Callable[[int, int], float]) -> None:
    """Swap people between one round's tables, in place, for as long as a swap leaves fewer clashes.

    Of the swaps that undo most, it takes the one whose two people give the least `harm`.
    """

    def foes(person: int, table: Sequence[int], but: int) -> int:
        return sum(other in apart[person] for other in table if other != but) if person in apart else 0

    def mend(at: int) -> bool:
        here, swaps = tables[at], []
        for seat, person in enumerate(here):
            saved = foes(person, here, person)
            for near in range(max(0, at - _REACH), min(len(tables), at + _REACH + 1)) if saved else ():
                there = tables[near]
                for their_seat, partner in enumerate(there if near != at else ()):
                    change = foes(person, there, partner) + foes(partner, here, person)
                    if (change := change - saved - foes(partner, there, partner)) < 0:
                        swaps.append((change, harm(person, partner), seat, near, their_seat))
        if swaps:
            *_, seat, near, their_seat = min(swaps)
            here[seat], tables[near][their_seat] = tables[near][their_seat], here[seat]
        return bool(swaps)

    while apart and sum(map(mend, range(len(tables)))):
        pass
