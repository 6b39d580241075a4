"""What each event does to the table. Stored matches are loaded through this, so a released effect never changes."""

from collections.abc import Callable
from typing import Any

from tablestream.rules import Event, Seat
from tablestream.rules.folding import register
from tablestream.rules.piles import plus, without
from tablestream.titles.elgrande import events as ev
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.rules.table import Table, Veto

FOLDS: dict[type[Event], Callable[[Table, Any], None]] = {}


def _add(table: Table, area: Area, seat: Seat, count: int) -> None:
    counts = list(table.caballeros[area])
    counts[seat] += count
    table.caballeros[area] = tuple(counts)


@register(FOLDS, ev.StackShuffled)
def _stack_shuffled(table: Table, event: ev.StackShuffled) -> None:
    table.stacks[event.stack] = event.cards


@register(FOLDS, ev.GameBegan)
def _game_began(table: Table, event: ev.GameBegan) -> None:
    table.king = event.king
    table.start_player = event.start_player


@register(FOLDS, ev.PlayerSeated)
def _player_seated(table: Table, event: ev.PlayerSeated) -> None:
    table.grandes[event.seat] = event.home
    _add(table, event.home, event.seat, event.at_home)
    table.courts[event.seat] = event.court
    table.provinces[event.seat] = event.province


@register(FOLDS, ev.RoundBegan)
def _round_began(table: Table, event: ev.RoundBegan) -> None:
    table.round = event.round
    table.turn += 1
    table.offer = event.offer
    for stack, cards in table.stacks.items():
        table.stacks[stack] = without(cards, event.offer[stack - 1])


@register(FOLDS, ev.PowerCardPlayed)
def _power_card_played(table: Table, event: ev.PowerCardPlayed) -> None:
    seat = event.seat
    table.power_cards[seat] = event.value
    table.hands[seat] = without(table.hands[seat], event.value)
    table.power_histories[seat] += (event.value,)


@register(FOLDS, ev.PowerCardTakenBack)
def _power_card_taken_back(table: Table, event: ev.PowerCardTakenBack) -> None:
    assert event.value is not None
    table.hands[event.seat] = plus(table.hands[event.seat], (event.value,))
    table.power_histories[event.seat] += (-event.value,)


@register(FOLDS, ev.TurnBegan)
def _turn_began(table: Table, event: ev.TurnBegan) -> None:
    table.turn += 1
    table.actor = event.seat
    table.allowing_rest = ()


@register(FOLDS, ev.CaballerosTaken)
def _caballeros_taken(table: Table, event: ev.CaballerosTaken) -> None:
    table.provinces[event.seat] -= event.count
    table.courts[event.seat] += event.count


@register(FOLDS, ev.CaballerosRecalled)
def _caballeros_recalled(table: Table, event: ev.CaballerosRecalled) -> None:
    _add(table, event.region, event.owner, -event.count)
    table.courts[event.owner] += event.count


@register(FOLDS, ev.ActionCardTaken)
def _action_card_taken(table: Table, event: ev.ActionCardTaken) -> None:
    table.offer = without(table.offer, event.card)
    table.action_cards[event.seat] = event.card


@register(FOLDS, ev.CaballeroPlaced)
def _caballero_placed(table: Table, event: ev.CaballeroPlaced) -> None:
    table.courts[event.seat] -= 1
    _add(table, event.area, event.seat, 1)


@register(FOLDS, ev.CaballerosMoved)
def _caballeros_moved(table: Table, event: ev.CaballerosMoved) -> None:
    _add(table, event.source, event.owner, -event.count)
    _add(table, event.destination, event.owner, event.count)


@register(FOLDS, ev.CaballerosDismissed)
def _caballeros_dismissed(table: Table, event: ev.CaballerosDismissed) -> None:
    if event.region is None:
        table.courts[event.owner] -= event.count
    else:
        _add(table, event.region, event.owner, -event.count)
    table.provinces[event.owner] += event.count


@register(FOLDS, ev.KingMoved)
def _king_moved(table: Table, event: ev.KingMoved) -> None:
    table.king = event.region


@register(FOLDS, ev.GrandeMoved)
def _grande_moved(table: Table, event: ev.GrandeMoved) -> None:
    table.grandes[event.seat] = event.region


@register(FOLDS, ev.ScoreboardMoved)
def _scoreboard_moved(table: Table, event: ev.ScoreboardMoved) -> None:
    table.scoreboards = {region: other for region, other in table.scoreboards.items() if other != event.scoreboard}
    table.scoreboards[event.region] = event.scoreboard


@register(FOLDS, ev.VetoKept)
def _veto_kept(table: Table, event: ev.VetoKept) -> None:
    table.vetoes += (Veto(event.seat, event.last_round),)


@register(FOLDS, ev.VetoUsed, ev.VetoExpired)
def _veto_left(table: Table, event: ev.VetoUsed | ev.VetoExpired) -> None:
    table.vetoes = without(table.vetoes, Veto(event.seat, event.last_round))


@register(FOLDS, ev.StepAllowed)
def _step_allowed(table: Table, event: ev.StepAllowed) -> None:
    if event.rest:
        table.allowing_rest += (event.seat,)


@register(FOLDS, ev.DiskSet)
def _disk_set(table: Table, event: ev.DiskSet) -> None:
    table.disks[event.seat] = event.region


@register(FOLDS, ev.DisksShown)
def _disks_shown(table: Table, event: ev.DisksShown) -> None:
    table.disks = [None] * len(table.seats)


@register(FOLDS, ev.AreaScored)
def _area_scored(table: Table, event: ev.AreaScored) -> None:
    for seat, points in enumerate(event.points):
        table.scores[seat] += points


@register(FOLDS, ev.RoundEnded)
def _round_ended(table: Table, event: ev.RoundEnded) -> None:
    table.start_player = event.start_player
    table.actor = None
    table.offer = ()
    table.allowing_rest = ()
    table.power_cards = [None] * len(table.seats)
    table.action_cards = [None] * len(table.seats)


@register(FOLDS, ev.GeneralScoringBegan)
def _general_scoring_began(table: Table, event: ev.GeneralScoringBegan) -> None:
    table.turn += 1


@register(FOLDS, ev.SpecialActionBegan, ev.SpecialActionDeclined, ev.StepDeclared, ev.CastilloOpened, ev.GameEnded)
def _no_change(table: Table, event: Event) -> None:
    """These events only tell the players what is going on."""
