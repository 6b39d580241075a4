"""Putting a challenge to the players: asking round the table, pledging, and settling."""

from msgspec.structs import replace

from tablestream.rules import Action, Decision, Seat
from tablestream.rules.piles import minus, without
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.actions import Decline, PledgeCard, PledgeShields, PledgeToken, Volunteer
from tablestream.titles.lotr.cards import CARDS, GANDALF_PRICE, ROLL_AFTER_USE
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.costs import NOTHING, Cost
from tablestream.titles.lotr.frames import Payment, PendingRoll, Rescue
from tablestream.titles.lotr.pieces import Challenge, GandalfCard, Payer, Symbol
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
    others = helpers(game, payment)
    if openly_short(table, (seat, *others), owed):
        return False
    if (owed.symbols or owed.cards) and (not payment.second_round or player.hand or _could_call_for_cards(game, seat)):
        return True
    return bool(offers(table, seat, others, owed))


def _could_call_for_cards(game: GameState, seat: Seat) -> bool:
    """Return whether Gandalf could still fill this seat's empty hand, or pay symbols for it."""
    table = game.table
    useful = {GandalfCard.PERSISTENCE, GandalfCard.GUIDANCE} if seat == table.active else {GandalfCard.PERSISTENCE}
    return table.players[seat].shields >= GANDALF_PRICE and not useful.isdisjoint(table.gandalf_cards)


def helpers(game: GameState, payment: Payment) -> tuple[Seat, ...]:
    """Return the other seats that could still add to what the first seat pledges, in this round or the next."""
    if TERMS[payment.challenge].payer is not _GROUP:
        return ()
    if payment.second_round or game.setup.predates(2):
        return payment.seats[1:]
    return game.table.clockwise(payment.seats[0])[1:]


def is_strict_toll(game: GameState, payment: Payment) -> bool:
    """Return whether each seat must pay if it can, though one that can't only rolls."""
    return TERMS[payment.challenge].strict_toll and game.strict


def must_pay(game: GameState, payment: Payment) -> bool:
    """Return whether the first seat may decline only if it can't pay."""
    return is_strict_toll(game, payment) or not TERMS[payment.challenge].may_refuse(game.table, payment.seats[0])


def ask(game: GameState, payment: Payment) -> Decision:
    """Return the first seat's decision. Hobbit cards come first, so a timeout that must pay spends those."""
    seat = payment.seats[0]
    options: list[Action] = offers(game.table, seat, helpers(game, payment), payment.owed)
    if not options or not must_pay(game, payment):
        options.insert(0, _DECLINE)
    question = WhatPayment(payment.challenge, payment.owed, payment.second_round, is_strict_toll(game, payment))
    return Decision(seat, question, tuple(options))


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
        game.agenda.append(replace(payment, seats=payment.seats[1:]))
    elif terms.payer is _GROUP and payment.owed != terms.cost and not (payment.second_round or game.setup.predates(2)):
        game.agenda.append(replace(payment, seats=table.clockwise(table.active), second_round=True))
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
    game.agenda.append(replace(payment, owed=owed))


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
