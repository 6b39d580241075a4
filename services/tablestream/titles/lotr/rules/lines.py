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
    seat, line = move.seat, move.line
    spaces = BOARDS[game.table.location].lines[line]
    reached = game.table.markers[line] + 1
    if move.steps > 1 and reached < len(spaces):
        game.agenda.append(Advance(seat, line, move.steps - 1))
    game.emit(MarkerMoved(line, reached))
    space = spaces[reached - 1]
    if space.card is None:
        _SPACE_EFFECTS[space.kind](game, seat)
    else:
        win_card(game, seat, space.card)


def has_choice(game: GameState, choice: LineChoice) -> bool:
    """Return whether more than the main line is unfinished."""
    return len(game.table.open_lines()) > 1


def ask_line(game: GameState, choice: LineChoice) -> Decision:
    """Return the choice of a line. A timeout takes the first on which a tile doesn't lead to a roll."""
    table = game.table
    lines, spaces = table.open_lines(), BOARDS[table.location].lines
    safe = [choice.by_ring or spaces[line][table.markers[line]].kind is not SpaceKind.DIE for line in lines]
    question = WhichLine(choice.steps, choice.by_ring)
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
        game.emit(MarkerMoved(line, game.table.markers[line] + min(choice.steps, game.table.spaces_left(line))))
    else:
        game.agenda.append(Advance(choice.seat, line, choice.steps))


def free_to_move(table: Table, pause: Frame) -> bool:
    """Return whether the Ring or Guidance may move a line: after the first tile, outside any event or roll."""
    if isinstance(pause, PendingEvent):
        return not pause.chained
    return isinstance(pause, (TilePhase, CardPhase, PendingTile, Lull)) and bool(table.turned_tiles)


def put_on_ring(game: GameState, seat: Seat, action: PutOnRing) -> None:
    """Have the Ring-bearer roll, and then move a line."""
    game.emit(RingPutOn(seat))
    game.agenda += (Lull(), PendingRoll(seat, for_ring=True))
