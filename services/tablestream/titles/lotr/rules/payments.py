"""Putting a challenge to the players: asking round the table, pledging, and settling."""

from msgspec.structs import replace

from tablestream.rules import Action, Decision, Seat
from tablestream.rules.piles import minus, without
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.actions import Decline, PledgeCard, PledgeShields, PledgeToken, Volunteer
from tablestream.titles.lotr.cards import CARDS, ROLL_AFTER_USE
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.costs import NOTHING, Cost
from tablestream.titles.lotr.frames import Payment, PendingRoll, Rescue
from tablestream.titles.lotr.pieces import Challenge, Payer, Symbol
from tablestream.titles.lotr.questions import WhatPayment
from tablestream.titles.lotr.rules.corruption import corrupt, eliminate
from tablestream.titles.lotr.rules.pledges import offers, openly_short
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import turn_up_card
from tablestream.titles.lotr.rules.table import Table

_GROUP = Payer.GROUP
_ASKED_APART = frozenset({Payer.EACH_PLAYER, Payer.AFFECTED_PLAYER})
_DECLINE = Decline()


def begin(game: GameState, challenge: Challenge) -> None:
    """Test a challenge's condition, or start asking for its payment."""
    table, terms = game.table, TERMS[challenge]
    if terms.payer is Payer.NOBODY:
        _settle(game, challenge, table.active, met=terms.condition is not None and terms.condition.holds(table))
        return
    cost = terms.cost
    if terms.turned_symbols:
        card = turn_up_card(game)
        symbol = None if card is None else CARDS[card].symbol
        if symbol is None:
            _settle(game, challenge, table.active, met=False)
            return
        cost = Cost((symbol,) * terms.turned_symbols)
    game.agenda.append(Payment(challenge, _payers(table, terms.payer), cost))


def _payers(table: Table, payer: Payer) -> tuple[Seat, ...]:
    if payer is Payer.RING_BEARER and table.bearer is not None:
        return (table.bearer,)
    return (table.active,) if payer is Payer.ACTIVE_PLAYER else table.clockwise(table.active)


def waits(game: GameState, payment: Payment) -> bool:
    """Return whether the first seat is to be asked, going by public facts alone."""
    table, owed, seat = game.table, payment.owed, payment.seats[0]
    player, terms = table.players[seat], TERMS[payment.challenge]
    if owed == NOTHING or not player.alive:
        return False
    if not terms.may_refuse(table, seat):
        return len(player.hand) >= owed.cards
    if terms.payer is not _GROUP:
        return not openly_short(table, (seat,), owed)
    if openly_short(table, payment.seats, owed):
        return False
    return bool(owed.symbols or owed.cards or offers(table, seat, payment.seats[1:], owed))


def ask(game: GameState, payment: Payment) -> Decision:
    """Return the first seat's decision. Hobbit cards come first, so a timeout that must pay spends those."""
    table, seat, terms = game.table, payment.seats[0], TERMS[payment.challenge]
    options: list[Action] = offers(table, seat, payment.seats[1:] if terms.payer is _GROUP else (), payment.owed)
    if not options or terms.may_refuse(table, seat):
        options.insert(0, _DECLINE)
    return Decision(seat, WhatPayment(payment.challenge, payment.owed), tuple(options))


def move_on(game: GameState, payment: Payment) -> None:
    """Finish with the first seat, which has covered the cost, declined, or has nothing to give."""
    table, seat, terms = game.table, payment.seats[0], TERMS[payment.challenge]
    if payment.owed == NOTHING:
        _paid(game, payment)
    elif not table.players[seat].alive:
        _queue_others(game, payment)
    elif not terms.may_refuse(table, seat):
        _default_on(game, payment)
    elif terms.payer is _GROUP and len(payment.seats) > 1:
        game.agenda.append(Payment(payment.challenge, payment.seats[1:], payment.owed))
    else:
        _return_pledges(game)
        _queue_others(game, payment)
        if terms.payer in _ASKED_APART or len(payment.seats) == 1:
            _settle(game, payment.challenge, seat, met=False)


