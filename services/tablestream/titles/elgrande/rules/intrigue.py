"""Stack 1: the actor moves or places caballeros, one a step."""

from functools import cache
from typing import NamedTuple

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import (
    DeclineSpecialAction,
    EndSpecialAction,
    MoveCaballero,
    PickCaballero,
    PlaceCaballero,
    Step,
)
from tablestream.titles.elgrande.board import CABALLEROS, CASTILLO, OPEN_REGIONS, Area
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import (
    CaballeroPlaced,
    CaballerosMoved,
    SpecialActionBegan,
    SpecialActionDeclined,
)
from tablestream.titles.elgrande.frames import Caballero, Intriguing
from tablestream.titles.elgrande.questions import WhereToMove, WhichCaballero
from tablestream.titles.elgrande.rules import veto
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table


class Limits(NamedTuple):
    """How many caballeros a card moves in all, of the actor's and of opponents'; or else places."""

    moves: int = 0
    own: int = 0
    others: int = 0
    one_region: bool = False
    places: int = 0


LIMITS = {
    Card.MOVE_ANY_THREE: Limits(moves=3, own=3, others=3),
    Card.MOVE_ANY_FOUR: Limits(moves=4, own=4, others=4),
    Card.MOVE_OWN_FOUR: Limits(moves=4, own=4),
    Card.MOVE_OPPONENTS_THREE: Limits(moves=3, others=3),
    Card.MOVE_TWO_AND_TWO: Limits(moves=4, own=2, others=2),
    Card.MOVE_FIVE_FROM_REGION: Limits(moves=5, own=5, others=5, one_region=True),
    Card.MOVE_OWN_FROM_REGION: Limits(moves=CABALLEROS, own=CABALLEROS, one_region=True),
    Card.PLACE_TWO: Limits(places=2),
    Card.MOVE_OWN_OR_PLACE_TWO: Limits(moves=CABALLEROS, own=CABALLEROS, one_region=True, places=2),
}

_PICK = {area: [PickCaballero(Seat(seat), area) for seat in range(5)] for area in Area}
_PLACEMENTS = {king: tuple(map(PlaceCaballero, (*regions, CASTILLO))) for king, regions in OPEN_REGIONS.items()}


def possible(table: Table, frame: Intriguing) -> bool:
    """Return whether the card can move or place a caballero."""
    return bool(_placements(table, frame) or _picks(table, frame))


def ask(game: GameState, frame: Intriguing) -> tuple[Decision, ...]:
    table = game.table
    done = len(frame.moved) + frame.placed
    stop = EndSpecialAction() if done else DeclineSpecialAction()
    if frame.picked is not None:
        owner, source = frame.picked.owner, frame.picked.area
    else:
        picks, placements = _picks(table, frame), _placements(table, frame)
        if placements or len(picks) != 1:
            options = (*picks, *placements, stop)
            return (Decision(frame.seat, WhichCaballero(frame.card, done), options, len(options) - 1),)
        owner, source = picks[0].owner, picks[0].region
    moves = _moves(table.king, owner, source)
    return (Decision(frame.seat, WhereToMove(frame.card, done, owner, source), (*moves, stop), len(moves)),)


def answer(game: GameState, frame: Intriguing, seat: Seat, action: Action) -> None:
    card, limits = frame.card, LIMITS[frame.card]
    if type(action) is PickCaballero:
        picked = Caballero(action.owner, action.region)
        game.agenda.append(Intriguing(seat, card, frame.moved, frame.placed, frame.source, picked))
    elif type(action) is MoveCaballero:
        moved = (*frame.moved, Caballero(action.owner, action.destination))
        rest = Intriguing(seat, card, moved, 0, action.source if limits.one_region else None)
        _declare(game, rest, action, len(moved) < limits.moves)
    elif type(action) is PlaceCaballero:
        _declare(game, Intriguing(seat, card, (), frame.placed + 1), action, frame.placed + 1 < limits.places)
    elif type(action) is DeclineSpecialAction:
        game.emit(SpecialActionDeclined(seat, card))


def carry_out(game: GameState, step: Step) -> None:
    action = step.action
    if type(action) is MoveCaballero:
        game.emit(CaballerosMoved(action.owner, action.source, action.destination, 1))
    else:
        assert isinstance(action, PlaceCaballero)
        game.emit(CaballeroPlaced(step.seat, action.area))


def _declare(game: GameState, rest: Intriguing, action: Action, more: bool) -> None:
    if len(rest.moved) + rest.placed == 1:
        game.emit(SpecialActionBegan(rest.seat, rest.card))
    if more:
        game.agenda.append(rest)
    veto.declare(game, Step(rest.seat, rest.card, action, None, more))


def _picks(table: Table, frame: Intriguing) -> list[PickCaballero]:
    if frame.placed:
        return []
    seat, limits, caballeros = frame.seat, LIMITS[frame.card], table.caballeros
    own = [arrival.owner for arrival in frame.moved].count(seat)
    owners: tuple[Seat, ...] = (seat,) if own < limits.own else ()
    if len(frame.moved) - own < limits.others:
        owners += table.opponents(seat)
    if frame.moved:
        caballeros = caballeros.copy()
        for arrival in frame.moved:
            unmoved = list(caballeros[arrival.area])
            unmoved[arrival.owner] -= 1
            caballeros[arrival.area] = tuple(unmoved)
    regions = OPEN_REGIONS[table.king] if frame.source is None else (frame.source,)
    return [_PICK[region][owner] for region in regions for owner in owners if caballeros[region][owner]]


def _placements(table: Table, frame: Intriguing) -> tuple[PlaceCaballero, ...]:
    if frame.placed < LIMITS[frame.card].places and not frame.moved and table.courts[frame.seat]:
        return _PLACEMENTS[table.king]
    return ()


@cache
def _moves(king: Area, owner: Seat, source: Area) -> tuple[MoveCaballero, ...]:
    return tuple(MoveCaballero(owner, source, area) for area in (*OPEN_REGIONS[king], CASTILLO) if area != source)
