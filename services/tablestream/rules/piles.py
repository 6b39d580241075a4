"""Adding to and taking from piles, which are tuples so that copies of a game can share them."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
Ordered = TypeVar("Ordered", bound=int)


def plus(pile: tuple[Ordered, ...], items: Iterable[Ordered]) -> tuple[Ordered, ...]:
    """Return the pile with the items, sorted."""
    return tuple(sorted((*pile, *items)))


def without(pile: tuple[T, ...], item: T) -> tuple[T, ...]:
    """Return the pile less one of `item`, which must be in it."""
    index = pile.index(item)
    return pile[:index] + pile[index + 1 :]


def minus(pile: tuple[T, ...], items: Iterable[T]) -> tuple[T, ...]:
    """Return the pile less the items, which must all be in it."""
    rest = list(pile)
    for item in items:
        rest.remove(item)
    return tuple(rest)
