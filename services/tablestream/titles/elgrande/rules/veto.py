"""The Veto: keeping one, and putting each declared step of a special action to those who hold one."""

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import AllowRest, AllowStep, Step, UseVeto
from tablestream.titles.elgrande.events import StepAllowed, StepDeclared, VetoKept, VetoUsed
from tablestream.titles.elgrande.frames import AskingVeto, CarryingOut
from tablestream.titles.elgrande.questions import WhetherToVeto
from tablestream.titles.elgrande.rules.state import GameState


def keep(game: GameState, seat: Seat) -> None:
    """Lay a Veto that was just taken in front of its taker."""
    game.emit(VetoKept(seat, game.next_round()))


def declare(game: GameState, step: Step) -> None:
    """Have a step carried out, unless a holder stops it. If `step.more`, push the rest of the action first."""
    table = game.table
    game.agenda.append(CarryingOut(step))
    if table.vetoes:
        holders = {veto.seat for veto in table.vetoes}.difference(table.allowing_rest)
        if asked := tuple([seat for seat in table.opponents(step.seat) if seat in holders]):
            game.emit(StepDeclared(step))
            game.agenda.append(AskingVeto(asked))


def ask(game: GameState, frame: AskingVeto) -> tuple[Decision, ...]:
    declared = game.agenda[-2]
    assert isinstance(declared, CarryingOut)
    options = (AllowStep(), AllowRest(), UseVeto()) if declared.step.more else (AllowStep(), UseVeto())
    return (Decision(frame.seats[0], WhetherToVeto(declared.step), options),)


def answer(game: GameState, frame: AskingVeto, seat: Seat, action: Action) -> None:
    if type(action) is UseVeto:
        oldest = next(veto for veto in game.table.vetoes if veto.seat == seat)
        game.emit(VetoUsed(seat, oldest.last_round))
        stopped = game.agenda.pop()
        assert isinstance(stopped, CarryingOut)
        if stopped.step.more:
            game.agenda.pop()
    else:
        game.emit(StepAllowed(seat, type(action) is AllowRest))
        if len(frame.seats) > 1:
            game.agenda.append(AskingVeto(frame.seats[1:]))
