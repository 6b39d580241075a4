"""The items of the agenda. None holds a secret, so the view shows them all."""

from typing import TypeAlias

from tablestream.rules import Frame, Seat
from tablestream.titles.lotr.actions import UseGandalfCard
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.pieces import Challenge, Colour, Face, Location, Symbol, Tile


class Arrival(Frame, frozen=True):
    """The hobbits reach the next location."""

    location: Location


class HavenStep(Frame, frozen=True):
    """A step of the current safe haven begins."""

    number: int
    """Which, from 1."""


class NextTurn(Frame, frozen=True):
    """A turn begins."""

    seat: Seat
    """Whose. If that hobbit is out by then, the next living one's."""


class TilePhase(Frame, frozen=True):
    """The active player is to turn up a tile."""

    seat: Seat


class CardPhase(Frame, frozen=True):
    """The active player is to play a card, or not."""

    seat: Seat
    first_colour: Colour | None = None
    """The colour of the card already played this turn, if any."""


class Advance(Frame, frozen=True):
    """A line moves on, and the seat takes what each space shows."""

    seat: Seat
    line: Symbol
    steps: int


class LineChoice(Frame, frozen=True):
    """The seat is to choose the line that a tile or the Ring moves."""

    seat: Seat
    steps: int
    by_ring: bool


class Payment(Frame, frozen=True):
    """Seats are asked, one after another, to pay."""

    challenge: Challenge
    seats: tuple[Seat, ...]
    """Who is being asked, and then who is still to be."""
    owed: Cost
    last_chance: bool = False
    """The cost is compulsory, and the window for a rescue has been offered."""
    second_round: bool = False
    """The group's first round fell short, and this one is the last."""


class Rest(Frame, frozen=True):
    """The seat is to draw two cards or heal."""

    seat: Seat


class Gift(Frame, frozen=True):
    """The seat may hand over a card, face down."""

    seat: Seat
    receiver: Seat | None = None
    """Who gets it. Unset if the giver chooses."""


class Sharing(Frame, frozen=True):
    """The Ring-bearer shares out the cards of the Preparations."""

    seat: Seat
    turned_up: bool = False
    """The cards are on the table."""


class GandalfPick(Frame, frozen=True):
    """The active player is to pick a Gandalf card."""

    caller: Seat
    hope: UseGandalfCard | None = None
    """The pick that the caller hopes for, if it said."""


class TileOrdering(Frame, frozen=True):
    """The seat is to put back the tiles that Foresight showed."""

    seat: Seat


class MountDoom(Frame, frozen=True):
    """The hobbits try, one by one, to destroy the Ring."""

    seat: Seat | None = None
    """Who is trying. Unset before the first attempt."""


class PendingTile(Frame, frozen=True):
    """A tile takes effect, after a window."""

    seat: Seat
    """Who turned it up."""
    tile: Tile
    waiting: tuple[Seat, ...] = ()


class Lull(Frame, frozen=True):
    """A tile or a card has been dealt with. The scenario ends here if it is finished; otherwise there is a window."""

    waiting: tuple[Seat, ...] = ()


class PendingEvent(Frame, frozen=True):
    """The board's next event happens, after a window."""

    chained: bool = False
    """The event before it set it off, so no line can be moved first."""
    waiting: tuple[Seat, ...] = ()


class PendingRoll(Frame, frozen=True):
    """The seat rolls the die, after a window."""

    seat: Seat
    for_ring: bool = False
    """The roll decides how far the Ring moves a line."""
    waiting: tuple[Seat, ...] = ()


class RollResult(Frame, frozen=True):
    """The seat suffers its roll, after a window."""

    seat: Seat
    face: Face
    waiting: tuple[Seat, ...] = ()


class TokenCheck(Frame, frozen=True):
    """Missing life tokens are counted and the Ring changes hands, after a window."""

    spared: Seat | None = None
    """Whom Athelas protects."""
    waiting: tuple[Seat, ...] = ()


class Rescue(Frame, frozen=True):
    """A window in which to help a seat that can't make the compulsory payment below it."""

    seat: Seat
    waiting: tuple[Seat, ...] = ()


Window: TypeAlias = PendingTile | Lull | PendingEvent | PendingRoll | RollResult | TokenCheck | Rescue
"""A frame that first asks the seats in `waiting`. Until it comes to the top of the agenda, that is empty."""

Personal: TypeAlias = TilePhase | CardPhase | Advance | LineChoice | Rest | Gift | PendingRoll
"""A frame that is dropped if its seat has been eliminated by the time it comes up."""
