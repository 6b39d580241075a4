"""Playing "at any time": what a seat may do in any pause, and the windows that make a pause for it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from tablestream.rules import Action, Asking, Decision, Frame, Question, Seat
from tablestream.rules.memo import remembering
from tablestream.rules.piles import without
from tablestream.titles.lotr import frames as fr
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.actions import CallGandalf, CarryOn, DiscardCard, PlayYellowCard, PutOnRing
from tablestream.titles.lotr.cards import YELLOW_CARDS
from tablestream.titles.lotr.events import CardDiscarded
from tablestream.titles.lotr.pieces import Card, Face, GandalfCard
from tablestream.titles.lotr.rules import gandalf, payments, scenarios, yellow
from tablestream.titles.lotr.rules.asking import danger
from tablestream.titles.lotr.rules.lines import free_to_move
from tablestream.titles.lotr.rules.pledges import hand_covers
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.table import Table
from tablestream.titles.lotr.tiles import TILES

_ALWAYS, _NEVER, _WHEN_IT_MATTERS = Asking.ALWAYS, Asking.NEVER, Asking.WHEN_IT_MATTERS
_CARRY_ON, _CALL, _ANY_TIME = CarryOn(), CallGandalf(), qu.AnyTime()
_DISCARDS = {card: DiscardCard(card) for card in Card}


class _Occasion(NamedTuple):
    question: Callable[[GameState, Any], Question]
    harmful: Callable[[GameState, Any], bool] = lambda game, window: True
    lapsed: Callable[[GameState], bool] | None = None
    """Whether there is nothing left to step in for."""
    own_card: Card | GandalfCard | None = None
    """The card that can be played only here."""
    dangerous: Callable[[Table, Any], bool] = lambda table, window: True
    """Whether the harm could put a hobbit out."""


def _payment_below(game: GameState) -> fr.Payment:
    payment = game.agenda[-2]
    assert isinstance(payment, fr.Payment)
    return payment


def _has_enough_cards(game: GameState) -> bool:
    payment = _payment_below(game)
    return 0 < payment.owed.cards <= len(game.table.players[payment.seats[0]].hand)


def _costs_somebody(game: GameState, check: fr.TokenCheck) -> bool:
    return any(scenarios.tokens_missing(game.table, seat) for seat in game.table.living)


OCCASIONS: dict[type[Frame], _Occasion] = {
    fr.PendingTile: _Occasion(
        lambda game, window: qu.AfterTile(window.tile),
        lambda game, window: TILES[window.tile].line is None,
        own_card=Card.STAFF,
        dangerous=danger.of_tile,
    ),
    fr.Lull: _Occasion(
        lambda game, window: qu.AfterMove(), lambda game, window: False, lambda game: scenarios.finished(game.table)
    ),
    fr.PendingEvent: _Occasion(
        lambda game, window: qu.BeforeEvent(game.table.next_event()),
        own_card=GandalfCard.MAGIC,
        dangerous=danger.of_event,
    ),
    fr.PendingRoll: _Occasion(
        lambda game, window: qu.BeforeRoll(window.seat), own_card=Card.BELT, dangerous=danger.of_roll
    ),
    fr.RollResult: _Occasion(
        lambda game, window: qu.AfterRoll(window.seat, window.face),
        lambda game, window: window.face is not Face.BLANK,
        own_card=Card.MITHRIL,
        dangerous=danger.of_result,
    ),
    fr.TokenCheck: _Occasion(
        lambda game, window: qu.BeforeTokenCheck(),
        _costs_somebody,
        own_card=Card.ATHELAS,
        dangerous=danger.of_token_check,
    ),
    fr.Rescue: _Occasion(
        lambda game, window: qu.BeforeElimination(window.seat, _payment_below(game).owed),
        lapsed=_has_enough_cards,
    ),
}


def interventions(game: GameState, seat: Seat) -> list[Action]:
    """Return the yellow cards, the call to Gandalf and the use of the Ring that are open to a living seat now."""
    table = game.table
    player = table.players[seat]
    found = [] if YELLOW_CARDS.isdisjoint(player.hand) else yellow.plays(game, seat)
    if player.shields >= gandalf.PRICE and gandalf.can_be_called(game):
        found.append(_CALL)
    if seat == table.bearer and not table.ring_used and free_to_move(game, game.agenda[-1]):
        found.append(PutOnRing())
    return found


def waits(game: GameState, window: fr.Window) -> bool:
    """Open the window, or keep it open after an interruption, for the seats that have something to use in it."""
    table, occasion = game.table, OCCASIONS[type(window)]
    if window.waiting:
        seats = [seat for seat in window.waiting if table.players[seat].alive]
    elif occasion.harmful(game, window):
        seats = [seat for seat in table.living if game.asking[seat] != _NEVER]
    elif _ALWAYS in game.asking:
        seats = [seat for seat in table.living if game.asking[seat] == _ALWAYS]
    else:
        return False
    if occasion.lapsed is not None and occasion.lapsed(game):
        return False
    waiting = tuple([seat for seat in seats if _is_asked(game, window, seat)])
    if waiting:
        game.agenda[-1] = replace(window, waiting=waiting)
    return bool(waiting)


def _is_asked(game: GameState, window: fr.Window, seat: Seat) -> bool:
    aid = interventions(game, seat)
    if not aid or window.waiting or game.asking[seat] != _WHEN_IT_MATTERS:
        return bool(aid)
    occasion = OCCASIONS[type(window)]
    return offers_card(game, aid, occasion.own_card) or occasion.dangerous(game.table, window)


def offers_card(game: GameState, aid: list[Action], card: Card | GandalfCard | None) -> bool:
    """Return whether a seat's `interventions` could bring a certain card into play."""
    if isinstance(card, GandalfCard):
        return _CALL in aid and card in game.table.gandalf_cards and bool(gandalf.HELP[card].uses(game))
    return any(isinstance(play, PlayYellowCard) and play.card is card for play in aid)


