"""Bringing caballeros to court: from the province and, once that is empty, from the board."""

from functools import cache

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import RecallCaballero, StopRecalling, TakeCaballeros
from tablestream.titles.elgrande.events import CaballerosRecalled, CaballerosTaken
from tablestream.titles.elgrande.flow import Flow
from tablestream.titles.elgrande.frames import Recalling, TakingCaballeros
from tablestream.titles.elgrande.questions import HowManyToCourt, WhichToRecall


def ask_intake(flow: Flow, frame: TakingCaballeros) -> tuple[Decision, ...]:
    return _intake(frame.seat, frame.limit, min(frame.limit, flow.table.provinces[frame.seat]))


@cache
def _intake(seat: Seat, limit: int, available: int) -> tuple[Decision, ...]:
    return (Decision(seat, HowManyToCourt(limit), tuple(TakeCaballeros(count) for count in range(available, -1, -1))),)


def take_caballeros(flow: Flow, frame: TakingCaballeros, seat: Seat, action: TakeCaballeros) -> None:
    if action.count:
        flow.emit(CaballerosTaken(seat, action.count))
    if action.count < frame.limit and not flow.table.provinces[seat]:
        flow.agenda.append(Recalling(seat, frame.limit - action.count))


def ask_recall(flow: Flow, frame: Recalling) -> tuple[Decision, ...]:
    recalls = [RecallCaballero(region) for region in flow.table.open_regions_of(frame.seat)]
    return (Decision(frame.seat, WhichToRecall(frame.left), (*recalls, StopRecalling()), len(recalls)),)


def recall(flow: Flow, frame: Recalling, seat: Seat, action: Action) -> None:
    if type(action) is RecallCaballero:
        flow.emit(CaballerosRecalled(seat, action.region, 1))
        if frame.left > 1:
            flow.agenda.append(Recalling(seat, frame.left - 1))
