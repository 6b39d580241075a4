"""What the table options `rules` and `veto` say. A `Setup` that doesn't name one has its default."""

from tablestream.rules import Setup
from tablestream.titles.elgrande.cards import STACKS, Card

_WITHOUT_VETOES = {stack: tuple(card for card in cards if card is not Card.VETO) for stack, cards in STACKS.items()}


def is_strict(setup: Setup) -> bool:
    """Return whether intake and placement are compulsory, and everybody dials at a general scoring."""
    return setup.options.get("rules") == "strict"


def stacks(setup: Setup) -> dict[int, tuple[Card, ...]]:
    """Return the cards that stacks 1 to 4 begin with."""
    return dict(_WITHOUT_VETOES if setup.options.get("veto") == "off" else STACKS)
