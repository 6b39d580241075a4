"""Bringing caballeros to court: from the province and, once that is empty, from the board."""

from functools import cache

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import RecallCaballero, StopRecalling, TakeCaballeros
from tablestream.titles.elgrande.events import CaballerosRecalled, CaballerosTaken
from tablestream.titles.elgrande.frames import Recalling, TakingActionCard, TakingCaballeros
from tablestream.titles.elgrande.questions import HowManyToCourt, WhichToRecall
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.variants import is_strict


def ask_intake(game: GameState, frame: TakingCaballeros) -> tuple[Decision, ...]:
    available = min(frame.limit, game.table.provinces[frame.seat])
    # Strict rules bind a power card's intake, which the action card follows. "Take 2 to court" stays "up to".
    bound = is_strict(game.setup) and type(game.agenda[-2]) is TakingActionCard
    return _intake(frame.seat, frame.limit, available if bound else 0, available)


@cache
def _intake(seat: Seat, limit: int, least: int, most: int) -> tuple[Decision, ...]:
    options = tuple(TakeCaballeros(count) for count in range(most, least - 1, -1))
    return (Decision(seat, HowManyToCourt(limit), options),)


def take_caballeros(game: GameState, frame: TakingCaballeros, seat: Seat, action: TakeCaballeros) -> None:
    if action.count:
        game.emit(CaballerosTaken(seat, action.count))
    if action.count < frame.limit and not game.table.provinces[seat]:
        game.agenda.append(Recalling(seat, frame.limit - action.count))


def ask_recall(game: GameState, frame: Recalling) -> tuple[Decision, ...]:
    recalls = [RecallCaballero(region) for region in game.table.open_regions_of(frame.seat)]
    return (Decision(frame.seat, WhichToRecall(frame.left), (*recalls, StopRecalling()), len(recalls)),)


def recall(game: GameState, frame: Recalling, seat: Seat, action: Action) -> None:
    if type(action) is RecallCaballero:
        game.emit(CaballerosRecalled(seat, action.region, 1))
        if frame.left > 1:
            game.agenda.append(Recalling(seat, frame.left - 1))
