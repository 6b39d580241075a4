"""What a payment asks for, and what has been put towards it."""

from tablestream.rules import Seat, Value
from tablestream.titles.lotr.pieces import Card, Symbol, Token


class Cost(Value, frozen=True):
    """A price: all of its parts together."""

    symbols: tuple[Symbol, ...] = ()
    """Symbols, one entry each. A Wild pays for any, but only a Wild pays for Wild."""
    cards: int = 0
    """How many cards, of any kind."""
    card: Card | None = None
    """One particular card."""
    tokens: tuple[Token, ...] = ()
    any_tokens: int = 0
    """How many life tokens, of any kind."""
    shields: int = 0
    corruption: int = 0
    """How many steps towards Sauron."""
    rolls: int = 0
    """How many rolls of the die."""


class Pledge(Value, frozen=True):
    """A card, a life token or some shields, locked until the payment succeeds or fails."""

    seat: Seat
    card: Card | None = None
    symbols: tuple[Symbol, ...] = ()
    """The symbols that the card pays for. Empty if it counts as a plain card."""
    token: Token | None = None
    shields: int = 0


NOTHING = Cost()
