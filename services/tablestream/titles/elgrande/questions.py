"""What a player can be asked."""

from tablestream.rules import Question, Seat
from tablestream.titles.elgrande.actions import Step
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.cards import Card


class WhichPowerCard(Question, frozen=True):
    """Which power card do you play?"""

    round: int


class HowManyToCourt(Question, frozen=True):
    """How many caballeros do you take from the province?"""

    limit: int


class WhichToRecall(Question, frozen=True):
    """The province is empty: do you take a caballero from a region?"""

    left: int


class WhichActionCard(Question, frozen=True):
    """Which action card do you take?"""


class WhereToPlace(Question, frozen=True):
    """Where does the next caballero of your placement go?"""

    left: int
    may_defer: bool
    """The special action may go first instead."""
    compulsory: bool = False
    """All that are left must be placed, as under `rules=strict`."""


class WhetherToUse(Question, frozen=True):
    """Do you use the special action of a card from stacks 2 to 5, and on what?"""

    card: Card


class WhichCaballero(Question, frozen=True):
    """Which caballero does your stack 1 action move next, or where does it place one?"""

    card: Card
    done: int


class WhereToMove(Question, frozen=True):
    """Where does this caballero go?"""

    card: Card
    done: int
    owner: Seat
    source: Area


class WhichToGiveUp(Question, frozen=True):
    """Which of your caballeros goes to the province?"""

    left: int


class WhichToDismiss(Question, frozen=True):
    """Which of this player's caballeros do you send to the province?"""

    owner: Seat


class WhichToTakeBack(Question, frozen=True):
    """Which spent power card do you take back?"""


class WhereToDial(Question, frozen=True):
    """Which region do you set on your secret disk?"""

    card: Card | None
    """The card that calls for the disks. Unset in a general scoring."""
    region: Area | None
    """The region that an eviction names."""


class WhetherToVeto(Question, frozen=True):
    """Do you stop this step?"""

    step: Step
