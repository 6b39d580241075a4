"""What can happen to the table, and what each viewer sees of it. `rules/folding.py` has the effect of each."""

from typing import ClassVar

from msgspec.structs import replace

from tablestream.rules import Event, Seat, SecretEvent, Viewer
from tablestream.titles.lotr.actions import UseGandalfCard
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, Face, GandalfCard, Location, Symbol, Tile, Token


class GameStarted(Event, frozen=True):
    """The hobbits stand on 0, and seat 0 has the Ring."""

    sauron: int
    """Where Sauron stands."""


class DeckShuffled(SecretEvent, frozen=True):
    """The deck of hobbit cards was shuffled."""

    cards: tuple[Card, ...]
    """The new order, top first. Only in an export."""

    def redact(self, viewer: Viewer) -> Event:
        return DeckShuffled(())


class DeckRefilled(SecretEvent, frozen=True):
    """The deck was empty, so the discard pile was shuffled to make a new one."""

    cards: tuple[Card, ...]
    """The new order, top first. Only in an export."""

    def redact(self, viewer: Viewer) -> Event:
        return DeckRefilled(())


class TilesShuffled(SecretEvent, frozen=True):
    """The face-down tiles were shuffled."""

    tiles: tuple[Tile, ...]
    """The new order, top first. Only in an export."""

    def redact(self, viewer: Viewer) -> Event:
        return TilesShuffled(())


class BigShieldsShuffled(SecretEvent, frozen=True):
    """The face-down shields were shuffled."""

    values: tuple[int, ...]
    """The new order, top first. Only in an export."""

    def redact(self, viewer: Viewer) -> Event:
        return BigShieldsShuffled(())


class LocationReached(Event, frozen=True):
    """The hobbits moved on. Markers start at 0, every tile is face down, and the Ring-bearer is active."""

    location: Location


class HavenStepStarted(Event, frozen=True):
    """A step of a safe haven began."""

    location: Location
    number: int
    """Which step, from 1."""


class TurnStarted(Event, frozen=True):
    """A seat became the active player."""

    seat: Seat


class CardsDrawn(SecretEvent, frozen=True):
    """A seat took hobbit cards from the top of the deck."""

    reveals: ClassVar[bool] = True
    seat: Seat
    count: int
    cards: tuple[Card, ...]
    """The cards. Only that seat sees them."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else replace(self, cards=())


class CardsDealt(SecretEvent, frozen=True):
    """A seat was dealt its share of a safe haven's feature cards."""

    reveals: ClassVar[bool] = True
    seat: Seat
    count: int
    cards: tuple[Card, ...]
    """The cards. Only that seat sees them."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else replace(self, cards=())


class CardsSetAside(SecretEvent, frozen=True):
    """A safe haven's remaining feature cards left the game, unseen."""

    count: int
    cards: tuple[Card, ...]
    """The cards. Only in an export."""

    def redact(self, viewer: Viewer) -> Event:
        return replace(self, cards=())


class CardPassed(SecretEvent, frozen=True):
    """A seat handed a card to another, face down."""

    reveals: ClassVar[bool] = True
    seat: Seat
    """Who gave it."""
    receiver: Seat
    card: Card | None
    """The card. Only those two see it."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer in (self.seat, self.receiver) else replace(self, card=None)


class CardTurnedUp(Event, frozen=True):
    """The top hobbit card was shown to everybody."""

    reveals: ClassVar[bool] = True
    card: Card
    to_share: bool
    """It waits on the table to be shared out. Otherwise it set an event's price, and was discarded."""


class CardShared(Event, frozen=True):
    """A seat got one of the cards from the Preparations."""

    seat: Seat
    card: Card


class CardWon(Event, frozen=True):
    """A seat took a feature card from the board."""

    seat: Seat
    card: Card


class CardsForfeited(Event, frozen=True):
    """Feature cards that nobody had won left the game."""

    cards: tuple[Card, ...]


class CardPlayed(Event, frozen=True):
    """A seat played a card for its symbols."""

    reveals: ClassVar[bool] = True
    seat: Seat
    card: Card
    line: Symbol
    stop_after: int | None = None
    """With `rules=strict`, it stopped short after so many spaces. None if all of its symbols counted."""


class YellowCardPlayed(Event, frozen=True):
    """A seat played a yellow card."""

    reveals: ClassVar[bool] = True
    seat: Seat
    card: Card
    beneficiary: Seat | None
    """Who benefits. Unset for the Staff."""


class CardDiscarded(Event, frozen=True):
    """A seat threw a card away of its own accord."""

    reveals: ClassVar[bool] = True
    seat: Seat
    card: Card


class TileTurnedUp(Event, frozen=True):
    """The active player turned up the top tile."""

    reveals: ClassVar[bool] = True
    seat: Seat
    tile: Tile


