"""The choices of a turn: which cards to play, whether to rest, and which line to move."""

from collections.abc import Iterable

from tablestream.rules import Action
from tablestream.rules.tactics import Ratings
from tablestream.titles.lotr.actions import ChooseLine, DrawCards, Heal, OrderTiles, PlayCard
from tablestream.titles.lotr.pieces import Symbol, Tile
from tablestream.titles.lotr.rules.turns import CARDS_FOR_A_REST
from tablestream.titles.lotr.tactics.evaluation import value
from tablestream.titles.lotr.tactics.outlook import Outlook, Phase

_HARM = {Tile.RING: 1, Tile.EYE: 2, Tile.SUNDIAL_CARDS: 3, Tile.SUNDIAL_ITEMS: 3, Tile.SUNDIAL: 4}


def rate_moves(outlook: Outlook, options: Iterable[Action], *, ends_turn: bool) -> Ratings:
    """Rate playing each card, drawing, healing and stopping."""
    ratings: Ratings = {}
    for option in options:
        after = outlook.copy()
        if isinstance(option, PlayCard):
            after.play(option.card, option.line)
        elif ends_turn:
            after.phase = Phase.TURN_OVER
        if isinstance(option, DrawCards):
            after.hand_sizes[after.me] += CARDS_FOR_A_REST
        elif isinstance(option, Heal):
            after.heal(after.me)
        ratings[option] = value(after)
    return ratings


def rate_lines(outlook: Outlook, steps: int, *, by_ring: bool) -> Ratings:
    """Rate each line that a tile or the Ring could move."""
    return {ChooseLine(line): _after_moving(outlook, line, steps, by_ring) for line in outlook.open_lines()}


def _after_moving(outlook: Outlook, line: Symbol, steps: int, by_ring: bool) -> float:
    after = outlook.copy()
    (after.slip if by_ring else after.advance)(line, steps)
    return value(after)


def mildest_first(tiles: Iterable[Tile]) -> OrderTiles:
    """Return the order for foreseen tiles that puts off the worst for longest."""
    return OrderTiles(tuple(sorted(tiles, key=lambda tile: _HARM.get(tile, 0))))
