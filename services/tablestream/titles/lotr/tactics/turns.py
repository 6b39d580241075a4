"""The choices of a turn: which cards to play, whether to rest, and which line to move."""

from collections.abc import Iterable

from tablestream.rules import Action
from tablestream.rules.tactics import Ratings
from tablestream.titles.lotr.actions import ChooseLine, DrawCards, Heal, OrderTiles, PlayCard
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.pieces import Symbol, Tile
from tablestream.titles.lotr.rules.turns import CARDS_FOR_A_REST
from tablestream.titles.lotr.tactics.evaluation import value
from tablestream.titles.lotr.tactics.outlook import Outlook, Phase

_HARM = {Tile.RING: 1, Tile.EYE: 2, Tile.SUNDIAL_CARDS: 3, Tile.SUNDIAL_ITEMS: 3, Tile.SUNDIAL: 4}


def rate_moves(outlook: Outlook, options: Iterable[Action], *, ends_turn: bool) -> Ratings:
    """Rate playing each card, drawing, healing and stopping."""
    return {option: value(after_move(outlook, option, ends_turn=ends_turn)) for option in options}


def after_move(outlook: Outlook, move: Action, *, ends_turn: bool) -> Outlook:
    """Return a new outlook, in which the seat has played a card, drawn, healed or stopped."""
    after = outlook.copy()
    if isinstance(move, PlayCard):
        after.play(move.card, move.line, move.stop_after)
    elif ends_turn:
        after.phase = Phase.TURN_OVER
    if isinstance(move, DrawCards):
        after.hand_sizes[after.me] += CARDS_FOR_A_REST
    elif isinstance(move, Heal):
        after.heal(after.me)
    return after


def rate_lines(outlook: Outlook, steps: int, *, by_ring: bool) -> Ratings:
    """Rate each line that a tile or the Ring could move."""
    # A Ring that is forced on in the middle of a move finds the main line finished in the outlook.
    lines = outlook.open_lines() or [BOARDS[outlook.scenario].main_line]
    return {ChooseLine(line): value(after_line(outlook, line, steps, by_ring=by_ring)) for line in lines}


def after_line(outlook: Outlook, line: Symbol, steps: int, *, by_ring: bool) -> Outlook:
    """Return a new outlook, in which a tile or the Ring has moved a line."""
    after = outlook.copy()
    (after.slip if by_ring else after.advance)(line, steps)
    return after


def mildest_first(tiles: Iterable[Tile]) -> OrderTiles:
    """Return the order for foreseen tiles that puts off the worst for longest."""
    return OrderTiles(tuple(sorted(tiles, key=lambda tile: _HARM.get(tile, 0))))
