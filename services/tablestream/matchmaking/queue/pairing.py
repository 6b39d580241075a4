"""Decides who sits with whom. It does no I/O, and is given the time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from operator import attrgetter

_END = -1
_MAX_NEIGHBOURS = 32
"""How many tickets one ticket considers for a table size. With this bound, a pass costs little more than its sort."""
_MAX_WAYS = 32
"""How many partial tables one ticket keeps in mind, of the very many that blocks can make."""


@dataclass(frozen=True, slots=True, eq=False)
class Waiter:
    """The fields of a waiting ticket that pairing needs."""

    id: str
    rating: float
    since: float
    """When it began to wait, in seconds."""
    seat_counts: tuple[int, ...]
    players: int = 1
    allow_bots: bool = False
    avoids: frozenset[str] = frozenset()
    """The tickets that it must not share a table with. Each of those avoids it too."""


@dataclass(frozen=True, slots=True)
class Policy:
    """How the allowed spread of ratings widens as a ticket waits, and when AI seats may fill its table."""

    window: float
    growth: float
    bot_wait: float

    def widest_spread(self, waited: float) -> float:
        """Return how far apart the ratings at a table may be, for a ticket that has waited so long."""
        return self.window + self.growth * max(waited, 0)


@dataclass(frozen=True, slots=True)
class Group:
    """The tickets that will share a table. AIs take the seats that its members don't."""

    members: tuple[Waiter, ...]
    seat_count: int

    @property
    def players(self) -> int:
        """How many seats its members take."""
        return sum(member.players for member in self.members)


class _Line:
    """The unseated tickets that accept one table size, linked in order of rating. A ticket is its rank by rating."""

    def __init__(self, ranks: Sequence[int], ratings: Sequence[float]) -> None:
        self._ratings = ratings
        # The spare last place takes the writes to `_END`.
        self._below, self._above = [_END] * (len(ratings) + 1), [_END] * (len(ratings) + 1)
        for lower, higher in pairwise(ranks):
            self._above[lower], self._below[higher] = higher, lower

    def remove(self, rank: int) -> None:
        below, above = self._below[rank], self._above[rank]
        self._above[below], self._below[above] = above, below

    def nearest(self, rank: int, within: float) -> Iterator[int]:
        ratings, below, above = self._ratings, self._below[rank], self._above[rank]
        for _ in range(_MAX_NEIGHBOURS):
            down = inf if below == _END else ratings[rank] - ratings[below]
            up = inf if above == _END else ratings[above] - ratings[rank]
            if down > within and up > within:
                return
            if down <= up:
                yield below
                below = self._below[below]
            else:
                yield above
                above = self._above[above]


class _Pool:
    """The tickets of one pass."""

    def __init__(self, by_rating: Sequence[Waiter]) -> None:
        self._waiters = by_rating
        self._ratings = [waiter.rating for waiter in by_rating]
        ranks: defaultdict[int, list[int]] = defaultdict(list)
        for rank, waiter in enumerate(by_rating):
            for size in waiter.seat_counts:
                ranks[size].append(rank)
        self._lines = {size: _Line(accepting, self._ratings) for size, accepting in ranks.items()}
        self._seated = [False] * len(by_rating)

    def seat(self, anchor: int, now: float, policy: Policy) -> Group | None:
        """Take out the best table for one ticket, if it is still unseated and there is one."""
        if self._seated[anchor]:
            return None
        waiter = self._waiters[anchor]
        spread = policy.widest_spread(now - waiter.since)
        for size in sorted(waiter.seat_counts, reverse=True):
            players, ranks = self._fullest(anchor, size, spread, with_bots=False)
            if players == size:
                return self._take(ranks, size)
        if not (waiter.allow_bots and now - waiter.since >= policy.bot_wait):
            return None
        partial = {size: self._fullest(anchor, size, spread, with_bots=True) for size in waiter.seat_counts}
        size = max(partial, key=lambda size: (partial[size][0], -size))
        return self._take(partial[size][1], size)

    def _fullest(self, anchor: int, size: int, spread: float, *, with_bots: bool) -> tuple[int, tuple[int, ...]]:
        """Find the neighbours that fill most seats.

        Parties can't be split, so keep the first way to each seat count; and with blocks, the first way to each set of
        tickets that it rules out, so that one who is much blocked doesn't keep the others from a table.
        """
        waiter = self._waiters[anchor]
        ways: dict[tuple[int, frozenset[str]], tuple[int, ...]] = {(waiter.players, waiter.avoids): (anchor,)}
        best = waiter.players, ways[waiter.players, waiter.avoids]
        for rank in self._lines[size].nearest(anchor, spread):
            if best[0] == size:
                break
            neighbour = self._waiters[rank]
            if with_bots and not neighbour.allow_bots:
                continue
            for (taken, avoids), others in list(ways.items()):
                total, ranks = taken + neighbour.players, (*others, rank)
                if total > size or neighbour.id in avoids:
                    continue
                if self._ratings[max(ranks)] - self._ratings[min(ranks)] <= spread:
                    if len(ways) < _MAX_WAYS or not neighbour.avoids:
                        ways.setdefault((total, avoids | neighbour.avoids if neighbour.avoids else avoids), ranks)
                    if total > best[0]:
                        best = total, ranks
        return best

    def _take(self, ranks: Sequence[int], size: int) -> Group:
        for rank in ranks:
            self._seated[rank] = True
            for accepted in self._waiters[rank].seat_counts:
                self._lines[accepted].remove(rank)
        return Group(tuple([self._waiters[rank] for rank in ranks]), size)


def pair(waiters: Iterable[Waiter], now: float, policy: Policy) -> list[Group]:
    """Form tables from tickets that want the same kind of match.

    The longest waiting chooses first: the largest table that it can fill with its nearest neighbours, within its own
    window. Failing that, and after the wait for it, it takes those who also allow AI seats, and AIs take the rest.
    """
    # Sorts are stable, so each breaks the ties of the next; and one plain key sorts much faster than a tuple.
    by_rating = list(waiters)
    for key in ("id", "since", "rating"):
        by_rating.sort(key=attrgetter(key))
    pool, since = _Pool(by_rating), [waiter.since for waiter in by_rating]
    by_wait = sorted(range(len(since)), key=since.__getitem__)
    return [group for rank in by_wait if (group := pool.seat(rank, now, policy))]
