"""Runs the agenda: which rule handles each kind of frame."""

from collections.abc import Callable
from typing import Any

from tablestream.rules import Action, Decision, Frame, Seat
from tablestream.titles.elgrande import frames
from tablestream.titles.elgrande.rules import court, disks, favours, intrigue, losses, rounds, specials, turns, veto
from tablestream.titles.elgrande.rules.state import GameState

_ASK: dict[type[Frame], Callable[[GameState, Any], tuple[Decision, ...]]] = {
    frames.PlayingPowerCard: rounds.ask_power_card,
    frames.TakingCaballeros: court.ask_intake,
    frames.Recalling: court.ask_recall,
    frames.TakingActionCard: turns.ask_action_card,
    frames.Placing: turns.ask_placement,
    frames.OfferingSpecialAction: specials.ask,
    frames.Intriguing: intrigue.ask,
    frames.AskingVeto: veto.ask,
    frames.GivingUp: losses.ask_own_loss,
    frames.Dismissing: losses.ask_dismissal,
    frames.TakingBackPowerCard: favours.ask_take_back,
    frames.Dialling: disks.ask,
}
"""The frames that ask something. Each is still on top of the agenda."""

_ANSWER: dict[type[Frame], Callable[[GameState, Any, Seat, Any], None]] = {
    frames.PlayingPowerCard: rounds.play_power_card,
    frames.TakingCaballeros: court.take_caballeros,
    frames.Recalling: court.recall,
    frames.TakingActionCard: turns.take_action_card,
    frames.Placing: turns.place,
    frames.OfferingSpecialAction: specials.answer,
    frames.Intriguing: intrigue.answer,
    frames.AskingVeto: veto.answer,
    frames.GivingUp: losses.give_up,
    frames.Dismissing: losses.declare_dismissal,
    frames.TakingBackPowerCard: favours.take_back,
    frames.Dialling: disks.answer,
}
"""What an answer does. The frame has been taken off the agenda."""

_RUN: dict[type[Frame], Callable[[GameState, Any], None]] = {
    frames.AdvancingRound: rounds.advance_round,
    frames.TakingTurns: rounds.next_turn,
    frames.CarryingOut: specials.carry_out,
    frames.Levying: losses.declare_levy,
}
"""The frames that ask nothing, and what each does once taken off the agenda."""


def run(game: GameState) -> tuple[Decision, ...]:
    """Work through the agenda until somebody has to decide, or the game ends. Return what it then waits for."""
    agenda = game.agenda
    while agenda:
        frame = agenda[-1]
        kind = type(frame)
        if kind in _RUN:
            _RUN[kind](game, agenda.pop())
            continue
        decisions = _ASK[kind](game, frame)
        first = decisions[0]
        # Only the number of legal power cards can depend on a secret, so that question is never skipped.
        if len(first.options) > 1 or kind is frames.PlayingPowerCard:
            return decisions
        _ANSWER[kind](game, agenda.pop(), first.seat, first.options[0])
    return ()


def answer(game: GameState, seat: Seat, action: Action) -> tuple[Decision, ...]:
    """Carry out a legal action, and `run` on."""
    frame = game.agenda.pop()
    _ANSWER[type(frame)](game, frame, seat, action)
    return run(game)


def awaited(game: GameState) -> tuple[Decision, ...]:
    """Return the decisions that the top frame waits for."""
    frame = game.agenda[-1]
    return _ASK[type(frame)](game, frame)
