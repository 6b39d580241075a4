"""The five characters, and what sets each apart."""

from typing import NamedTuple

from tablestream.titles.lotr.cards import CARDS, HOBBIT_CARDS
from tablestream.titles.lotr.pieces import Card, Colour, Hobbit, Symbol

_PRINTED = {card: info.symbol for card, info in CARDS.items()}
_WHITE_IS_WILD = _PRINTED | {card: Symbol.WILD for card in HOBBIT_CARDS if CARDS[card].colour is Colour.WHITE}


class Character(NamedTuple):
    """A hobbit's ability, as its differences from the ordinary rules."""

    hobbit: Hobbit
    ability: str
    symbols: dict[Card, Symbol | None] = _PRINTED
    """The best symbol that each card counts as in this hobbit's hand."""
    worst_roll: int = 3
    """The most steps or cards that one roll costs."""
    needs_both_colours: bool = True
    token_kinds_needed: int = 3
    draws_after_scenario: int = 0


CHARACTERS = (
    Character(Hobbit.FRODO, "white hobbit cards count as Wild", symbols=_WHITE_IS_WILD),
    Character(Hobbit.SAM, "a roll costs 1 step or 1 card at most", worst_roll=1),
    Character(Hobbit.PIPPIN, "may play two cards of one colour", needs_both_colours=False),
    Character(Hobbit.MERRY, "needs only two kinds of life token", token_kinds_needed=2),
    Character(Hobbit.FATTY, "draws 2 cards after each scenario", draws_after_scenario=2),
)
"""By seat."""
