"""Whether to pay, with what, and how much of a group's cost is this seat's share."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tablestream.rules import Action, Decision
from tablestream.rules.piles import minus, plus, without
from tablestream.rules.tactics import Ratings
from tablestream.titles.lotr.actions import Decline, DrawCards, Heal, PledgeCard, PledgeShields, PledgeToken, Volunteer
from tablestream.titles.lotr.cards import CARDS, ROLL_AFTER_USE
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.costs import Cost, Pledge
from tablestream.titles.lotr.frames import Payment
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Challenge, Payer, Symbol, Token
from tablestream.titles.lotr.rules.payments import helpers
from tablestream.titles.lotr.rules.pledges import coverings
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.tactics.effects import RESTS, settle
from tablestream.titles.lotr.tactics.evaluation import value
from tablestream.titles.lotr.tactics.outlook import Outlook
from tablestream.titles.lotr.tactics.prices import ORDINARY
from tablestream.titles.lotr.tactics.turns import rate_moves

_DECLINE = Decline()
_CARDS_FOR_A_SYMBOL = 4
"""About one in so many of the others' cards is expected to show the symbol that is owed."""
_TROUBLE = 0.01
"""The share of its prospects that a seat gives up, not to ask one more. Asking round the table holds up the match."""
_TROUBLE_IN_CARDS = 4
"""The same, in the units of `Outlook.worth`."""


def rate_payment(game: GameState, outlook: Outlook, decision: Decision) -> Ratings:
    """Rate the seat's next pledge against declining."""
    payment = game.agenda[-1]
    assert isinstance(payment, Payment)
    challenge, options = payment.challenge, decision.options
    if challenge is Challenge.FORCED_DISCARD:
        return {PledgeCard(outlook.cheapest()): 1.0}
    if challenge is Challenge.PREPARATIONS:
        return {Volunteer(): 1.0}
    after, mine = _plan(game, outlook, payment)
    pledge = next((item for item in mine or () if item in options), None)
    if pledge is None or _DECLINE not in options:
        return {pledge or options[0]: 1.0}
    declining = value_if_unmet(outlook, challenge, game.table.pledges)
    paying = value_if_met(after, challenge, outlook.me)
    if TERMS[challenge].payer is Payer.ONE_PLAYER:
        declining = max([declining, *_if_left_to_others(outlook, payment)])
    if TERMS[challenge].payer is not Payer.EACH_PLAYER and len(payment.seats) > 1:
        declining *= 1 - _TROUBLE
    return {pledge: paying, _DECLINE: declining}


def _plan(game: GameState, outlook: Outlook, payment: Payment) -> tuple[Outlook, list[Action] | None]:
    """Share out what is owed, and return the outlook after that with the seat's own pledges.

    A person is left a share only if a second round will let this seat make up for it. In that round the others have
    shown that they won't pay, so it gives all that it can.
    """
    after, others = outlook.copy(), helpers(game, payment)
    later = [] if payment.second_round else [seat for seat in payment.seats[1:] if seat in others]
    bots = [seat for seat in later if seat in outlook.bots()]
    if later != bots and not game.setup.predates(2):
        mine = share(after, payment.owed, later, others)
        # There is a second round only if something has been pledged.
        if mine != [] or game.table.pledges or bots:
            return after, mine
        after = outlook.copy()
    return after, share(after, payment.owed, bots, others)


def value_if_met(paid: Outlook, challenge: Challenge, seat: int) -> float:
    """Return the value of an outlook in which the cost has been paid. It changes the outlook."""
    settle(paid, challenge, seat, met=True)
    if challenge in RESTS:
        return max(rate_moves(paid, (DrawCards(), Heal()), ends_turn=False).values())
    return value(paid)


def value_if_unmet(outlook: Outlook, challenge: Challenge, pledges: Iterable[Pledge] = ()) -> float:
    """Return the value of failing a challenge, which hands back the pledges."""
    after = outlook.copy()
    for pledge in pledges:
        after.shields[pledge.seat] += pledge.shields
        if pledge.card is not None:
            after.gain(pledge.seat, pledge.card)
        if pledge.token is not None:
            after.tokens[pledge.seat] = plus(after.tokens[pledge.seat], (pledge.token,))
    settle(after, challenge, after.me, met=False)
    return value(after)


def _if_left_to_others(outlook: Outlook, payment: Payment) -> Iterable[float]:
    """Yield the value of each later bot paying, where everybody can see that it could."""
    owed = payment.owed
    for away, seat in enumerate(payment.seats[1:] if owed.corruption or owed.shields else ()):
        if seat in outlook.living and seat not in outlook.people and outlook.shields[seat] >= owed.shields:
            after = outlook.copy()
            after.shields[seat] -= owed.shields
            after.positions[seat] += owed.corruption
            yield value_if_met(after, payment.challenge, seat) * (1 - _TROUBLE * away)


