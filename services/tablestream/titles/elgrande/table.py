"""The pieces, cards and scores, and how each event changes them."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import msgspec

from tablestream.rules import Event, Seat, Value
from tablestream.titles.elgrande import events
from tablestream.titles.elgrande.board import (
    OPEN_REGIONS,
    POWER_CARDS,
    SCOREBOARD_VALUES,
    VALUES,
    Area,
    Scoreboard,
    Values,
)
from tablestream.titles.elgrande.cards import STACKS, Card

T = TypeVar("T")


class Veto(Value, frozen=True):
    """A Veto that lies face up."""

    seat: Seat
    last_round: int


class Table(msgspec.Struct, kw_only=True, gc=False):
    """Lists go by seat. What the lists and dictionaries hold is immutable, so that copies and views can share it."""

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
    """This round's."""
    power_histories: list[tuple[int, ...]]
    """Each value played and, negated, each taken back. It bounds what the others can believe about a hand."""

    stacks: dict[int, tuple[Card, ...]]
    """The cards not yet turned up, top first. With 11 a stack and 9 rounds, none that goes under comes up again."""
    offer: tuple[Card, ...] = ()
    action_cards: list[Card | None]
    """This round's."""
    vetoes: tuple[Veto, ...] = ()
    """The oldest first."""
    allowing_rest: tuple[Seat, ...] = ()
    """The holders of a Veto who have let the rest of this turn's special action pass."""

    @classmethod
    def empty(cls, seats: int) -> Self:
        """Return the table as it is before any event."""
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
            stacks=dict(STACKS),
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


def without(items: tuple[T, ...], item: T) -> tuple[T, ...]:
    """Return `items` less the first that equals `item`."""
    position = items.index(item)
    return items[:position] + items[position + 1 :]


def _add(table: Table, area: Area, seat: Seat, count: int) -> None:
    counts = list(table.caballeros[area])
    counts[seat] += count
    table.caballeros[area] = tuple(counts)


def _stack_shuffled(table: Table, event: events.StackShuffled) -> None:
    table.stacks[event.stack] = event.cards


def _game_began(table: Table, event: events.GameBegan) -> None:
    table.king = event.king
    table.start_player = event.start_player


def _player_seated(table: Table, event: events.PlayerSeated) -> None:
    table.grandes[event.seat] = event.home
    _add(table, event.home, event.seat, event.at_home)
    table.courts[event.seat] = event.court
    table.provinces[event.seat] = event.province


def _round_began(table: Table, event: events.RoundBegan) -> None:
    table.round = event.round
    table.turn += 1
    table.offer = event.offer
    for stack, cards in table.stacks.items():
        table.stacks[stack] = without(cards, event.offer[stack - 1])


def _power_card_played(table: Table, event: events.PowerCardPlayed) -> None:
    seat = event.seat
    table.power_cards[seat] = event.value
    table.hands[seat] = without(table.hands[seat], event.value)
    table.power_histories[seat] += (event.value,)


def _power_card_taken_back(table: Table, event: events.PowerCardTakenBack) -> None:
    assert event.value is not None
    table.hands[event.seat] = tuple(sorted((*table.hands[event.seat], event.value)))
    table.power_histories[event.seat] += (-event.value,)


def _turn_began(table: Table, event: events.TurnBegan) -> None:
    table.turn += 1
    table.actor = event.seat
    table.allowing_rest = ()


def _caballeros_taken(table: Table, event: events.CaballerosTaken) -> None:
    table.provinces[event.seat] -= event.count
    table.courts[event.seat] += event.count


def _caballeros_recalled(table: Table, event: events.CaballerosRecalled) -> None:
    _add(table, event.region, event.owner, -event.count)
    table.courts[event.owner] += event.count


def _action_card_taken(table: Table, event: events.ActionCardTaken) -> None:
    table.offer = without(table.offer, event.card)
    table.action_cards[event.seat] = event.card


