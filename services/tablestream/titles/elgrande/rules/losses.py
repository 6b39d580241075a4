"""Stack 2: the cards that send caballeros to the province in the open. `disks.py` has the secret ones."""

from tablestream.rules import Decision, Seat
from tablestream.titles.elgrande.actions import DismissCaballero, Step, UseSpecialAction
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import CaballerosDismissed
from tablestream.titles.elgrande.frames import Dismissing, GivingUp, Levying
from tablestream.titles.elgrande.questions import WhichToDismiss, WhichToGiveUp
from tablestream.titles.elgrande.rules import veto
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table

_LEVY = 3


def thinnest(table: Table, owner: Seat, regions: list[Area]) -> int:
    """Return the position of the first region where `owner` has fewest: a forced loss's default."""
    counts = [table.caballeros[region][owner] for region in regions]
    return counts.index(min(counts))


def opponents_with_courts(table: Table, seat: Seat) -> tuple[Seat, ...]:
    return tuple([other for other in table.opponents(seat) if table.courts[other]])


def opponents_in_regions(table: Table, seat: Seat) -> tuple[Seat, ...]:
    return tuple([other for other in table.opponents(seat) if table.open_regions_of(other)])


def opponents_to_levy(table: Table, seat: Seat) -> tuple[Seat, ...]:
    return tuple([other for other in table.opponents(seat) if table.courts[other] or table.open_regions_of(other)])


def players_in_regions(table: Table, seat: Seat) -> tuple[Seat, ...]:
    return tuple([other for other in (*table.opponents(seat), seat) if table.open_regions_of(other)])


def courts_lose_all(game: GameState, step: Step) -> None:
    for victim in opponents_with_courts(game.table, step.seat):
        game.emit(CaballerosDismissed(victim, None, game.table.courts[victim]))


def courts_lose_three(game: GameState, step: Step) -> None:
    for victim in opponents_with_courts(game.table, step.seat):
        game.emit(CaballerosDismissed(victim, None, min(3, game.table.courts[victim])))


def begin_levy(game: GameState, step: Step) -> None:
    game.agenda.append(Levying(step.seat, opponents_to_levy(game.table, step.seat)))


def declare_levy(game: GameState, frame: Levying) -> None:
    rest = frame.victims[1:]
    if rest:
        game.agenda.append(Levying(frame.seat, rest))
    veto.declare(game, Step(frame.seat, Card.OPPONENTS_LOSE_THREE, UseSpecialAction(), frame.victims[0], bool(rest)))


def levy(game: GameState, step: Step) -> None:
    table, victim = game.table, step.victim
    assert victim is not None
    holdings: dict[Area | None, int] = {None: table.courts[victim]} if table.courts[victim] else {}
    holdings.update({region: table.caballeros[region][victim] for region in table.open_regions_of(victim)})
    if len(holdings) > 1 and sum(holdings.values()) > _LEVY:
        game.agenda.append(GivingUp(victim, _LEVY))
    else:
        for source, count in holdings.items():
            game.emit(CaballerosDismissed(victim, source, min(_LEVY, count)))


def ask_own_loss(game: GameState, frame: GivingUp) -> tuple[Decision, ...]:
    table, seat = game.table, frame.seat
    regions = table.open_regions_of(seat)
    options = tuple([DismissCaballero(seat, region) for region in regions])
    if table.courts[seat]:
        return (Decision(seat, WhichToGiveUp(frame.left), (DismissCaballero(seat, None), *options)),)
    return (Decision(seat, WhichToGiveUp(frame.left), options, thinnest(table, seat, regions)),)


def give_up(game: GameState, frame: GivingUp, seat: Seat, action: DismissCaballero) -> None:
    game.emit(CaballerosDismissed(seat, action.region, 1))
    if frame.left > 1:
        game.agenda.append(GivingUp(seat, frame.left - 1))


def begin_dismissals(game: GameState, step: Step) -> None:
    game.agenda.append(Dismissing(step.seat, players_in_regions(game.table, step.seat)))


def ask_dismissal(game: GameState, frame: Dismissing) -> tuple[Decision, ...]:
    owner = frame.victims[0]
    regions = game.table.open_regions_of(owner)
    options = tuple([DismissCaballero(owner, region) for region in regions])
    return (Decision(frame.seat, WhichToDismiss(owner), options, thinnest(game.table, owner, regions)),)


def declare_dismissal(game: GameState, frame: Dismissing, seat: Seat, action: DismissCaballero) -> None:
    rest = frame.victims[1:]
    if rest:
        game.agenda.append(Dismissing(seat, rest))
    veto.declare(game, Step(seat, Card.EACH_LOSES_ONE, action, None, bool(rest)))


def dismiss(game: GameState, step: Step) -> None:
    assert isinstance(step.action, DismissCaballero)
    game.emit(CaballerosDismissed(step.action.owner, step.action.region, 1))