class TilesForeseen(SecretEvent, frozen=True):
    """A seat looked at the top tiles."""

    reveals: ClassVar[bool] = True
    seat: Seat
    count: int
    tiles: tuple[Tile, ...]
    """The tiles, top first. Only that seat sees them."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else replace(self, tiles=())


class TilesOrdered(SecretEvent, frozen=True):
    """A seat put back the tiles that it had looked at."""

    seat: Seat
    tiles: tuple[Tile, ...]
    """The tiles, top first. Only that seat sees them."""

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else replace(self, tiles=())


class MarkerMoved(Event, frozen=True):
    """A line's marker moved: one space, or several at once by the Ring."""

    line: Symbol
    space: int
    """Where it stands now."""


class ShieldsGained(Event, frozen=True):
    """A seat gained shields."""

    seat: Seat
    count: int


class BigShieldDrawn(Event, frozen=True):
    """A seat took the top face-down shield."""

    reveals: ClassVar[bool] = True
    seat: Seat
    value: int
    """How many shields it is worth."""


class TokenGained(Event, frozen=True):
    """A seat gained a life token."""

    seat: Seat
    token: Token


class DieRolled(Event, frozen=True):
    """A seat rolled the die."""

    reveals: ClassVar[bool] = True
    seat: Seat
    face: Face


class HobbitMoved(Event, frozen=True):
    """A hobbit moved on the corruption line."""

    seat: Seat
    steps: int
    """How far towards Sauron. Negative for healing."""
    position: int
    """Where it stands now."""


class SauronMoved(Event, frozen=True):
    """Sauron came closer."""

    steps: int
    position: int
    """Where he stands now."""


class HobbitEliminated(Event, frozen=True):
    """A hobbit is out. It loses its cards and life tokens, and its shields count only for the score."""

    reveals: ClassVar[bool] = True
    seat: Seat
    cards: tuple[Card, ...]
    """The hand that it discards."""
    active: Seat
    """The active player from now on."""


class EventStarted(Event, frozen=True):
    """The event marker advanced, and that event box takes effect."""

    challenge: Challenge


class EventSkipped(Event, frozen=True):
    """The event marker advanced, and Gandalf's Magic passed over that event box."""

    challenge: Challenge


class CardPledged(Event, frozen=True):
    """A seat put a card towards the payment."""

    reveals: ClassVar[bool] = True
    seat: Seat
    card: Card
    symbols: tuple[Symbol, ...]
    """The symbols that it pays for. Empty if it counts as a plain card."""


class TokenPledged(Event, frozen=True):
    """A seat put a life token towards the payment."""

    seat: Seat
    token: Token


class ShieldsPledged(Event, frozen=True):
    """A seat put shields towards the payment."""

    seat: Seat
    count: int


class Volunteered(Event, frozen=True):
    """A seat took on the steps or the rolls that were asked for."""

    seat: Seat


class Declined(Event, frozen=True):
    """A seat chose to pay or give nothing, or nothing more."""

    seat: Seat


class PledgesSpent(Event, frozen=True):
    """The payment was covered, and all that was pledged is gone."""


class PledgesReturned(Event, frozen=True):
    """The payment fell short, and all that was pledged went back."""


class ChallengeSettled(Event, frozen=True):
    """A payment or a condition was met, or not. The consequences follow."""

    challenge: Challenge
    met: bool
    seat: Seat | None
    """For whom, where each player is asked apart."""


class GandalfCalled(Event, frozen=True):
    """A seat paid for Gandalf's help."""

    seat: Seat
    shields: int
    """What it paid."""
    hope: UseGandalfCard | None = None
    """The pick that it hopes for, if it said."""


class GandalfCardUsed(Event, frozen=True):
    """The active player picked a Gandalf card, which is now spent."""

    seat: Seat
    card: GandalfCard
    beneficiary: Seat | None
    """Who benefits from Foresight, Healing or Persistence."""


class RingPutOn(Event, frozen=True):
    """The Ring-bearer used the Ring, which can't be used again in this scenario."""

    seat: Seat
    forced: bool = False
    """Under `rules=strict`, the scenario was about to end with the Ring unused."""


class ScenarioEnded(Event, frozen=True):
    """The main line is complete, or the sixth event is over."""

    location: Location


class RingPassed(Event, frozen=True):
    """The Ring has a bearer for the next location, who may be the same as before."""

    seat: Seat


class TokensReturned(Event, frozen=True):
    """Everybody handed back their life tokens."""


class AttemptStarted(Event, frozen=True):
    """At Mount Doom, where nobody is Ring-bearer, the active player tries to destroy the Ring."""

    seat: Seat


class GameEnded(Event, frozen=True):
    """The game is over. Always the last event."""

    outcome: Ending
    score: int
    """Everybody's score: `marker_value`, plus `shields` if the Ring was destroyed."""
    shields: int
    """All the shields still held, those of eliminated hobbits included."""
    marker_value: int
    """The number under the main line's marker; 0 before Moria, and 20 in Lothlórien."""