def ask(game: GameState, window: fr.Window) -> list[Decision]:
    """Return the decisions of all who haven't let the window pass yet."""
    question = OCCASIONS[type(window)].question(game, window)
    return [Decision(seat, question, (_CARRY_ON, *interventions(game, seat)), 0, True) for seat in window.waiting]


def any_time(game: GameState, seat: Seat) -> Decision | None:
    """Return a living seat's optional decision, without what a window is offering it.

    The calls that name a hope are always here, so that a window stays a short list.
    """
    player = game.table.players[seat]
    options = [] if seat in getattr(game.agenda[-1], "waiting", ()) else interventions(game, seat)
    if player.shields >= gandalf.PRICE and gandalf.can_be_called(game):
        options += gandalf.hopeful_calls(game, seat)
    hand, discards = player.hand, _discards(player.hand)
    if (debt := _debt(game, seat)) is not None and hand_covers(seat, hand, debt.owed):
        discards = tuple([each for each in discards if hand_covers(seat, without(hand, each.card), debt.owed)])
    return Decision(seat, _ANY_TIME, (*options, *discards) if options else discards) if options or discards else None


@remembering
def _discards(hand: tuple[Card, ...]) -> tuple[DiscardCard, ...]:
    return tuple([_DISCARDS[card] for card in dict.fromkeys(hand)])


def _debt(game: GameState, seat: Seat) -> fr.Payment | None:
    """Return the payment that the seat must make if it can. It is offered no discard that would leave it unable to."""
    pause = game.agenda[-1]
    if isinstance(pause, fr.Payment) and pause.seats[0] == seat and payments.must_pay(game, pause):
        return pause
    # A toll binds from the start of its step, or those who are asked later could discard their way out.
    for frame in () if game.table.in_scenario else game.agenda:
        if isinstance(frame, fr.Payment) and seat in frame.seats and payments.is_strict_toll(game, frame):
            return frame
    return None


def discard(game: GameState, seat: Seat, action: DiscardCard) -> None:
    game.emit(CardDiscarded(seat, action.card))
