"""Moving the markers along a board's lines, by tile, by card or by the Ring."""

from collections.abc import Callable

from tablestream.rules import Decision, Frame, Seat
from tablestream.titles.lotr.actions import ChooseLine, PutOnRing
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.events import MarkerMoved, RingPutOn, ShieldsGained, TokenGained
from tablestream.titles.lotr.frames import (
    Advance,
    CardPhase,
    LineChoice,
    Lull,
    PendingEvent,
    PendingRoll,
    PendingTile,
    TilePhase,
)
from tablestream.titles.lotr.pieces import SpaceKind, Symbol, Token
from tablestream.titles.lotr.questions import WhichLine
from tablestream.titles.lotr.rules.corruption import heal
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import draw_big_shield, win_card
from tablestream.titles.lotr.rules.table import Table

_SPACE_EFFECTS: dict[SpaceKind, Callable[[GameState, Seat], None]] = {
    SpaceKind.SHIELD: lambda game, seat: game.emit(ShieldsGained(seat, 1)),
    SpaceKind.BIG_SHIELD: draw_big_shield,
    SpaceKind.RING: lambda game, seat: game.emit(TokenGained(seat, Token.RING)),
    SpaceKind.HEART: lambda game, seat: game.emit(TokenGained(seat, Token.HEART)),
    SpaceKind.SUN: lambda game, seat: game.emit(TokenGained(seat, Token.SUN)),
    SpaceKind.DIE: lambda game, seat: game.agenda.append(PendingRoll(seat)),
    SpaceKind.HEAL: heal,
}


def advance(game: GameState, move: Advance) -> None:
    """Move a marker one space, and give the seat what it shows. Steps past the line's end are lost."""
    seat, line, table = move.seat, move.line, game.table
    left = table.spaces_left(line)
    if not left:  # The Ring, forced on in the middle of this move, has finished the line.
        return
    if left == 1 and line is BOARDS[table.location].main_line and _ring_is_owed(game):
        force_ring(game, move)
        return
    if move.steps > 1 and left > 1:
        game.agenda.append(Advance(seat, line, move.steps - 1))
    game.emit(MarkerMoved(line, table.markers[line] + 1))
    _take_space(game, seat, line)


def _take_space(game: GameState, seat: Seat, line: Symbol) -> None:
    space = BOARDS[game.table.location].lines[line][game.table.markers[line] - 1]
    if space.card is None:
        _SPACE_EFFECTS[space.kind](game, seat)
    else:
        win_card(game, seat, space.card)


def _landing(table: Table, line: Symbol, steps: int) -> int:
    return table.markers[line] + min(steps, table.spaces_left(line))


def has_choice(game: GameState, choice: LineChoice) -> bool:
    """Return whether more than the main line is unfinished."""
    return len(game.table.open_lines()) > 1


def ask_line(game: GameState, choice: LineChoice) -> Decision:
    """Return the choice of a line. A timeout takes the first on which the move doesn't lead to a roll."""
    table = game.table
    lines, spaces = table.open_lines(), BOARDS[table.location].lines
    ignored = choice.by_ring and not game.strict
    safe = [
        ignored or spaces[line][_landing(table, line, choice.steps) - 1].kind is not SpaceKind.DIE for line in lines
    ]
    question = WhichLine(choice.steps, choice.by_ring, choice.by_ring and game.strict)
    return Decision(choice.seat, question, tuple(map(ChooseLine, lines)), safe.index(max(safe)))


def choose_line(game: GameState, seat: Seat, action: ChooseLine) -> None:
    choice = game.agenda.pop()
    assert isinstance(choice, LineChoice)
    _move(game, choice, action.line)


def move_only_line(game: GameState, choice: LineChoice) -> None:
    """Move the one line that is unfinished."""
    _move(game, choice, game.table.open_lines()[0])


def _move(game: GameState, choice: LineChoice, line: Symbol) -> None:
    if choice.by_ring:
        game.emit(MarkerMoved(line, _landing(game.table, line, choice.steps)))
        if game.strict:
            _take_space(game, choice.seat, line)
    else:
        game.agenda.append(Advance(choice.seat, line, choice.steps))


def free_to_move(game: GameState, pause: Frame) -> bool:
    """Return whether the Ring or Guidance may move a line: after a first tile or card, outside any event or roll."""
    if isinstance(pause, PendingEvent):
        return not pause.chained
    if not isinstance(pause, (TilePhase, CardPhase, PendingTile, Lull)):
        return False
    # Where Phial has skipped the board's first tile, only a card can have moved a marker.
    return bool(game.table.turned_tiles) or (any(game.table.markers.values()) and not game.setup.predates(2))


def put_on_ring(game: GameState, seat: Seat, action: PutOnRing) -> None:
    """Have the Ring-bearer roll, and then move a line."""
    game.emit(RingPutOn(seat))
    game.agenda += (Lull(), PendingRoll(seat, for_ring=True))


def _ring_is_owed(game: GameState) -> bool:
    return not game.table.ring_used and game.strict


def ring_precedes_event(game: GameState) -> bool:
    """Return whether the next event is the board's last, and must wait for the Ring."""
    table = game.table
    return _ring_is_owed(game) and table.events_passed == len(BOARDS[table.location].events) - 1


def force_ring(game: GameState, *afterwards: Frame) -> None:
    """Have the bearer put on the Ring before what would end the scenario, which goes back on the agenda."""
    bearer = game.table.bearer
    assert bearer is not None
    game.emit(RingPutOn(bearer, forced=True))
    game.agenda += (*afterwards, PendingRoll(bearer, for_ring=True))
