"""What everybody sees of the table, and what one seat sees besides."""

from collections.abc import Sequence

from tablestream.rules import Frame, Seat, Value, View
from tablestream.titles.elgrande.board import POWER_CARDS, REGIONS, VALUES, Area, Scoreboard
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.rules.table import Table, Veto


class RegionView(Value, frozen=True):
    """One region."""

    region: Area
    values: tuple[int, ...]
    """What first, second and third place pay now, with any scoreboard."""
    caballeros: tuple[int, ...]
    scoreboard: Scoreboard | None


class PlayerView(Value, frozen=True):
    """What everybody knows of one player."""

    score: int
    court: int
    province: int
    grande: Area
    power_card: int | None
    """The value played this round."""
    action_card: Card | None
    """The card taken this round."""
    power_cards_held: int
    power_cards_spent: int
    disk_set: bool


class OwnView(Value, frozen=True):
    """What only one player sees."""

    power_cards: tuple[int, ...]
    """The values in hand, rising. The others are spent."""
    disk: Area | None
    """The region dialled, until the disks are shown."""


class ElGrandeView(View, frozen=True):
    """The table as one viewer sees it. It never says what the Castillo holds: count the events."""

    round: int
    turn: int
    """Goes up with each round's power cards, each player's turn and each general scoring."""
    start_player: Seat
    actor: Seat | None
    """Whose turn it is. Unset while power cards are played, and in a general scoring."""
    king: Area
    regions: tuple[RegionView, ...]
    players: tuple[PlayerView, ...]
    offer: tuple[Card, ...]
    """The action cards that can still be taken this round, by stack."""
    vetoes: tuple[Veto, ...]
    allowing_rest: tuple[Seat, ...]
    """The holders of a Veto who have let the rest of this turn's special action pass."""
    agenda: tuple[Frame, ...]
    """What is going on and what follows, as a stack with its top last. Empty once the game is over."""
    own: OwnView | None = None
    """The viewer's secrets. Unset for a spectator."""


def public_view(table: Table, agenda: Sequence[Frame]) -> ElGrandeView:
    """Return what a spectator sees."""
    caballeros, scoreboards = table.caballeros, table.scoreboards
    regions = [
        RegionView(region, table.values(region), caballeros[region], scoreboards[region])
        if region in scoreboards
        else RegionView(region, VALUES[region], caballeros[region], None)
        for region in REGIONS
    ]
    players = [
        PlayerView(
            table.scores[seat],
            table.courts[seat],
            table.provinces[seat],
            table.grandes[seat],
            table.power_cards[seat],
            table.action_cards[seat],
            len(hand),
            len(POWER_CARDS) - len(hand),
            table.disks[seat] is not None,
        )
        for seat, hand in enumerate(table.hands)
    ]
    return ElGrandeView(
        table.round,
        table.turn,
        table.start_player,
        table.actor,
        table.king,
        tuple(regions),
        tuple(players),
        table.offer,
        table.vetoes,
        table.allowing_rest,
        tuple(agenda),
    )
