"""The secret disks: a general scoring, and the four cards that have players dial at the same time."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tablestream.rules import Decision, Seat
from tablestream.rules.piles import without
from tablestream.titles.elgrande.actions import EvictOpponents, SetDisk, Step
from tablestream.titles.elgrande.board import CASTILLO, OPEN_REGIONS, REGIONS, Area
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import (
    CaballerosDismissed,
    CaballerosMoved,
    CaballerosRecalled,
    Disk,
    DiskSet,
    DisksShown,
)
from tablestream.titles.elgrande.frames import Dialling
from tablestream.titles.elgrande.questions import WhereToDial
from tablestream.titles.elgrande.rules import losses, scoring
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table

_SET = {region: SetDisk(region) for region in REGIONS}


def choices(table: Table, frame: Dialling, seat: Seat) -> list[Area]:
    """Return the regions that a seat may dial. They follow from public facts, whatever the other disks say."""
    return _PURPOSES[frame.card].choices(table, frame, seat)


def begin(game: GameState, players: Iterable[Seat], card: Card | None = None, region: Area | None = None) -> None:
    """Have `players` dial. One with no region to choose sets no disk, and one with only one isn't asked."""
    occasion = Dialling((), card, region)
    asked = []
    for seat in sorted(players):
        regions = choices(game.table, occasion, seat)
        if len(regions) > 1:
            asked.append(seat)
        elif regions:
            game.emit(DiskSet(seat, regions[0]))
    _go_on(game, Dialling(tuple(asked), card, region))


def opponents_dial(game: GameState, step: Step) -> None:
    named = step.action.region if isinstance(step.action, EvictOpponents) else None
    begin(game, game.table.opponents(step.seat), step.card, named)


def everyone_dials(game: GameState, step: Step) -> None:
    begin(game, game.table.seats, step.card)


def ask(game: GameState, frame: Dialling) -> tuple[Decision, ...]:
    purpose, question = _PURPOSES[frame.card], WhereToDial(frame.card, frame.region)
    decisions = []
    for seat in frame.seats:
        regions = purpose.choices(game.table, frame, seat)
        default = losses.thinnest(game.table, seat, regions) if purpose.is_loss else 0
        decisions.append(Decision(seat, question, tuple(map(_SET.__getitem__, regions)), default))
    return tuple(decisions)


def answer(game: GameState, frame: Dialling, seat: Seat, action: SetDisk) -> None:
    game.emit(DiskSet(seat, action.region))
    _go_on(game, Dialling(without(frame.seats, seat), frame.card, frame.region))


def _go_on(game: GameState, frame: Dialling) -> None:
    if frame.seats:
        game.agenda.append(frame)
    else:
        _PURPOSES[frame.card].resolve(game, frame)


def _show(game: GameState) -> tuple[Disk, ...]:
    disks = tuple([Disk(Seat(seat), region) for seat, region in enumerate(game.table.disks) if region is not None])
    if disks:
        game.emit(DisksShown(disks))
    return disks


def _out_of_castillo(table: Table, frame: Dialling, seat: Seat) -> list[Area]:
    return list(OPEN_REGIONS[table.king])


def _general_scoring(game: GameState, frame: Dialling) -> None:
    scoring.score_castillo(game)
    for disk in _show(game):
        if count := game.table.caballeros[CASTILLO][disk.seat]:
            game.emit(CaballerosMoved(disk.seat, CASTILLO, disk.region, count))
    scoring.score_regions(game, REGIONS)


def _with_two(table: Table, frame: Dialling, seat: Seat) -> list[Area]:
    regions = table.open_regions_of(seat)
    return [region for region in regions if table.caballeros[region][seat] >= 2] or regions


def _lose_two(game: GameState, frame: Dialling) -> None:
    for disk in _show(game):
        game.emit(CaballerosDismissed(disk.seat, disk.region, min(2, game.table.caballeros[disk.region][disk.seat])))


def _with_any(table: Table, frame: Dialling, seat: Seat) -> list[Area]:
    return table.open_regions_of(seat)


def _lose_all(game: GameState, frame: Dialling) -> None:
    for disk in _show(game):
        game.emit(CaballerosDismissed(disk.seat, disk.region, game.table.caballeros[disk.region][disk.seat]))


def _out_of_named_region(table: Table, frame: Dialling, seat: Seat) -> list[Area]:
    assert frame.region is not None
    return list(REGIONS) if table.caballeros[frame.region][seat] else []


def _evict(game: GameState, frame: Dialling) -> None:
    named = frame.region
    assert named is not None
    for disk in _show(game):
        count = game.table.caballeros[named][disk.seat]
        if disk.region in (named, game.table.king):
            game.emit(CaballerosRecalled(disk.seat, named, count))
        else:
            game.emit(CaballerosMoved(disk.seat, named, disk.region, count))


def _anywhere(table: Table, frame: Dialling, seat: Seat) -> list[Area]:
    return list(REGIONS)


def _score_unique(game: GameState, frame: Dialling) -> None:
    dialled = [disk.region for disk in _show(game)]
    scoring.score_regions(game, [region for region in REGIONS if dialled.count(region) == 1])


class _Purpose(NamedTuple):
    choices: Callable[[Table, Dialling, Seat], list[Area]]
    resolve: Callable[[GameState, Dialling], None]
    is_loss: bool = False


_PURPOSES = {
    None: _Purpose(_out_of_castillo, _general_scoring),
    Card.DIAL_AND_LOSE_TWO: _Purpose(_with_two, _lose_two, is_loss=True),
    Card.DIAL_AND_LOSE_ALL: _Purpose(_with_any, _lose_all, is_loss=True),
    Card.EVICT: _Purpose(_out_of_named_region, _evict),
    Card.DIAL_AND_SCORE: _Purpose(_anywhere, _score_unique),
}
