"""What a payment asks for, and what has been put towards it."""

from tablestream.rules import Seat, Value
from tablestream.titles.lotr.pieces import Card, Symbol, Token


class Cost(Value, frozen=True):
    """A price: all of its parts together."""

    symbols: tuple[Symbol, ...] = ()
    """Symbols, one entry each. A Wild pays for any, but only a Wild pays for Wild."""
    cards: int = 0
    """So many cards of any kind."""
    card: Card | None = None
    """This very card."""
    tokens: tuple[Token, ...] = ()
    """These life tokens."""
    any_tokens: int = 0
    """So many life tokens of any kind."""
    shields: int = 0
    """So many shields."""
    corruption: int = 0
    """So many steps towards Sauron."""
    rolls: int = 0
    """So many rolls of the die."""


class Pledge(Value, frozen=True):
    """A card, a life token or some shields, locked until the payment succeeds or fails."""

    seat: Seat
    """Whose it is."""
    card: Card | None = None
    """The card, if it is one."""
    symbols: tuple[Symbol, ...] = ()
    """The symbols that the card pays for. Empty if it counts as a plain card."""
    token: Token | None = None
    """The life token, if it is one."""
    shields: int = 0
    """How many shields, if it is shields."""


NOTHING = Cost()
