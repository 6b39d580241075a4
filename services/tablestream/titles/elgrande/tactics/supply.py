"""Power cards, and the caballeros that come to court or must be given up."""

from tablestream.rules import Decision
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande.actions import DismissCaballero, PlayPowerCard, RecallCaballero, TakeBackPowerCard
from tablestream.titles.elgrande.board import POWER_CARDS
from tablestream.titles.elgrande.cards import FACES
from tablestream.titles.elgrande.frames import Placing, TakingActionCard
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.placing import AROUND, plan

_HIGHEST = max(POWER_CARDS)


def keeping(outlook: Outlook, value: int) -> float:
    """Return what a power card is worth in the hand, for the rounds after this one."""
    weights = outlook.weights
    worth = weights.high_card * (value / _HIGHEST) ** 2 + weights.few_caballeros * (POWER_CARDS[1] - POWER_CARDS[value])
    return worth * min(1, outlook.rounds_left / 2)


def hand(outlook: Outlook) -> float:
    """Return what the seat's power cards are worth."""
    return sum([keeping(outlook, value) for value in outlook.table.hands[outlook.seat]])


def rate_power_cards(outlook: Outlook, decision: Decision) -> Ratings:
    """Weigh an early turn against caballeros to place in it, and against keeping the card."""
    table, weights = outlook.table, outlook.weights
    played = [value for value in table.power_cards if value]
    to_play = len(table.seats) - len(played) - 1
    first, tempo = weights.first, weights.tempo
    if not outlook.valuation.rounds:
        first, tempo = weights.first_in_scoring_round, weights.tempo_in_scoring_round
    reserve, ratings = outlook.valuation.court(outlook.rounds_left), Ratings()
    for option in decision.options:
        assert isinstance(option, PlayPowerCard)
        value = option.value
        higher, outbid = sum([other > value for other in played]), 1 - value / _HIGHEST
        ahead = higher + to_play * outbid
        intake, room = min(POWER_CARDS[value], table.provinces[outlook.seat]), 5 - 0.7 * ahead
        court = outlook.court + intake
        placed = min(court, room)
        recalled = min(POWER_CARDS[value] - intake, room - placed)
        kept, part = divmod(court - placed, 1)
        ratings[option] = (
            (0 if higher else first * (1 - outbid) ** to_play)
            - tempo * ahead
            + weights.placed * placed
            + weights.recalled * recalled
            + reserve[int(kept)] * (1 - part)
            + reserve[int(kept) + 1] * part
            - keeping(outlook, value)
        )
    return ratings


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
