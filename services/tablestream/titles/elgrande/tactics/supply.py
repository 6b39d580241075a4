"""The power cards in hand, and the caballeros that come to court or must be given up."""

from tablestream.rules import Decision
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande.actions import DismissCaballero, RecallCaballero, TakeBackPowerCard
from tablestream.titles.elgrande.board import POWER_CARDS
from tablestream.titles.elgrande.cards import FACES
from tablestream.titles.elgrande.frames import Placing, TakingActionCard
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.placing import AROUND, plan

_HIGHEST = max(POWER_CARDS)


def merits(outlook: Outlook, value: int) -> tuple[float, float]:
    """Return how high a power card is and how few caballeros it brings, as far as rounds remain to play it in."""
    later = min(1, outlook.rounds_left / 2)
    return later * (value / _HIGHEST) ** 2, later * (POWER_CARDS[1] - POWER_CARDS[value])


def keeping(outlook: Outlook, value: int) -> float:
    """Return what a power card is worth in the hand, for the rounds after this one."""
    height, thrift = merits(outlook, value)
    return outlook.weights.high_card * height + outlook.weights.few_caballeros * thrift


def hand(outlook: Outlook) -> float:
    """Return what the seat's power cards are worth."""
    return sum([keeping(outlook, value) for value in outlook.table.hands[outlook.seat]])


def rate_taking_back(outlook: Outlook, decision: Decision) -> Ratings:
    """Take back the card that is most worth having."""
    return {option: keeping(outlook, option.value) for option in decision.options if type(option) is TakeBackPowerCard}


def rate_intake(outlook: Outlook, decision: Decision) -> Ratings:
    """Take as many as allowed: a caballero is never better off in the province."""
    return {decision.options[0]: 0}


def rate_recalls(outlook: Outlook, decision: Decision) -> Ratings:
    """Take a caballero off the board if it would do more good placed anew."""
    table, court, pending = outlook.table, outlook.court, outlook.game.agenda[-2]
    limit = pending.left if type(pending) is Placing else 0
    if type(pending) is TakingActionCard:
        limit = max([FACES[card].stack for card in table.offer])
    reserve = outlook.courts(outlook.seat)
    need = reserve[court + 1] - reserve[court]
    if court < limit:
        short, full = (
            plan(outlook, AROUND[table.king], limit, outlook.models, outlook.board, size).gain
            for size in (court, limit)
        )
        need += (full - short) / (limit - court)
    need *= outlook.weights.recall
    ratings = {decision.options[-1]: 0.0}
    for option in decision.options:
        if type(option) is RecallCaballero:
            ratings[option] = need + outlook.gain(option.region, outlook.seat, -1)
    return ratings


def rate_dismissals(outlook: Outlook, decision: Decision) -> Ratings:
    """Lose one's own least useful caballero, or an opponent's most useful."""
    court, ratings = outlook.courts(outlook.seat), Ratings()
    for option in decision.options:
        assert isinstance(option, DismissCaballero)
        if option.region is None:
            ratings[option] = court[outlook.court - 1] - court[outlook.court]
        else:
            ratings[option] = outlook.gain(option.region, option.owner, -1)
    return ratings
