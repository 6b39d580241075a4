"""Stacks 4 and 5: moving the King, a Grande or a scoreboard, and getting caballeros or a power card back."""

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import (
    EvictOpponents,
    MoveGrande,
    MoveKing,
    MoveScoreboard,
    Step,
    TakeBackPowerCard,
)
from tablestream.titles.elgrande.board import NEIGHBOURS, OPEN_REGIONS, Scoreboard
from tablestream.titles.elgrande.events import GrandeMoved, KingMoved, PowerCardTakenBack, ScoreboardMoved
from tablestream.titles.elgrande.frames import TakingBackPowerCard, TakingCaballeros
from tablestream.titles.elgrande.questions import WhichToTakeBack
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table

_KING_MOVES = {king: tuple(map(MoveKing, regions)) for king, regions in OPEN_REGIONS.items()}
_SCOREBOARDS = tuple(Scoreboard)


def king_moves(table: Table, seat: Seat) -> tuple[Action, ...]:
    return _KING_MOVES[table.king]


def king_steps(table: Table, seat: Seat) -> tuple[Action, ...]:
    return tuple(map(MoveKing, NEIGHBOURS[table.king]))


def move_king(game: GameState, step: Step) -> None:
    assert isinstance(step.action, MoveKing)
    game.emit(KingMoved(step.action.region))


def grande_moves(table: Table, seat: Seat) -> tuple[Action, ...]:
    home = table.grandes[seat]
    if home == table.king:
        return ()
    return tuple([MoveGrande(region) for region in OPEN_REGIONS[table.king] if region != home])


def move_grande(game: GameState, step: Step) -> None:
    assert isinstance(step.action, MoveGrande)
    game.emit(GrandeMoved(step.seat, step.action.region))


def scoreboard_moves(table: Table, seat: Seat) -> tuple[Action, ...]:
    stuck = table.scoreboards.get(table.king)
    free = [region for region in OPEN_REGIONS[table.king] if region not in table.scoreboards]
    return tuple([MoveScoreboard(board, region) for board in _SCOREBOARDS if board != stuck for region in free])


def move_scoreboard(game: GameState, step: Step) -> None:
    assert isinstance(step.action, MoveScoreboard)
    game.emit(ScoreboardMoved(step.action.scoreboard, step.action.region))


def evictions(table: Table, seat: Seat) -> tuple[Action, ...]:
    return tuple(map(EvictOpponents, OPEN_REGIONS[table.king]))


def can_take_two(table: Table, seat: Seat) -> bool:
    return bool(table.provinces[seat] or table.open_regions_of(seat))


def take_two(game: GameState, step: Step) -> None:
    game.agenda.append(TakingCaballeros(step.seat, 2))


def begin_take_back(game: GameState, step: Step) -> None:
    """The card is chosen only after any Veto has passed, so that no step or frame ever names it."""
    game.agenda.append(TakingBackPowerCard(step.seat))


def ask_take_back(game: GameState, frame: TakingBackPowerCard) -> tuple[Decision, ...]:
    return (Decision(frame.seat, WhichToTakeBack(), tuple(map(TakeBackPowerCard, game.table.spent(frame.seat)))),)


def take_back(game: GameState, frame: TakingBackPowerCard, seat: Seat, action: TakeBackPowerCard) -> None:
    game.emit(PowerCardTakenBack(seat, action.value))
