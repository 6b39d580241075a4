"""Decides who sits with whom. It reads nothing and knows no clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

_MAX_NEIGHBOURS = 32
"""How many tickets one ticket considers for a table size. With this bound, a pass costs little more than its sort."""


@dataclass(frozen=True, slots=True, eq=False)
class Waiter:
    """A ticket, as far as pairing cares."""

    id: str
    rating: float
    since: float
    """When it began to wait, in seconds."""
    seat_counts: tuple[int, ...]
    players: int = 1
    allow_bots: bool = False


@dataclass(frozen=True, slots=True)
class Policy:
    """How patience is traded for even tables."""

    window: float
    growth: float
    bot_wait: float

    def widest_spread(self, waited: float) -> float:
        """Return how far apart the ratings at a table may be, for a ticket that has waited so long."""
        return self.window + self.growth * max(waited, 0)


@dataclass(frozen=True, slots=True)
class Group:
    """A table to be. AIs take the seats that its members don't."""

    members: tuple[Waiter, ...]
    seat_count: int

    @property
    def players(self) -> int:
        """How many seats its members take."""
        return sum(member.players for member in self.members)


class _Line:
    """The unseated tickets that accept one table size, linked in order of rating."""

    def __init__(self, by_rating: Sequence[Waiter]) -> None:
        self._below: dict[Waiter, Waiter | None] = dict(zip(by_rating, [None, *by_rating], strict=False))
        self._above: dict[Waiter, Waiter | None] = dict(zip(by_rating, [*by_rating[1:], None], strict=True))

    def remove(self, waiter: Waiter) -> None:
        below, above = self._below.pop(waiter), self._above.pop(waiter)
        if below is not None:
            self._above[below] = above
        if above is not None:
            self._below[above] = below

    def nearest(self, anchor: Waiter, within: float) -> Iterator[Waiter]:
        below, above = self._below[anchor], self._above[anchor]
        while True:
            if below is not None and (above is None or anchor.rating - below.rating <= above.rating - anchor.rating):
                neighbour, below = below, self._below[below]
            elif above is not None:
                neighbour, above = above, self._above[above]
            else:
                return
            if abs(neighbour.rating - anchor.rating) > within:
                return
            yield neighbour


def pair(waiters: Iterable[Waiter], now: float, policy: Policy) -> list[Group]:
    """Form tables from tickets that want the same kind of match.

    The longest waiting chooses first: the largest table that it can fill with its nearest neighbours, within its own
    window. Failing that, and after the wait for it, it takes those who also allow AI seats, and AIs take the rest.
    """
    by_wait = sorted(waiters, key=lambda waiter: (waiter.since, waiter.id))
    by_rating = sorted(by_wait, key=lambda waiter: waiter.rating)
    sizes = {size for waiter in by_wait for size in waiter.seat_counts}
    lines = {size: _Line([waiter for waiter in by_rating if size in waiter.seat_counts]) for size in sizes}
    groups: list[Group] = []
    seated: set[Waiter] = set()
    for anchor in by_wait:
        if anchor not in seated and (group := _table_for(anchor, lines, now - anchor.since, policy)):
            groups.append(group)
            seated.update(group.members)
            for member in group.members:
                for size in member.seat_counts:
                    lines[size].remove(member)
    return groups


def _table_for(anchor: Waiter, lines: dict[int, _Line], waited: float, policy: Policy) -> Group | None:
    spread = policy.widest_spread(waited)

    def neighbours(size: int) -> Iterator[Waiter]:
        return islice(lines[size].nearest(anchor, spread), _MAX_NEIGHBOURS)

    for size in sorted(anchor.seat_counts, reverse=True):
        group = _fullest(anchor, neighbours(size), size, spread)
        if group.players == size:
            return group
    if not (anchor.allow_bots and waited >= policy.bot_wait):
        return None
    partial = [
        _fullest(anchor, (each for each in neighbours(size) if each.allow_bots), size, spread)
        for size in anchor.seat_counts
    ]
    return max(partial, key=lambda group: (group.players, -group.seat_count))


def _fullest(anchor: Waiter, neighbours: Iterable[Waiter], size: int, spread: float) -> Group:
    """Parties can't be split, so keep the first way found to take each number of seats."""
    ways: dict[int, tuple[tuple[Waiter, ...], float, float]] = {
        anchor.players: ((anchor,), anchor.rating, anchor.rating)
    }
    for neighbour in neighbours:
        if size in ways:
            break
        for taken, (members, lowest, highest) in list(ways.items()):
            total = taken + neighbour.players
            if total <= size and total not in ways:
                low, high = min(lowest, neighbour.rating), max(highest, neighbour.rating)
                if high - low <= spread:
                    ways[total] = (*members, neighbour), low, high
    return Group(ways[max(ways)][0], size)
