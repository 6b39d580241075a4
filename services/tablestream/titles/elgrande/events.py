"""What can happen to the table, and what each viewer sees of it. `rules/folding.py` has the effect of each."""

from typing import ClassVar

from tablestream.rules import Event, Seat, SecretEvent, Value, Viewer
from tablestream.titles.elgrande.actions import Step
from tablestream.titles.elgrande.board import Area, Scoreboard
from tablestream.titles.elgrande.cards import Card


class Disk(Value, frozen=True):
    """What one player dialled."""

    seat: Seat
    region: Area


class StackShuffled(SecretEvent, frozen=True):
    """The cards of a stack that haven't been turned up were shuffled."""

    stack: int
    cards: tuple[Card, ...]
    """Their order, top first. Empty except in an export."""

    def redact(self, viewer: Viewer) -> Event:
        return StackShuffled(self.stack, ())


class GameBegan(Event, frozen=True):
    """The King's first region and the first start player were settled."""

    king: Area
    start_player: Seat


class PlayerSeated(Event, frozen=True):
    """A player got their pieces."""

    seat: Seat
    home: Area
    at_home: int
    court: int
    province: int


class RoundBegan(Event, frozen=True):
    """A round began, and the top card of each stack was turned up."""

    reveals: ClassVar[bool] = True

    round: int
    offer: tuple[Card, ...]
    """The five action cards on offer, by stack."""


class PowerCardPlayed(Event, frozen=True):
    """A player played a power card, which is now spent."""

    seat: Seat
    value: int


class TurnBegan(Event, frozen=True):
    """A player's turn began."""

    seat: Seat


class CaballerosTaken(Event, frozen=True):
    """Caballeros went from the province to their owner's court."""

    seat: Seat
    count: int


class CaballerosRecalled(Event, frozen=True):
    """Caballeros went from a region to their owner's court."""

    owner: Seat
    region: Area
    count: int


class ActionCardTaken(Event, frozen=True):
    """A player took an action card."""

    seat: Seat
    card: Card


class CaballeroPlaced(Event, frozen=True):
    """A caballero went from its owner's court to an area."""

    seat: Seat
    area: Area


class SpecialActionBegan(Event, frozen=True):
    """The actor declared the special action, or its first step. A Veto may still stop it."""

    seat: Seat
    card: Card


class SpecialActionDeclined(Event, frozen=True):
    """The actor left the special action unused, or it was impossible."""

    seat: Seat
    card: Card


class CaballerosMoved(Event, frozen=True):
    """Caballeros went from one area to another."""

    owner: Seat
    source: Area
    destination: Area
    count: int


class CaballerosDismissed(Event, frozen=True):
    """Caballeros went to the province, from a region or else from court."""

    owner: Seat
    region: Area | None
    count: int


class KingMoved(Event, frozen=True):
    """The King moved."""

    region: Area


class GrandeMoved(Event, frozen=True):
    """A player's Grande moved."""

    seat: Seat
    region: Area


class ScoreboardMoved(Event, frozen=True):
    """A mobile scoreboard was laid on a region. The one that it left, if any, has its own values again."""

    scoreboard: Scoreboard
    region: Area


class PowerCardTakenBack(SecretEvent, frozen=True):
    """A spent power card returned to its owner's hand."""

    seat: Seat
    value: int | None
    """The card's value. Unset for everybody but its owner."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else PowerCardTakenBack(self.seat, None)


class VetoKept(Event, frozen=True):
    """A player who took a Veto laid it face up."""

    seat: Seat
    last_round: int


class StepDeclared(Event, frozen=True):
    """A step was put to the holders of a Veto. A step that nobody can stop just happens."""

    step: Step


class StepAllowed(Event, frozen=True):
    """A holder of a Veto let a step pass."""

    seat: Seat
    rest: bool
    """They let the rest of the special action pass too."""


class VetoUsed(Event, frozen=True):
    """A player spent a Veto. The declared step and the rest of the special action are lost."""

    seat: Seat
    last_round: int


class VetoExpired(Event, frozen=True):
    """An unused Veto left the game."""

    seat: Seat
    last_round: int


class DiskSet(SecretEvent, frozen=True):
    """A player set their secret disk."""

    seat: Seat
    region: Area | None
    """The region dialled. Unset for everybody but the disk's owner."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else DiskSet(self.seat, None)


class DisksShown(Event, frozen=True):
    """All the disks that were set were shown, and are free again."""

    reveals: ClassVar[bool] = True

    disks: tuple[Disk, ...]


class CastilloOpened(Event, frozen=True):
    """The Castillo was opened. Its scoring follows, and shows what it holds."""

    reveals: ClassVar[bool] = True


class AreaScored(Event, frozen=True):
    """One area was scored."""

    area: Area
    values: tuple[int, ...]
    """Its three current values. With 3 players only two places pay, and with 2 players one."""
    caballeros: tuple[int, ...]
    points: tuple[int, ...]
    """What each seat gained, bonuses included."""
    king_here: bool
    grandes_here: tuple[Seat, ...]
    first_place_only: bool


class RoundEnded(Event, frozen=True):
    """A round's last turn ended."""

    round: int
    returned: tuple[Card, ...]
    """The cards that nobody took, which went under their stacks."""
    start_player: Seat
    """Who played the lowest power card, and so starts the next round."""


class GeneralScoringBegan(Event, frozen=True):
    """A general scoring began."""

    round: int


class GameEnded(Event, frozen=True):
    """The game ended. No event follows."""

    scores: tuple[int, ...]
    winners: tuple[Seat, ...]