def _caballero_placed(table: Table, event: events.CaballeroPlaced) -> None:
    table.courts[event.seat] -= 1
    _add(table, event.area, event.seat, 1)


def _caballeros_moved(table: Table, event: events.CaballerosMoved) -> None:
    _add(table, event.source, event.owner, -event.count)
    _add(table, event.destination, event.owner, event.count)


def _caballeros_dismissed(table: Table, event: events.CaballerosDismissed) -> None:
    if event.region is None:
        table.courts[event.owner] -= event.count
    else:
        _add(table, event.region, event.owner, -event.count)
    table.provinces[event.owner] += event.count


def _king_moved(table: Table, event: events.KingMoved) -> None:
    table.king = event.region


def _grande_moved(table: Table, event: events.GrandeMoved) -> None:
    table.grandes[event.seat] = event.region


def _scoreboard_moved(table: Table, event: events.ScoreboardMoved) -> None:
    table.scoreboards = {region: other for region, other in table.scoreboards.items() if other != event.scoreboard}
    table.scoreboards[event.region] = event.scoreboard


def _veto_kept(table: Table, event: events.VetoKept) -> None:
    table.vetoes += (Veto(event.seat, event.last_round),)


def _veto_left(table: Table, event: events.VetoUsed | events.VetoExpired) -> None:
    table.vetoes = without(table.vetoes, Veto(event.seat, event.last_round))


def _step_allowed(table: Table, event: events.StepAllowed) -> None:
    if event.rest:
        table.allowing_rest += (event.seat,)


def _disk_set(table: Table, event: events.DiskSet) -> None:
    table.disks[event.seat] = event.region


def _disks_shown(table: Table, event: events.DisksShown) -> None:
    table.disks = [None] * len(table.seats)


def _area_scored(table: Table, event: events.AreaScored) -> None:
    for seat, points in enumerate(event.points):
        table.scores[seat] += points


def _round_ended(table: Table, event: events.RoundEnded) -> None:
    table.start_player = event.start_player
    table.actor = None
    table.offer = ()
    table.allowing_rest = ()
    table.power_cards = [None] * len(table.seats)
    table.action_cards = [None] * len(table.seats)


def _general_scoring_began(table: Table, event: events.GeneralScoringBegan) -> None:
    table.turn += 1


def _announced(table: Table, event: Event) -> None:
    """The event only tells the players what is going on."""


CHANGES: dict[type[Event], Callable[[Table, Any], None]] = {
    events.StackShuffled: _stack_shuffled,
    events.GameBegan: _game_began,
    events.PlayerSeated: _player_seated,
    events.RoundBegan: _round_began,
    events.PowerCardPlayed: _power_card_played,
    events.TurnBegan: _turn_began,
    events.CaballerosTaken: _caballeros_taken,
    events.CaballerosRecalled: _caballeros_recalled,
    events.ActionCardTaken: _action_card_taken,
    events.CaballeroPlaced: _caballero_placed,
    events.SpecialActionBegan: _announced,
    events.SpecialActionDeclined: _announced,
    events.CaballerosMoved: _caballeros_moved,
    events.CaballerosDismissed: _caballeros_dismissed,
    events.KingMoved: _king_moved,
    events.GrandeMoved: _grande_moved,
    events.ScoreboardMoved: _scoreboard_moved,
    events.PowerCardTakenBack: _power_card_taken_back,
    events.VetoKept: _veto_kept,
    events.StepDeclared: _announced,
    events.StepAllowed: _step_allowed,
    events.VetoUsed: _veto_left,
    events.VetoExpired: _veto_left,
    events.DiskSet: _disk_set,
    events.DisksShown: _disks_shown,
    events.CastilloOpened: _announced,
    events.AreaScored: _area_scored,
    events.RoundEnded: _round_ended,
    events.GeneralScoringBegan: _general_scoring_began,
    events.GameEnded: _announced,
}
