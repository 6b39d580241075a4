"""What everybody sees of the table, and what one seat sees besides."""

from collections.abc import Sequence

from tablestream import rules
from tablestream.rules import Frame, Seat, Value
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.costs import Pledge
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Ending, GandalfCard, Hobbit, Location, Symbol, Tile, Token
from tablestream.titles.lotr.rules.table import Table


class PlayerView(Value, frozen=True):
    """What everybody sees of one seat. What it has pledged is left out."""

    hobbit: Hobbit
    alive: bool
    position: int
    """Its place on the corruption line."""
    shields: int
    tokens: tuple[Token, ...]
    """Its life tokens, one entry each."""
    hand_size: int
    known_cards: tuple[Card, ...]
    """Those of its cards that everybody saw it take, and can be sure that it still has."""
    min_hidden_features: int
    """At least so many of its other cards are feature cards, going by what was dealt and played."""


class Marker(Value, frozen=True):
    """How far a line has come."""

    line: Symbol
    space: int
    """Where its marker stands, from 0."""


class GivenCard(Value, frozen=True):
    """A card that the viewer passed face down."""

    receiver: Seat
    card: Card


class OwnView(Value, frozen=True):
    """What only one seat sees."""

    seat: Seat
    hand: tuple[Card, ...]
    """Its cards, in the order of their numbers."""
    foreseen_tiles: tuple[Tile, ...]
    """The coming tiles that it knows through Foresight, the next one first."""
    given_cards: tuple[GivenCard, ...]
    """The cards that it has passed, as long as it can be sure that they are still there."""


class View(rules.View, frozen=True):
    """The table as one viewer sees it."""

    players: tuple[PlayerView, ...]
    """The hobbits, by seat."""
    sauron: int
    """Sauron's place on the corruption line."""
    location: Location
    in_scenario: bool
    """A scenario is being played. False in a safe haven, at the token check and at Mount Doom."""
    turn: int
    """Counts the turns, the havens' steps and the attempts at Mount Doom."""
    active: Seat
    """The active player, who need not be the one deciding."""
    ring_bearer: Seat | None
    """Who has the Ring. Unset at Mount Doom."""
    ring_used: bool
    """The Ring has been put on in this scenario."""
    markers: tuple[Marker, ...]
    """The board's lines, the main one first. Empty in a safe haven."""
    events_passed: int
    """How many of the board's six events have begun or been skipped."""
    tiles_left: int
    """How many tiles are face down."""
    turned_tiles: tuple[Tile, ...]
    """The tiles turned up on this board, the latest last."""
    foreseer: Seat | None
    """Who knows the coming tiles through Foresight, if anybody."""
    foreseen_count: int
    """How many tiles `foreseer` knows."""
    deck_size: int
    """How many hobbit cards are face down."""
    discards: tuple[Card, ...]
    """The discarded hobbit cards, the latest last."""
    cards_to_share: tuple[Card, ...]
    """The cards from the Preparations that are still to be shared out."""
    unclaimed_cards: tuple[Card, ...]
    """The feature cards that haven't been dealt or won, wherever they belong."""
    set_aside: tuple[Location, ...]
    """For each feature card that was set aside unseen, the safe haven that it came from."""
    spent_cards: tuple[Card, ...]
    """The feature cards that have been used or lost, the latest last."""
    big_shields: tuple[int, ...]
    """The values of the face-down shields, from low to high. Their order is secret."""
    gandalf_cards: tuple[GandalfCard, ...]
    """The Gandalf cards that are unused."""
    pledges: tuple[Pledge, ...]
    """What has been put towards the current payment."""
    agenda: tuple[Frame, ...]
    """What is to happen next, as a stack with its top last."""
    score: int
    """The final score, or what a loss would score now."""
    outcome: Ending | None
    """How the game ended, once it has."""
    own: OwnView | None = None
    """The viewer's secrets. Unset for a spectator."""
    strict: bool = False
    """The table plays with `rules=strict`."""


def public_view(table: Table, agenda: Sequence[Frame], *, strict: bool = False) -> View:
    """Return what a spectator sees."""
    players = [
        PlayerView(
            character.hobbit,
            player.alive,
            player.position,
            player.shields,
            player.tokens,
            len(player.hand),
            player.known_cards,
            player.min_hidden_features,
        )
        for player, character in zip(table.players, CHARACTERS, strict=False)
    ]
    return View(
        players=tuple(players),
        sauron=table.sauron,
        location=table.location,
        in_scenario=table.in_scenario,
        turn=table.turn,
        active=table.active,
        ring_bearer=table.bearer,
        ring_used=table.ring_used,
        markers=tuple(map(Marker, table.markers, table.markers.values())),
        events_passed=table.events_passed,
        tiles_left=len(table.tiles),
        turned_tiles=table.turned_tiles,
        foreseer=table.foreseer,
        foreseen_count=table.foreseen,
        deck_size=len(table.deck),
        discards=table.discards,
        cards_to_share=table.to_share,
        unclaimed_cards=table.unclaimed,
        set_aside=tuple([home for card in table.set_aside if (home := CARDS[card].home)]),
        spent_cards=table.spent,
        big_shields=tuple(sorted(table.big_shields)),
        gandalf_cards=table.gandalf_cards,
        pledges=table.pledges,
        agenda=tuple(agenda),
        score=table.marker_value() if table.ending is None else table.score,
        outcome=table.ending,
        strict=strict,
    )


def own_view(table: Table, seat: Seat) -> OwnView:
    """Return a seat's secrets."""
    foreseen = table.tiles[: table.foreseen] if table.foreseer == seat else ()
    given: tuple[GivenCard, ...] = ()
    for other in table.living:
        if gifts := table.players[other].gifts:
            given += tuple([GivenCard(other, card) for giver, card in gifts if giver == seat])
    return OwnView(seat, table.players[seat].hand, foreseen, given)
