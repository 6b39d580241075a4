"""Stack 1: which caballeros to move, and where."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tablestream.rules import Decision, Seat
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande.actions import MoveCaballero, PickCaballero, PlaceCaballero
from tablestream.titles.elgrande.board import CASTILLO, OPEN_REGIONS, Area
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.frames import Intriguing
from tablestream.titles.elgrande.questions import WhereToMove
from tablestream.titles.elgrande.rules.intrigue import LIMITS
from tablestream.titles.elgrande.tactics.evaluation import changed, gain
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.placing import Placement, plan

_WORTH_A_MOVE = 0.05
_LONGEST_PLAN = 5


class _Move(NamedTuple):
    each: float
    """The gain for each caballero."""
    size: int
    owner: Seat
    source: Area
    destination: Area


class _Intrigue:
    """Simulates the rest of a stack 1 action."""

    def __init__(self, outlook: Outlook, frame: Intriguing) -> None:
        self.outlook, self.limits, self.source = outlook, LIMITS[frame.card], frame.source
        self.board = outlook.board.copy()
        self.moved = [(arrival.owner, arrival.area) for arrival in frame.moved]
        self.own = sum(arrival.owner == frame.seat for arrival in frame.moved)
        self.regions = OPEN_REGIONS[outlook.table.king]
        self.areas = (*self.regions, CASTILLO)

    def allowance(self, owner: Seat) -> int:
        """Return how many more of a player's may move."""
        limits, done = self.limits, len(self.moved)
        left = limits.own - self.own if owner == self.outlook.seat else limits.others - (done - self.own)
        return min(left, limits.moves - done)

    def sizes(self) -> tuple[int, ...]:
        """Just before a scoring, one caballero often changes nothing where two or three would."""
        return (1, 2, 3) if self.outlook.valuation.uncertainty < 2 else (1,)

    def moves(self) -> Iterator[tuple[float, int, Seat, Area, Area]]:
        """Yield the best move for each group that may move, with the fields of `_Move`."""
        board, models, moved = self.board, self.outlook.models, self.moved
        sources = self.regions if self.source is None else (self.source,)
        for owner in self.outlook.table.seats:
            for size in self.sizes()[: self.allowance(owner)]:
                arrivals = [(_gain(models[area], board[area], owner, size), area) for area in self.areas]
                arrivals.sort()
                for source in sources:
                    counts = board[source]
                    if counts[owner] >= size and counts[owner] - moved.count((owner, source)) >= size:
                        arriving, destination = arrivals[-2] if arrivals[-1][1] is source else arrivals[-1]
                        leaving = _gain(models[source], counts, owner, -size)
                        yield (arriving + leaving) / size, size, owner, source, destination

    def play_out(self) -> float:
        """Make the best move while there is a good one, and return the gain."""
        total, board = 0.0, self.board
        while len(self.moved) < _LONGEST_PLAN and (best := max(self.moves(), default=None)):
            move = _Move(*best)
            if move.each < _WORTH_A_MOVE:
                break
            total += move.each * move.size
            board[move.source] = changed(board[move.source], move.owner, -move.size)
            board[move.destination] = changed(board[move.destination], move.owner, move.size)
            self.moved += [(move.owner, move.destination)] * move.size
            self.own += move.size * (move.owner == self.outlook.seat)
            self.source = move.source if self.limits.one_region else None
        return total


_gain = lru_cache(maxsize=1 << 15)(gain)


def _extra_placement(outlook: Outlook, limit: int) -> Placement:
    areas = (*OPEN_REGIONS[outlook.table.king], CASTILLO)
    return plan(outlook, areas, limit, outlook.models, outlook.board, outlook.court, extra=True)


def expected_gain(outlook: Outlook, card: Card) -> float:
    """Return what a stack 1 action would gain."""
    moving = _Intrigue(outlook, Intriguing(outlook.seat, card)).play_out()
    return max(moving, _extra_placement(outlook, LIMITS[card].places).gain)


def rate(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate the next step of a stack 1 action."""
    frame, question = outlook.game.agenda[-1], decision.question
    assert isinstance(frame, Intriguing)
    intrigue = _Intrigue(outlook, frame)
    ratings = {decision.options[-1]: _WORTH_A_MOVE}
    if isinstance(question, WhereToMove):
        owner, source = question.owner, question.source
        free = outlook.board[source][owner] - intrigue.moved.count((owner, source))
        sizes = intrigue.sizes()[: min(free, intrigue.allowance(owner))]
        for option in decision.options:
            if isinstance(option, MoveCaballero):
                ratings[option] = max(
                    (outlook.gain(source, owner, -size) + outlook.gain(option.destination, owner, size)) / size
                    for size in sizes
                )
        return ratings
    if not frame.placed:
        for each, _, owner, source, _ in sorted(intrigue.moves()):
            ratings[PickCaballero(owner, source)] = each
    if intrigue.limits.places and not frame.moved:
        placement = _extra_placement(outlook, intrigue.limits.places - frame.placed)
        if placement.first:
            better = frame.placed or placement.gain >= intrigue.play_out()
            ratings[PlaceCaballero(placement.first)] = max(ratings.values()) + (1 if better else -_WORTH_A_MOVE)
    return ratings
