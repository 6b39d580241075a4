"""The answers that a player can give."""

from tablestream.rules import Action, Seat, Value
from tablestream.titles.elgrande.board import Area, Scoreboard
from tablestream.titles.elgrande.cards import Card


class PlayPowerCard(Action, frozen=True):
    """Play a power card for this round."""

    value: int


class TakeCaballeros(Action, frozen=True):
    """Bring caballeros from the province to your court."""

    count: int


class RecallCaballero(Action, frozen=True):
    """Bring one of your caballeros from a region to your court, in place of one that the province lacks."""

    region: Area


class StopRecalling(Action, frozen=True):
    """Leave your other caballeros on the board."""


class TakeActionCard(Action, frozen=True):
    """Take one of the action cards on offer."""

    card: Card


class PlaceCaballero(Action, frozen=True):
    """Put one caballero from your court into an area."""

    area: Area


class StopPlacing(Action, frozen=True):
    """End your placement."""


class UseSpecialActionFirst(Action, frozen=True):
    """Turn to the special action now, and place afterwards. One with nothing to choose is declared at once."""


class UseSpecialAction(Action, frozen=True):
    """Declare a special action that has no target."""


class DeclineSpecialAction(Action, frozen=True):
    """Leave the special action unused."""


class EndSpecialAction(Action, frozen=True):
    """Give up what is left of a stack 1 action."""


class PickCaballero(Action, frozen=True):
    """Choose the next caballero to move. The next question is where to."""

    owner: Seat
    region: Area


class MoveCaballero(Action, frozen=True):
    """Move one caballero."""

    owner: Seat
    source: Area
    destination: Area


class DismissCaballero(Action, frozen=True):
    """Send one caballero to the province, from a region or else from court."""

    owner: Seat
    region: Area | None


class ScoreRegion(Action, frozen=True):
    """Have one region scored."""

    region: Area


class MoveScoreboard(Action, frozen=True):
    """Lay a mobile scoreboard on a region."""

    scoreboard: Scoreboard
    region: Area


class MoveGrande(Action, frozen=True):
    """Move your Grande."""

    region: Area


class MoveKing(Action, frozen=True):
    """Move the King."""

    region: Area


class EvictOpponents(Action, frozen=True):
    """Name the region that your opponents must leave."""

    region: Area


class TakeBackPowerCard(Action, frozen=True):
    """Return a spent power card to your hand, in secret."""

    value: int


class SetDisk(Action, frozen=True):
    """Dial a region, in secret."""

    region: Area


class UseVeto(Action, frozen=True):
    """Spend your Veto to stop this step and the rest of the special action."""


class AllowStep(Action, frozen=True):
    """Let this step happen, and keep your Veto."""


class AllowRest(Action, frozen=True):
    """Let this step and the rest of the special action happen, and keep your Veto."""


class Step(Value, frozen=True):
    """A declared part of a special action, which a Veto can stop. It holds no secret."""

    seat: Seat
    card: Card
    action: Action
    """What the actor chose."""
    victim: Seat | None = None
    """The opponent who is to give up 3 caballeros, for that card alone."""
    more: bool = False
    """Further steps may follow."""
