"""Which items a seat can put towards a cost, without heading into a payment that can't be finished."""

from functools import cache
from itertools import combinations

from tablestream.rules import Action, Seat
from tablestream.rules.piles import minus, without
from tablestream.titles.lotr.actions import PledgeCard, PledgeShields, PledgeToken, Volunteer
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Symbol
from tablestream.titles.lotr.rules.table import Table

_WILD = Symbol.WILD
_MOST_SYMBOLS_ON_A_CARD = max(info.symbol_count for info in CARDS.values())


@cache
def coverings(symbol: Symbol | None, count: int, owed: tuple[Symbol, ...]) -> tuple[tuple[Symbol, ...], ...]:
    """Return each sensible way to set `count` of a symbol against the owed ones: Wilds pay for Wild first."""
    if symbol is not _WILD:
        paid = tuple(due for due in owed if due is symbol)[:count]
        return (paid,) if paid else ()
    ways = dict.fromkeys(combinations(owed, min(count, len(owed))))
    most_wilds = min(count, owed.count(_WILD))
    return tuple(way for way in ways if way.count(_WILD) == most_wilds)


def symbols_short(seat: Seat, hand: tuple[Card, ...], owed: tuple[Symbol, ...]) -> int:
    """Return how many of the owed symbols the hand can't pay for."""
    symbols, unpaid, wilds = CHARACTERS[seat].symbols, list(owed), 0
    for card in hand:
        symbol = symbols[card]
        if symbol is _WILD:
            wilds += CARDS[card].symbol_count
        elif symbol in unpaid:
            for _ in range(min(CARDS[card].symbol_count, unpaid.count(symbol))):
                unpaid.remove(symbol)
    return max(0, len(unpaid) - wilds)


def hand_covers(seat: Seat, hand: tuple[Card, ...], owed: Cost, other_cards: int = 0) -> bool:
    """Return whether a hand, helped by so many unseen cards, could pay the part of a cost that is in cards."""
    if owed.symbols:
        return symbols_short(seat, hand, owed.symbols) <= other_cards * _MOST_SYMBOLS_ON_A_CARD
    return len(hand) + other_cards >= owed.cards and (owed.card is None or owed.card in hand)


def could_cover(table: Table, seat: Seat, helpers: tuple[Seat, ...], owed: Cost) -> bool:
    """Return whether, for all that onlookers know, the hands as they are could pay the part of a cost in cards."""
    player = table.players[seat]
    hidden = len(player.hand) - len(player.known_cards)
    unseen = hidden + sum([len(table.players[helper].hand) for helper in helpers])
    return bool(owed.card and hidden) or hand_covers(seat, player.known_cards, owed, unseen)


def openly_short(table: Table, seats: tuple[Seat, ...], owed: Cost) -> bool:
    """Return whether everybody can see that these seats can't pay together, whatever help they get.

    A small hand doesn't show that, as it can be filled at any time.
    """
    if owed.shields and sum(table.players[seat].shields for seat in seats) < owed.shields:
        return True
    if owed.tokens or owed.any_tokens:
        held = [token for seat in seats for token in table.players[seat].tokens]
        return len(held) < owed.any_tokens or any(token not in held for token in owed.tokens)
    if owed.card is not None:
        known_to_others = (table.players[seat].known_cards for seat in table.living if seat not in seats)
        return any(owed.card in pile for pile in (table.unclaimed, table.spent, *known_to_others))
    return False


def offers(table: Table, seat: Seat, helpers: tuple[Seat, ...], owed: Cost) -> list[Action]:
    """Return what a seat may pledge, given the seats that are still to add to the same payment."""
    if owed.corruption or owed.rolls:
        return [Volunteer()]
    player = table.players[seat]
    other_cards = sum([len(table.players[helper].hand) for helper in helpers])
    if not hand_covers(seat, player.hand, owed, other_cards):
        return []
    found: list[Action] = []
    if owed.symbols:
        found += _symbol_offers(seat, player.hand, owed.symbols, other_cards)
    elif owed.cards:
        found += map(PledgeCard, dict.fromkeys(player.hand))
    elif owed.card is not None:
        found.append(PledgeCard(owed.card))
    if owed.tokens or owed.any_tokens:
        found += [
            PledgeToken(token) for token in dict.fromkeys(player.tokens) if owed.any_tokens or token in owed.tokens
        ]
    if owed.shields:
        least = max(1, owed.shields - sum(table.players[helper].shields for helper in helpers))
        found += map(PledgeShields, range(least, min(owed.shields, player.shields) + 1))
    return found


def _symbol_offers(seat: Seat, hand: tuple[Card, ...], owed: tuple[Symbol, ...], other_cards: int) -> list[Action]:
    symbols = CHARACTERS[seat].symbols
    found: list[Action] = []
    for card in dict.fromkeys(hand):
        ways = coverings(symbols[card], CARDS[card].symbol_count, owed)
        for way in ways:
            # Only where there is a choice can a Wild be spent on the wrong symbol.
            if len(ways) == 1 or hand_covers(seat, without(hand, card), Cost(minus(owed, way)), other_cards):
                found.append(PledgeCard(card, way))
    return found
