"""Where caballeros from court do most good."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from tablestream.rules import Seat
from tablestream.titles.elgrande.board import CASTILLO, NEIGHBOURS, REGIONS, Area
from tablestream.titles.elgrande.tactics.evaluation import AreaModel, changed, worth
from tablestream.titles.elgrande.tactics.odds import Counts
from tablestream.titles.elgrande.tactics.outlook import AreaModels, Board, Outlook

AROUND = {king: (*NEIGHBOURS[king], CASTILLO) for king in REGIONS}
"""Where a placement may go, by where the King stands."""


class Placement(NamedTuple):
    """A plan for a placement, and how it leaves the board and the court."""

    gain: float
    first: Area | None
    board: Board
    court: int


def plan(
    outlook: Outlook,
    areas: Sequence[Area],
    limit: int,
    models: AreaModels,
    board: Board,
    court: int,
    extra: bool = False,
) -> Placement:
    """Place group after group, each the best for its size, until the rest are worth more in court and may stay there.

    An `extra` placement is a special action's, which is never compulsory.
    """
    seat, reserve = outlook.seat, outlook.courts(outlook.seat)
    left, total, first = min(limit, court), 0.0, None
    while left:
        best, size, target = -inf, 0, CASTILLO
        for area in areas:
            each, count = _groups(models[area], board[area], seat)[left]
            if each > best:
                best, size, target = each, count, area
        net = best * size - reserve[court] + reserve[court - size]
        if net < 0 and (extra or not outlook.must_place):
            break
        total, first, left, court = total + net, first or target, left - size, court - size
        board = {**board, target: changed(board[target], seat, size)}
    return Placement(total, first, board, court)


@lru_cache(maxsize=1 << 13)
def _groups(area: AreaModel, counts: Counts, seat: Seat) -> list[tuple[float, int]]:
    """Return, for each limit up to 5, the best gain a caballero and the size of the group that makes it."""
    before, after = worth(area, counts), list(counts)
    best = [(-inf, 0)]
    for size in range(1, 6):
        after[seat] += 1
        each = (worth(area, tuple(after)) - before) / size
        best.append((each, size) if each > best[-1][0] else best[-1])
    return best
