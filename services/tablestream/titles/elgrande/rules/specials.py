"""Special actions: how each card's is offered, declared and carried out."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from tablestream.rules import Action, Decision, Frame, Seat
from tablestream.titles.elgrande.actions import DeclineSpecialAction, ScoreRegion, Step, UseSpecialAction
from tablestream.titles.elgrande.board import REGIONS
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import SpecialActionBegan, SpecialActionDeclined
from tablestream.titles.elgrande.frames import CarryingOut, Intriguing, OfferingSpecialAction
from tablestream.titles.elgrande.questions import WhetherToUse
from tablestream.titles.elgrande.rules import disks, favours, intrigue, losses, scoring, veto
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table

Options: TypeAlias = Callable[[Table, Seat], tuple[Action, ...]]
Effect: TypeAlias = Callable[[GameState, Step], None]

_USE = (UseSpecialAction(),)
_SCORE_REGION = tuple(map(ScoreRegion, REGIONS))


class Special(NamedTuple):
    """The special action of a card from stacks 2 to 5."""

    options: Options
    """The ways to use it: empty if it is impossible."""
    effect: Effect
    """What one step does."""
    begin: Effect = veto.declare
    """What follows the actor's choice. Most actions are a single step."""


def _always(table: Table, seat: Seat) -> tuple[Action, ...]:
    return _USE


def _given(condition: Callable[[Table, Seat], object]) -> Options:
    return lambda table, seat: _USE if condition(table, seat) else ()


def _any_region(table: Table, seat: Seat) -> tuple[Action, ...]:
    return _SCORE_REGION


SPECIALS = {
    Card.COURTS_LOSE_ALL: Special(_given(losses.opponents_with_courts), losses.courts_lose_all),
    Card.COURTS_LOSE_THREE: Special(_given(losses.opponents_with_courts), losses.courts_lose_three),
    Card.OPPONENTS_LOSE_THREE: Special(_given(losses.opponents_to_levy), losses.levy, losses.begin_levy),
    Card.EACH_LOSES_ONE: Special(_given(losses.players_in_regions), losses.dismiss, losses.begin_dismissals),
    Card.DIAL_AND_LOSE_TWO: Special(_given(losses.opponents_in_regions), disks.opponents_dial),
    Card.DIAL_AND_LOSE_ALL: Special(_given(losses.opponents_in_regions), disks.opponents_dial),
    Card.SCORE_REGION_STACK_TWO: Special(_any_region, scoring.score_chosen_region),
    Card.SCORE_FOURS: Special(_always, scoring.score_fours),
    Card.SCORE_FIVES: Special(_always, scoring.score_fives),
    Card.SCORE_SIXES_AND_SEVENS: Special(_always, scoring.score_sixes_and_sevens),
    Card.SCORE_CASTILLO: Special(_always, scoring.score_castillo),
    Card.SCORE_FIRST_PLACES: Special(_always, scoring.score_first_places),
    Card.SCORE_MOST: Special(_always, scoring.score_most),
    Card.SCORE_FEWEST: Special(_always, scoring.score_fewest),
    Card.SCORE_REGION_STACK_THREE: Special(_any_region, scoring.score_chosen_region),
    Card.MOVE_SCOREBOARD: Special(favours.scoreboard_moves, favours.move_scoreboard),
    Card.MOVE_GRANDE: Special(favours.grande_moves, favours.move_grande),
    Card.TAKE_BACK_POWER_CARD: Special(_always, favours.begin_take_back),
    Card.TAKE_TWO: Special(_given(favours.can_take_two), favours.take_two),
    Card.MOVE_KING_TO_NEIGHBOUR: Special(favours.king_steps, favours.move_king),
    Card.EVICT: Special(favours.evictions, disks.opponents_dial),
    Card.DIAL_AND_SCORE: Special(_always, disks.everyone_dials),
    Card.KING: Special(favours.king_moves, favours.move_king),
}

_EFFECTS: dict[Card, Effect] = {
    **dict.fromkeys(intrigue.LIMITS, intrigue.carry_out),
    **{card: special.effect for card, special in SPECIALS.items()},
}


def offer(seat: Seat, card: Card) -> Frame:
    """Return the frame in which a player may use a card's special action."""
    return Intriguing(seat, card) if card in intrigue.LIMITS else OfferingSpecialAction(seat, card)


def possible(table: Table, offered: Frame) -> bool:
    """Return whether the special action in a frame from `offer` can be used now."""
    if type(offered) is OfferingSpecialAction:
        return bool(SPECIALS[offered.card].options(table, offered.seat))
    assert isinstance(offered, Intriguing)
    return intrigue.possible(table, offered)


def go_first(game: GameState, offered: Frame) -> None:
    """Turn to the special action before the placement. One with no target needs no second question."""
    if type(offered) is OfferingSpecialAction and SPECIALS[offered.card].options(game.table, offered.seat) is _USE:
        answer(game, offered, offered.seat, *_USE)
    else:
        game.agenda.append(offered)


def ask(game: GameState, frame: OfferingSpecialAction) -> tuple[Decision, ...]:
    options = SPECIALS[frame.card].options(game.table, frame.seat)
    return (Decision(frame.seat, WhetherToUse(frame.card), (*options, DeclineSpecialAction()), len(options)),)


def answer(game: GameState, frame: OfferingSpecialAction, seat: Seat, action: Action) -> None:
    if type(action) is DeclineSpecialAction:
        game.emit(SpecialActionDeclined(seat, frame.card))
    else:
        game.emit(SpecialActionBegan(seat, frame.card))
        SPECIALS[frame.card].begin(game, Step(seat, frame.card, action))


def carry_out(game: GameState, frame: CarryingOut) -> None:
    _EFFECTS[frame.step.card](game, frame.step)
