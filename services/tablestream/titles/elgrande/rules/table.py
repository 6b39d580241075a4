"""Where every piece and card is, and the scores."""

from typing import Self

import msgspec

from tablestream.rules import Seat, Setup, Value
from tablestream.titles.elgrande.board import (
    OPEN_REGIONS,
    POWER_CARDS,
    SCOREBOARD_VALUES,
    VALUES,
    Area,
    Scoreboard,
    Values,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.rules import variants


class Veto(Value, frozen=True):
    """A Veto that lies face up."""

    seat: Seat
    last_round: int


class Table(msgspec.Struct, kw_only=True, gc=False):
    """All of a game but its agenda. Lists are indexed by seat, and their items are immutable, so copies share them."""

    seats: tuple[Seat, ...]
    round: int = 0
    turn: int = 0
    start_player: Seat = Seat(0)
    actor: Seat | None = None

    king: Area = Area.NEW_CASTILE
    grandes: list[Area]
    scoreboards: dict[Area, Scoreboard]
    caballeros: dict[Area, tuple[int, ...]]
    courts: list[int]
    provinces: list[int]
    scores: list[int]
    disks: list[Area | None]

    hands: list[tuple[int, ...]]
    power_cards: list[int | None]
    """The value that each seat played this round."""
    power_histories: list[tuple[int, ...]]
    """Each value played and, negated, each taken back. It bounds what the others can believe about a hand."""

    stacks: dict[int, tuple[Card, ...]]
    """The cards not yet turned up, top first. A stack lasts all 9 rounds, so none that goes under comes up again."""
    offer: tuple[Card, ...] = ()
    action_cards: list[Card | None]
    """The card that each seat took this round."""
    vetoes: tuple[Veto, ...] = ()
    """The oldest first."""
    allowing_rest: tuple[Seat, ...] = ()
    """The holders of a Veto who have let the rest of this turn's special action pass."""

    @classmethod
    def empty(cls, setup: Setup) -> Self:
        """Return the table as it is before any event."""
        seats = setup.seats
        return cls(
            seats=tuple(map(Seat, range(seats))),
            grandes=[Area.NEW_CASTILE] * seats,
            scoreboards={},
            caballeros=dict.fromkeys(Area, (0,) * seats),
            courts=[0] * seats,
            provinces=[0] * seats,
            scores=[0] * seats,
            disks=[None] * seats,
            hands=[tuple(POWER_CARDS)] * seats,
            power_cards=[None] * seats,
            power_histories=[()] * seats,
            stacks=variants.stacks(setup),
            action_cards=[None] * seats,
        )

    def copy(self) -> Self:
        """Return an independent copy."""
        twin = msgspec.structs.replace(self)
        twin.grandes = self.grandes.copy()
        twin.scoreboards = self.scoreboards.copy()
        twin.caballeros = self.caballeros.copy()
        twin.courts = self.courts.copy()
        twin.provinces = self.provinces.copy()
        twin.scores = self.scores.copy()
        twin.disks = self.disks.copy()
        twin.hands = self.hands.copy()
        twin.power_cards = self.power_cards.copy()
        twin.power_histories = self.power_histories.copy()
        twin.stacks = self.stacks.copy()
        twin.action_cards = self.action_cards.copy()
        return twin

    def values(self, area: Area) -> Values:
        """Return what an area pays now."""
        scoreboard = self.scoreboards.get(area)
        return VALUES[area] if scoreboard is None else SCOREBOARD_VALUES[scoreboard]

    def opponents(self, seat: Seat) -> tuple[Seat, ...]:
        """Return the other seats, clockwise from the left of `seat`."""
        return self.seats[seat + 1 :] + self.seats[:seat]

    def open_regions_of(self, seat: Seat) -> list[Area]:
        """Return the open regions where `seat` has a caballero."""
        caballeros = self.caballeros
        return [region for region in OPEN_REGIONS[self.king] if caballeros[region][seat]]

    def spent(self, seat: Seat) -> tuple[int, ...]:
        """Return the power cards that aren't in a seat's hand."""
        hand = self.hands[seat]
        return tuple([value for value in POWER_CARDS if value not in hand])
