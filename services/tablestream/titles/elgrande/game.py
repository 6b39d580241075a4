"""The `Game` of El Grande, and its seat counts and table options."""

from collections.abc import Collection
from random import Random
from typing import Self

from tablestream.rules import (
    ONLY_OPTION,
    Action,
    AutoAnswer,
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
from tablestream.titles.elgrande.board import ROUNDS
from tablestream.titles.elgrande.questions import HowManyToCourt
from tablestream.titles.elgrande.rules import agenda, determinization, invariants, rounds, scoring
from tablestream.titles.elgrande.rules.folding import FOLDS
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table
from tablestream.titles.elgrande.view import ElGrandeView, OwnView, public_view

FULL_INTAKE = AutoAnswer("full_intake", "Always bring as many caballeros as I may from the province to my court.")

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
        TableOption(
            "rules",
            "Strict: you must take and place as many caballeros as your cards say, and everybody dials at a general "
            "scoring.",
            ("standard", "strict"),
            "standard",
            since_rules_version=2,
        ),
        TableOption(
            "veto",
            "Off: the two Veto cards are left out, so nobody waits for their holders.",
            ("on", "off"),
            "on",
            since_rules_version=2,
        ),
    ),
    auto_answers=(ONLY_OPTION, FULL_INTAKE),
)


class ElGrande(Game):
    """One game of El Grande."""

    __slots__ = ("_decisions", "_decisions_frame", "table")

    def __init__(self, setup: Setup, chance: Chance, table: Table | None = None) -> None:
        super().__init__(setup, chance)
        self.table = Table.empty(setup) if table is None else table
        # Running on to a decision works out its options, so `required` needn't while the same frame is on top.
        self._decisions: tuple[Decision, ...] = ()
        self._decisions_frame: Frame | None = None

    def start(self) -> list[Event]:
        state = self._state()
        rounds.set_up(state, self.chance)
        agenda.run(state)
        return state.events

    def required(self) -> tuple[Decision, ...]:
        if not self.agenda:
            return ()
        frame = self.agenda[-1]
        if frame is not self._decisions_frame:
            self._decisions, self._decisions_frame = agenda.awaited(self._state()), frame
        return self._decisions

    def auto_answer(self, decision: Decision, wanted: Collection[str]) -> Action | None:
        if type(decision.question) is HowManyToCourt and FULL_INTAKE.name in wanted:
            return decision.options[0]
        # Only a power card is ever asked for with one option, and only from a hand that everybody can work out:
        # whoever has taken a card back holds at least six, of which the others can rule out four.
        return super().auto_answer(decision, wanted)

    def act(self, seat: Seat, action: Action) -> list[Event]:
        state = GameState(self.setup, self.table, self.agenda)
        if decisions := agenda.answer(state, seat, action):
            self._decisions, self._decisions_frame = decisions, self.agenda[-1]
        return state.events

    def _state(self) -> GameState:
        return GameState(self.setup, self.table, self.agenda)

    def apply(self, event: Event) -> None:
        self._decisions_frame = None
        FOLDS[type(event)](self.table, event)

    @property
    def turn(self) -> int:
        return self.table.turn

    def outcome(self) -> Outcome:
        return scoring.outcome(self.table)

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
        determinization.guess_secrets(twin.table, twin.agenda, viewer, rng)
        return twin

    @classmethod
    def imagine(cls, knowledge: Knowledge, rng: Random) -> Self:
        assert isinstance(knowledge.view, ElGrandeView)
        game = cls(knowledge.setup, FastChance(rng), determinization.known_table(knowledge))
        game.agenda, game.asking = list(knowledge.view.agenda), knowledge.asking
        determinization.guess_secrets(game.table, game.agenda, knowledge.seat, rng)
        return game

    def reshuffle(self) -> list[Event]:
        state = self._state()
        rounds.shuffle_stacks(state, self.chance)
        return state.events

    def check(self) -> None:
        invariants.check(self.setup, self.table, self.agenda, self.required())