def _paid(game: GameState, payment: Payment) -> None:
    if TERMS[payment.challenge].payer in _ASKED_APART:
        _queue_others(game, payment)
    if pledges := game.table.pledges:
        game.emit(ev.PledgesSpent())
        game.agenda.extend(PendingRoll(item.seat) for item in pledges if item.symbols and item.card in ROLL_AFTER_USE)
    _settle(game, payment.challenge, payment.seats[0], met=True)


def _default_on(game: GameState, payment: Payment) -> None:
    seat = payment.seats[0]
    if not payment.last_chance:
        game.agenda += (replace(payment, last_chance=True), Rescue(seat))
        return
    _return_pledges(game)
    _queue_others(game, payment)
    game.emit(ev.ChallengeSettled(payment.challenge, False, seat))
    eliminate(game, (seat,))


def after_rescue(game: GameState, rescue: Rescue) -> None:
    """Eliminate the seat at once if the window never opened. If it did, help may have come, and the seat is asked."""
    if not rescue.waiting:
        _default_on(game, _take_payment(game))


def _return_pledges(game: GameState) -> None:
    if game.table.pledges:
        game.emit(ev.PledgesReturned())


def _queue_others(game: GameState, payment: Payment) -> None:
    if others := payment.seats[1:]:
        game.agenda.append(Payment(payment.challenge, others, TERMS[payment.challenge].cost))


def _settle(game: GameState, challenge: Challenge, seat: Seat, *, met: bool) -> None:
    terms = TERMS[challenge]
    game.emit(ev.ChallengeSettled(challenge, met, seat if terms.payer in _ASKED_APART else None))
    (terms.met if met else terms.unmet).happen(game, seat)


def _take_payment(game: GameState) -> Payment:
    payment = game.agenda.pop()
    assert isinstance(payment, Payment)
    return payment


def _owe(game: GameState, payment: Payment, owed: Cost) -> None:
    game.agenda.append(Payment(payment.challenge, payment.seats, owed, payment.last_chance))


def pay_symbols(game: GameState, symbols: tuple[Symbol, ...]) -> None:
    """Strike symbols off what is owed."""
    payment = _take_payment(game)
    _owe(game, payment, replace(payment.owed, symbols=minus(payment.owed.symbols, symbols)))


def pledge_card(game: GameState, seat: Seat, action: PledgeCard) -> None:
    """Lock a card for the payment."""
    game.emit(ev.CardPledged(seat, action.card, action.symbols))
    if action.symbols:
        pay_symbols(game, action.symbols)
        return
    payment = _take_payment(game)
    owed = payment.owed
    _owe(game, payment, replace(owed, cards=owed.cards - 1) if owed.cards else replace(owed, card=None))


def pledge_token(game: GameState, seat: Seat, action: PledgeToken) -> None:
    """Lock a life token for the payment."""
    game.emit(ev.TokenPledged(seat, action.token))
    payment = _take_payment(game)
    owed = payment.owed
    if action.token in owed.tokens:
        _owe(game, payment, replace(owed, tokens=without(owed.tokens, action.token)))
    else:
        _owe(game, payment, replace(owed, any_tokens=owed.any_tokens - 1))


def pledge_shields(game: GameState, seat: Seat, action: PledgeShields) -> None:
    """Lock shields for the payment."""
    game.emit(ev.ShieldsPledged(seat, action.count))
    payment = _take_payment(game)
    _owe(game, payment, replace(payment.owed, shields=payment.owed.shields - action.count))


def volunteer(game: GameState, seat: Seat, action: Volunteer) -> None:
    """Pay in steps or rolls, which come before any reward."""
    game.emit(ev.Volunteered(seat))
    payment = _take_payment(game)
    _settle(game, payment.challenge, seat, met=True)
    game.agenda += [PendingRoll(seat)] * payment.owed.rolls
    if payment.owed.corruption:
        corrupt(game, seat, payment.owed.corruption)
