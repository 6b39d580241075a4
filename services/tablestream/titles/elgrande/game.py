"""El Grande as a state machine: which rule handles each frame of the agenda."""

from collections.abc import Callable
from random import Random
from typing import Any, Self

from tablestream.rules import (
    Action,
    Chance,
    Decision,
    Event,
    FastChance,
    Frame,
    Game,
    Knowledge,
    Outcome,
    Seat,
    Setup,
    TableOption,
    Traits,
    Viewer,
)
from tablestream.titles.elgrande import (
    court,
    disks,
    favours,
    frames,
    guessing,
    intrigue,
    invariants,
    losses,
    rounds,
    scoring,
    specials,
    turns,
    veto,
)
from tablestream.titles.elgrande.board import ROUNDS
from tablestream.titles.elgrande.flow import Flow
from tablestream.titles.elgrande.table import CHANGES, Table
from tablestream.titles.elgrande.view import ElGrandeView, OwnView, public_view

TRAITS = Traits(
    cooperative=False,
    seat_counts=range(2, 6),
    options=(
        TableOption("length", "The full game has nine rounds, the short one six.", tuple(ROUNDS), "full", True),
        TableOption(
            "start_player",
            "The seat that plays the first power card.",
            ("random", "0", "1", "2", "3", "4"),
            "random",
            min_seats={"2": 3, "3": 4, "4": 5},
        ),
    ),
)

_ASK: dict[type[Frame], Callable[[Flow, Any], tuple[Decision, ...]]] = {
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

_ANSWER: dict[type[Frame], Callable[[Flow, Any, Seat, Any], None]] = {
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

_RUN: dict[type[Frame], Callable[[Flow, Any], None]] = {
    frames.AdvancingRound: rounds.advance_round,
    frames.TakingTurns: rounds.next_turn,
    frames.CarryingOut: specials.carry_out,
    frames.Levying: losses.declare_levy,
}
"""The frames that ask nothing, and what each does once taken off the agenda."""


class ElGrande(Game):
    """One game of El Grande."""

    __slots__ = ("_decisions", "_decisions_frame", "table")

    def __init__(self, setup: Setup, chance: Chance, table: Table | None = None) -> None:
        super().__init__(setup, chance)
        self.table = Table.empty(setup.seats) if table is None else table
        # Running on to a decision works out its options, so `required` needn't while the same frame is on top.
        self._decisions: tuple[Decision, ...] = ()
        self._decisions_frame: Frame | None = None

    def start(self) -> list[Event]:
        flow = self._flow()
        rounds.set_up(flow, self.chance)
        return self._run_on(flow)

    def required(self) -> tuple[Decision, ...]:
        if not self.agenda:
            return ()
        frame = self.agenda[-1]
        if frame is not self._decisions_frame:
            self._decisions, self._decisions_frame = _ASK[type(frame)](self._flow(), frame), frame
        return self._decisions

    def act(self, seat: Seat, action: Action) -> list[Event]:
        flow = Flow(self.setup, self.table, self.agenda)
        frame = self.agenda.pop()
        _ANSWER[type(frame)](flow, frame, seat, action)
        return self._run_on(flow)

    def _run_on(self, flow: Flow) -> list[Event]:
        agenda = self.agenda
        while agenda:
            frame = agenda[-1]
            kind = type(frame)
            if kind in _RUN:
                _RUN[kind](flow, agenda.pop())
                continue
            decisions = _ASK[kind](flow, frame)
            first = decisions[0]
            # Only the number of legal power cards can depend on a secret, so that question is never skipped.
            if len(first.options) > 1 or kind is frames.PlayingPowerCard:
                self._decisions, self._decisions_frame = decisions, frame
                break
            _ANSWER[kind](flow, agenda.pop(), first.seat, first.options[0])
        return flow.events

    def _flow(self) -> Flow:
        return Flow(self.setup, self.table, self.agenda)

    def apply(self, event: Event) -> None:
        self._decisions_frame = None
        CHANGES[type(event)](self.table, event)

    @property
    def turn(self) -> int:
        return self.table.turn

    def outcome(self) -> Outcome:
        return scoring.standing(self.table)

    def public_view(self) -> ElGrandeView:
        return public_view(self.table, self.agenda)

    def own_view(self, seat: Seat) -> OwnView:
        return OwnView(self.table.hands[seat], self.table.disks[seat])

    def copy(self) -> Self:
        twin = type(self)(self.setup, self.chance.copy(), self.table.copy())
        twin.agenda, twin.asking = self.agenda.copy(), self.asking
        twin._decisions, twin._decisions_frame = self._decisions, self._decisions_frame
        return twin

    def redeal(self, viewer: Viewer, rng: Random) -> Self:
        twin = type(self)(self.setup, FastChance(rng), self.table.copy())
        twin.agenda, twin.asking = self.agenda.copy(), self.asking
        guessing.redraw(twin.table, twin.agenda, viewer, rng)
        return twin

    @classmethod
    def imagine(cls, knowledge: Knowledge, rng: Random) -> Self:
        assert isinstance(knowledge.view, ElGrandeView)
        game = cls(knowledge.setup, FastChance(rng), guessing.known_table(knowledge))
        game.agenda, game.asking = list(knowledge.view.agenda), knowledge.asking
        guessing.redraw(game.table, game.agenda, knowledge.seat, rng)
        return game

    def reshuffle(self) -> list[Event]:
        flow = self._flow()
        rounds.shuffle_stacks(flow, self.chance)
        return flow.events

    def check(self) -> None:
        invariants.check(self.setup, self.table, self.agenda, self.required())
