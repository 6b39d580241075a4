"""The answers that a player can give."""

from tablestream.rules import Action, Seat
from tablestream.titles.lotr.pieces import Card, GandalfCard, Symbol, Tile, Token


class TurnUpTile(Action, frozen=True):
    """Turns up the next event tile."""


class PlayCard(Action, frozen=True):
    """Plays a white or grey card, to move a line one space for each symbol."""

    card: Card
    line: Symbol
    stop_after: int | None = None
    """With `rules=strict`, it stops short after so many spaces. None if all of its symbols count."""


class DrawCards(Action, frozen=True):
    """Draws two hobbit cards."""


class Heal(Action, frozen=True):
    """Moves the seat's hobbit one step away from Sauron."""


class EndTurn(Action, frozen=True):
    """Plays no second card."""


class ChooseLine(Action, frozen=True):
    """Names the line that a tile or the Ring moves."""

    line: Symbol


class PledgeCard(Action, frozen=True):
    """Puts a card towards the payment."""

    card: Card
    symbols: tuple[Symbol, ...] = ()
    """The owed symbols that it pays for. Empty if it counts as a plain card."""


class PledgeToken(Action, frozen=True):
    """Puts a life token towards the payment."""

    token: Token


class PledgeShields(Action, frozen=True):
    """Puts shields towards the payment."""

    count: int


class Volunteer(Action, frozen=True):
    """Takes on the steps or the rolls that are asked for."""


class Decline(Action, frozen=True):
    """Pays or gives nothing, or nothing more. In a group's payment, what the seat has pledged stays."""


class GiveCard(Action, frozen=True):
    """Hands a card over."""

    card: Card
    receiver: Seat


class OrderTiles(Action, frozen=True):
    """Puts back the tiles that Foresight showed."""

    tiles: tuple[Tile, ...]
    """Their new order, the next one first."""


class CarryOn(Action, frozen=True):
    """Lets a window pass."""


class PlayYellowCard(Action, frozen=True):
    """Plays a yellow card."""

    card: Card
    beneficiary: Seat | None = None
    """Who benefits. Unset for the Staff, which helps everybody."""


class UseGandalfCard(Action, frozen=True):
    """Picks a Gandalf card."""

    card: GandalfCard
    beneficiary: Seat | None = None
    """Who benefits from Foresight, Healing or Persistence."""
    line: Symbol | None = None
    """The line that Guidance moves. Unset if it goes towards a payment."""


class CallGandalf(Action, frozen=True):
    """Pays 5 shields, so that the active player picks a Gandalf card."""

    hope: UseGandalfCard | None = None
    """The pick that the caller hopes for, which everybody sees. Calls with one are in the optional decision."""


class PutOnRing(Action, frozen=True):
    """Rolls the die, and then moves a line without taking what its spaces show."""


class DiscardCard(Action, frozen=True):
    """Throws a card away, for nothing."""

    card: Card