def share(outlook: Outlook, owed: Cost, seats: Sequence[int] = (), backers: Sequence[int] = ()) -> list[Action] | None:
    """Take a cost from the outlook's own seat and `seats`, and from `backers` only what those can't pay.

    Return the seat's own pledges, or None if all together seem short.
    """
    me, mine = outlook.me, list[Action]()
    others = [seat for seat in seats if seat != me and seat in outlook.living]
    backers = [seat for seat in backers if seat in outlook.living]
    expected = sum([outlook.hand_sizes[seat] for seat in others]) // _CARDS_FOR_A_SYMBOL
    symbols = owed.symbols
    for card in _cards_for(outlook, symbols, expected):
        for way in _ways(outlook, card, symbols) if symbols else ():
            mine.append(PledgeCard(card, way))
            outlook.use_symbols(card)
            symbols = minus(symbols, way)
    for _ in range(owed.cards + len(symbols)):
        payer = _richest_in_cards(outlook, others, me_too=not symbols)
        payer = _richest_in_cards(outlook, backers, me_too=False) if payer is None else payer
        if payer is None:
            return None
        if payer == me:
            mine.append(PledgeCard(outlook.cheapest()))
        outlook.lose_card(payer)
    if owed.card is not None:
        if owed.card not in outlook.hand:
            return None
        mine.append(PledgeCard(owed.card))
        outlook.spend(owed.card)
    items = _share_items(outlook, owed, [me, *others], backers)
    if owed.corruption or owed.rolls:
        mine.append(Volunteer())
        outlook.positions[me] += owed.corruption
        outlook.rolls[me] += owed.rolls
    return None if items is None else mine + items


def _cards_for(outlook: Outlook, owed: tuple[Symbol, ...], expected: int) -> list[Card]:
    """Pick matching cards, and Wilds for what the others aren't `expected` to add.

    The biggest come first, since a double card gives no change and may make a single one needless.
    """
    hand, picked = list(outlook.hand), []
    while owed:
        prices: dict[tuple[Card, tuple[Symbol, ...]], tuple[bool, bool, float]] = {}
        for card in hand:
            wild = CHARACTERS[outlook.me].symbols[card] is Symbol.WILD
            if not wild or len(owed) > expected or (Symbol.WILD in owed and CARDS[card].symbol_count <= len(owed)):
                for way in _ways(outlook, card, owed):
                    prices[card, way] = (wild, card in ROLL_AFTER_USE, outlook.worth(card) / len(way))
        if not prices:
            break
        card, way = min(prices, key=prices.__getitem__)
        hand.remove(card)
        picked.append(card)
        owed = minus(owed, way)
    return sorted(picked, key=lambda card: -CARDS[card].symbol_count)


def _ways(outlook: Outlook, card: Card, owed: tuple[Symbol, ...]) -> tuple[tuple[Symbol, ...], ...]:
    """Return the first way in which a card pays owed symbols, if there is one."""
    return coverings(CHARACTERS[outlook.me].symbols[card], CARDS[card].symbol_count, owed)[:1]


def _richest_in_cards(outlook: Outlook, others: Sequence[int], *, me_too: bool) -> int | None:
    """Return who can best spare a card. The Ring-bearer needs one more than the rest, against the die."""
    plenty = {outlook.me: ORDINARY - outlook.worth(outlook.cheapest())} if me_too and outlook.hand else {}
    plenty |= {seat: -_TROUBLE_IN_CARDS * away for away, seat in enumerate(others, 1) if outlook.hand_sizes[seat]}
    return max(
        plenty, key=lambda seat: plenty[seat] + 3 * (outlook.hand_sizes[seat] - (seat == outlook.bearer)), default=None
    )


def _share_items(outlook: Outlook, owed: Cost, seats: Sequence[int], backers: Sequence[int]) -> list[Action] | None:
    """Take each life token and shield from whoever misses it least, or from an earlier seat if that is as good."""
    mine: list[Action] = []
    nearness = {seat: 1 - _TROUBLE * away for away, seat in enumerate(dict.fromkeys([*seats, *backers]))}
    for kinds in [(token,) for token in owed.tokens] + [tuple(Token)] * owed.any_tokens:
        held = [(seat, token) for seat in seats for token in kinds if token in outlook.tokens[seat]]
        held = held or [(seat, token) for seat in backers for token in kinds if token in outlook.tokens[seat]]
        if not held:
            return None
        seat, token = max(held, key=lambda item: _without_token(outlook, *item) * nearness[item[0]])
        outlook.tokens[seat] = without(outlook.tokens[seat], token)
        if seat == outlook.me:
            mine.append(PledgeToken(token))
    before = outlook.shields[outlook.me]
    for _ in range(owed.shields):
        holders = [seat for seat in seats if outlook.shields[seat]]
        holders = holders or [seat for seat in backers if outlook.shields[seat]]
        if not holders:
            return None
        if holders[1:]:
            holders.sort(key=lambda seat: -_without_shield(outlook, seat) * nearness[seat])
        outlook.shields[holders[0]] -= 1
    if paid := before - outlook.shields[outlook.me]:
        mine.append(PledgeShields(paid))
    return mine


def _without_token(outlook: Outlook, seat: int, token: Token) -> float:
    after = outlook.copy()
    after.tokens[seat] = without(after.tokens[seat], token)
    return value(after)


def _without_shield(outlook: Outlook, seat: int) -> float:
    after = outlook.copy()
    after.shields[seat] -= 1
    return value(after)


def value_with_guidance(outlook: Outlook, payment: Payment) -> float | None:
    """Return the value of paying symbols alone with Guidance, if the seat can't without it and can with it."""
    owed = payment.owed
    if TERMS[payment.challenge].payer is Payer.GROUP or share(outlook.copy(), owed) is not None:
        return None
    after = outlook.copy()
    if share(after, replace(owed, symbols=owed.symbols[2:])) is None:
        return None
    return value_if_met(after, payment.challenge, outlook.me)
