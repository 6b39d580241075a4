"""A rough price for each card, by which a seat picks the ones to pay with."""

from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.hobbits import CHARACTERS, Character
from tablestream.titles.lotr.pieces import Card, Location

_SYMBOLS = {
    # Fight, Hide, Travel, Friend, Wild
    Location.MORIA: (10, 9, 9, 7, 14),
    Location.HELMS_DEEP: (10, 7, 10, 8, 14),
    Location.SHELOBS_LAIR: (10, 8, 10, 4, 14),
    Location.MORDOR: (5, 5, 13, 5, 14),
}
_YELLOW = {
    Card.ATHELAS: 20,
    Card.MIRUVOR: 6,
    Card.MITHRIL: 30,
    Card.STAFF: 20,
    Card.BELT: 25,
    Card.ELESSAR: 15,
    Card.LEMBAS: 30,
    Card.PHIAL: 25,
}
ORDINARY = 7
"""What the cheapest card of an unseen hand is taken to be worth."""


def _worth(card: Card, scenario: Location, character: Character) -> int:
    if symbol := character.symbols[card]:
        return _SYMBOLS[scenario][symbol - 1] * CARDS[card].symbol_count
    return 0 if card is Card.ATHELAS and scenario is Location.MORDOR else _YELLOW[card]


WORTH = {
    scenario: [{card: _worth(card, scenario, character) for card in Card} for character in CHARACTERS]
    for scenario in _SYMBOLS
}
"""By scenario, then seat, then card."""
