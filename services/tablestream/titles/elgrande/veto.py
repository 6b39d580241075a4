"""The Veto: keeping one, and putting each declared step of a special action to those who hold one."""

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import AllowRest, AllowStep, Step, UseVeto
from tablestream.titles.elgrande.events import StepAllowed, StepDeclared, VetoKept, VetoUsed
from tablestream.titles.elgrande.flow import Flow
from tablestream.titles.elgrande.frames import AskingVeto, CarryingOut
from tablestream.titles.elgrande.questions import WhetherToVeto


def keep(flow: Flow, seat: Seat) -> None:
    """Lay a Veto that was just taken in front of its taker."""
    flow.emit(VetoKept(seat, flow.next_round()))


def declare(flow: Flow, step: Step) -> None:
    """Have a step carried out, unless a holder stops it. If `step.more`, push the rest of the action first."""
    table = flow.table
    flow.agenda.append(CarryingOut(step))
    if table.vetoes:
        holders = {veto.seat for veto in table.vetoes}.difference(table.allowing_rest)
        if asked := tuple([seat for seat in table.opponents(step.seat) if seat in holders]):
            flow.emit(StepDeclared(step))
            flow.agenda.append(AskingVeto(asked))


def ask(flow: Flow, frame: AskingVeto) -> tuple[Decision, ...]:
    declared = flow.agenda[-2]
    assert isinstance(declared, CarryingOut)
    options = (AllowStep(), AllowRest(), UseVeto()) if declared.step.more else (AllowStep(), UseVeto())
    return (Decision(frame.seats[0], WhetherToVeto(declared.step), options),)


def answer(flow: Flow, frame: AskingVeto, seat: Seat, action: Action) -> None:
    if type(action) is UseVeto:
        oldest = next(veto for veto in flow.table.vetoes if veto.seat == seat)
        flow.emit(VetoUsed(seat, oldest.last_round))
        stopped = flow.agenda.pop()
        assert isinstance(stopped, CarryingOut)
        if stopped.step.more:
            flow.agenda.pop()
    else:
        flow.emit(StepAllowed(seat, type(action) is AllowRest))
        if len(frame.seats) > 1:
            flow.agenda.append(AskingVeto(frame.seats[1:]))
