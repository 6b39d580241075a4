"""The items of the agenda. None holds a secret, so every view shows the whole agenda."""

from tablestream.rules import Frame, Seat, Value
from tablestream.titles.elgrande.actions import Step
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.cards import Card


class Caballero(Value, frozen=True):
    """One caballero on the board."""

    owner: Seat
    area: Area


class PlayingPowerCard(Frame, frozen=True):
    """A player is to play a power card, and then the others who haven't."""

    seat: Seat


class TakingTurns(Frame, frozen=True):
    """The round's remaining turns follow, and then its end."""

    seats: tuple[Seat, ...]
    """Whose turns haven't begun, in order."""


class AdvancingRound(Frame, frozen=True):
    """The next round begins or, after the last, the game ends."""


class TakingCaballeros(Frame, frozen=True):
    """A player is to bring caballeros from the province to court."""

    seat: Seat
    limit: int


class Recalling(Frame, frozen=True):
    """A player whose province is empty may make up the shortfall from regions."""

    seat: Seat
    left: int


class TakingActionCard(Frame, frozen=True):
    """A player is to take an action card."""

    seat: Seat


class Placing(Frame, frozen=True):
    """A player may place caballeros next to the King or in the Castillo."""

    seat: Seat
    left: int
    may_defer: bool = False
    """Nothing is placed yet, and the special action, which is the frame below, may still go first."""


class OfferingSpecialAction(Frame, frozen=True):
    """A player may use the special action of a card from stacks 2 to 5."""

    seat: Seat
    card: Card


class Intriguing(Frame, frozen=True):
    """A player may begin, or go on with, the special action of a stack 1 card."""

    seat: Seat
    card: Card
    moved: tuple[Caballero, ...] = ()
    """The caballeros that it has moved, where they now stand. None moves twice."""
    placed: int = 0
    """How many it has placed from court."""
    source: Area | None = None
    """The region that all must come from, once the first move has settled that."""
    picked: Caballero | None = None
    """The caballero chosen to move next."""


class AskingVeto(Frame, frozen=True):
    """Holders of a Veto may stop the step in the frame below."""

    seats: tuple[Seat, ...]
    """Who is still to be asked, in order."""


class CarryingOut(Frame, frozen=True):
    """A declared step takes effect. If more may follow, the frame below is the rest of the special action."""

    step: Step


class Levying(Frame, frozen=True):
    """Opponents are to give up 3 caballeros each, one player a step."""

    seat: Seat
    victims: tuple[Seat, ...]


class GivingUp(Frame, frozen=True):
    """A player is to choose caballeros of their own to lose."""

    seat: Seat
    left: int


class Dismissing(Frame, frozen=True):
    """The actor is to choose one caballero of each player to lose, one player a step."""

    seat: Seat
    victims: tuple[Seat, ...]


class TakingBackPowerCard(Frame, frozen=True):
    """A player is to choose the power card to take back."""

    seat: Seat


class Dialling(Frame, frozen=True):
    """Players are setting their disks, all at once. After the last, the disks are shown and take effect."""

    seats: tuple[Seat, ...]
    """Who is still to choose."""
    card: Card | None
    """The card that calls for the disks. Unset in a general scoring."""
    region: Area | None
    """The region that an eviction names."""
