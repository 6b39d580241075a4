"""Choosing a power card: what place in the round it is likely to win, and what the cards on offer are worth there."""

from collections.abc import Sequence
from functools import cache
from math import comb
from operator import attrgetter, mul
from typing import NamedTuple

from tablestream.rules import Action, Decision
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande.actions import PlayPowerCard
from tablestream.titles.elgrande.board import LAST_ROUND, POWER_CARDS
from tablestream.titles.elgrande.cards import FACES
from tablestream.titles.elgrande.tactics import supply, turns
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.weights import Weights

_A_PLACEMENT = 2.0
"""Roughly what placing a caballero gains, to weigh a card's number against its special action."""
_AMBITION = 0.4
"""The chance that a player who can beat the highest card so far sets out to.

With two players it is taken as 0: allowing for it there makes the bids too high, and loses games.
"""
_TOP_CARDS = {13: 1.0, 12: 0.6, 11: 0.3}
"""How well a card serves to go first in a later round."""


class Bid(NamedTuple):
    """What playing a power card can be expected to bring. `Weights` prices each field, under the same name."""

    first: float
    first_in_scoring_round: float
    first_early: float
    unbeatable: float
    last: float
    tempo: float
    tempo_in_scoring_round: float
    special_action: float
    placed: float
    placed_early: float
    recalled: float
    intake: float
    reserve: float
    high_card: float
    few_caballeros: float
    top_card: float


_prices = attrgetter(*Bid._fields)


def rate(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate each power card, in points."""
    return {option: price(bid, outlook.weights) for option, bid in bids(outlook, decision).items()}


def price(bid: Bid, weights: Weights) -> float:
    """Return what a bid is worth."""
    total: float = sum(map(mul, _prices(weights), bid))
    return total


def bids(outlook: Outlook, decision: Decision) -> dict[Action, Bid]:
    """Return what each power card would bring."""
    table, seat = outlook.table, outlook.seat
    played = [value for value in table.power_cards if value]
    # A card that was taken back is a secret, so only those that were never played count.
    hands = [
        [value for value in POWER_CARDS if value not in played and value not in table.power_histories[other]]
        for other in table.opponents(seat)
        if not table.power_cards[other]
    ]
    offer = [(FACES[card].stack, turns.at_a_glance(outlook, card)) for card in table.offer]
    picks = cache(lambda ahead, court: _pick(offer, ahead, court))
    scoring, reserve = not outlook.valuation.rounds, outlook.valuation.court(outlook.rounds_left)
    early = outlook.rounds_left / (LAST_ROUND - 1)
    ambition = _AMBITION if len(table.seats) > 2 else 0
    found: dict[Action, Bid] = {}
    for option in decision.options:
        assert isinstance(option, PlayPowerCard)
        value = option.value
        intake = min(POWER_CARDS[value], table.provinces[seat])
        court, chances = outlook.court + intake, _places(value, played, hands, ambition)
        behind = special = placed = recalled = 0.0
        for ahead, chance in enumerate(chances):
            if chance:
                gain, number, room = picks(ahead, min(court, 5))
                behind += chance * (len(chances) - 1 - ahead)
                special += chance * gain
                placed += chance * number
                recalled += chance * min(POWER_CARDS[value] - intake, room)
        kept, part = divmod(max(0, court - placed), 1)
        height, thrift = supply.merits(outlook, value)
        found[option] = Bid(
            first=chances[0],
            first_in_scoring_round=chances[0] * scoring,
            first_early=chances[0] * early,
            unbeatable=chances[0] == 1,
            last=chances[-1] * bool(outlook.rounds_left),
            tempo=behind,
            tempo_in_scoring_round=behind * scoring,
            special_action=special,
            placed=placed,
            placed_early=placed * early,
            recalled=recalled,
            intake=intake * early,
            reserve=reserve[int(kept)] * (1 - part) + reserve[int(kept) + 1] * part,
            high_card=-height,
            few_caballeros=-thrift,
            top_card=-early * _TOP_CARDS.get(value, 0),
        )
    return found


def _places(value: int, played: Sequence[int], hands: Sequence[Sequence[int]], ambition: float) -> list[float]:
    """Return the chances that 0, 1, 2… players go before this card. `hands` are of those still to play."""
    chances = [0.0] * (len(played) + 1)
    chances[sum([other > value for other in played])] = 1.0
    for hand in hands:
        higher = sum([other > value for other in hand]) / (len(hand) - (value in hand) or 1)
        if higher and value > max(played, default=0):
            higher += ambition * (1 - higher)
        chances = [
            same * (1 - higher) + fewer * higher for same, fewer in zip([*chances, 0], [0, *chances], strict=True)
        ]
    return chances


def _pick(offer: Sequence[tuple[int, float]], ahead: int, court: int) -> tuple[float, float, float]:
    """Return the means, for the best card left, of its action's gain, the caballeros placed and the room to spare.

    `offer` has each card's number and gain. The first player is expected to take the King, and the next ones any card.
    """
    cards = sorted(offer[:-1] if ahead else offer, key=lambda card: -card[1] - _A_PLACEMENT * min(court, card[0]))
    gone, special, placed, room = max(0, ahead - 1), 0.0, 0.0, 0.0
    for rank, (number, gain) in enumerate(cards[: gone + 1]):
        chance = comb(len(cards) - rank - 1, gone - rank) / comb(len(cards), gone)
        special += chance * gain
        placed += chance * min(court, number)
        room += chance * max(0, number - court)
    return special, placed, room
