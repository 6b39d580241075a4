"""The `Game` of Lord of the Rings, and its seat counts and table options."""

from collections.abc import Collection, Sequence
from random import Random
from typing import Self

from tablestream.rules import (
    ONLY_OPTION,
    Action,
    Asking,
    Chance,
    Decision,
    Event,
    FastChance,
    Frame,
    Knowledge,
    Leak,
    Outcome,
    Seat,
    Setup,
    TableOption,
    Traits,
    Viewer,
)
from tablestream.titles.lotr.events import BigShieldsShuffled, DeckShuffled, GameStarted, TilesShuffled
from tablestream.titles.lotr.frames import Arrival
from tablestream.titles.lotr.pieces import Ending, Location
from tablestream.titles.lotr.rules import agenda, invariants
from tablestream.titles.lotr.rules.asking import auto_answers, windows
from tablestream.titles.lotr.rules.determinization import guess_table
from tablestream.titles.lotr.rules.scenarios import tile_stream
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import BIG_SHIELD_STREAM, DECK_STREAM
from tablestream.titles.lotr.rules.table import Table
from tablestream.titles.lotr.view import OwnView, View, own_view, public_view

TRAITS = Traits(
    cooperative=True,
    seat_counts=range(2, 6),
    options=(
        TableOption(
            "sauron", "Where Sauron starts: 15 is easier, and 10 harder.", ("12", "15", "10"), "12", ranks_apart=True
        ),
        TableOption(
            "preparations",
            "At Bag End, the Ring-bearer may roll the die to share out four more cards.",
            ("off", "on"),
            "off",
        ),
        TableOption(
            "rules",
            "Strict: the Ring must be used in each scenario, and its landing space counts; whoever can pay to leave a "
            "safe haven must; and a card may stop short.",
            ("standard", "strict"),
            "standard",
            ranks_apart=True,
            since_rules_version=2,
        ),
    ),
    leaks=frozenset({Leak.WINDOW_SEATS}),
    auto_answers=(ONLY_OPTION,),
)


class LotrGame(GameState):
    """One game of Lord of the Rings."""

    __slots__ = ()

    def start(self) -> list[Event]:
        self.emit(GameStarted(int(self.setup.options["sauron"])))
        self._shuffle_piles()
        self.agenda.append(Arrival(Location.BAG_END))
        return self.run()

    def run(self) -> list[Event]:
        """Run the agenda to the next decision. Return all the events emitted since the last command."""
        agenda.run(self)
        return self._take_events()

    def required(self) -> Sequence[Decision]:
        return agenda.awaited(self) if self.agenda else ()

    def optional(self, seat: Seat) -> Decision | None:
        return windows.any_time(self, seat) if self.agenda and self.table.players[seat].alive else None

    def auto_answer(self, decision: Decision, wanted: Collection[str]) -> Action | None:
        answer = super().auto_answer(decision, wanted)
        return answer if answer is not None and auto_answers.can_answer(self, decision) else None

    def act(self, seat: Seat, action: Action) -> list[Event]:
        agenda.answer(self, seat, action)
        return self._take_events()

    @property
    def turn(self) -> int:
        return self.table.turn

    def outcome(self) -> Outcome:
        table, seats = self.table, self.setup.seats
        if table.ending is None:
            return Outcome((table.marker_value(),) * seats, ())
        winners = tuple(map(Seat, range(seats))) if table.ending is Ending.RING_DESTROYED else ()
        return Outcome((table.score,) * seats, winners, table.ending.name.lower())

    def public_view(self) -> View:
        return public_view(self.table, self.agenda, strict=self.strict)

    def own_view(self, seat: Seat) -> OwnView:
        return own_view(self.table, seat)

    def copy(self) -> Self:
        return self._assemble(self.setup, self.chance.copy(), self.table.copy(), self.agenda, self.asking, self.people)

    def redeal(self, viewer: Viewer, rng: Random) -> Self:
        view = self.view(viewer)
        assert isinstance(view, View)
        return self._assemble(
            self.setup, FastChance(rng), guess_table(view, rng), self.agenda, self.asking, self.people
        )

    @classmethod
    def imagine(cls, knowledge: Knowledge, rng: Random) -> Self:
        view = knowledge.view
        assert isinstance(view, View)
        return cls._assemble(
            knowledge.setup, FastChance(rng), guess_table(view, rng), view.agenda, knowledge.asking, knowledge.people
        )

    def reshuffle(self) -> list[Event]:
        self._shuffle_piles()
        table = self.table
        if table.in_scenario:
            unseen = self.chance.shuffled(tile_stream(table.location), sorted(table.tiles[table.foreseen :]))
            self.emit(TilesShuffled((*table.tiles[: table.foreseen], *unseen)))
        return self._take_events()

    def check(self) -> None:
        invariants.check(self)

    def _shuffle_piles(self) -> None:
        self.emit(DeckShuffled(tuple(self.chance.shuffled(DECK_STREAM, sorted(self.table.deck)))))
        self.emit(BigShieldsShuffled(tuple(self.chance.shuffled(BIG_SHIELD_STREAM, sorted(self.table.big_shields)))))

    def _take_events(self) -> list[Event]:
        events, self.emitted = self.emitted, []
        return events

    @classmethod
    def _assemble(
        cls,
        setup: Setup,
        chance: Chance,
        table: Table,
        frames: Sequence[Frame],
        asking: tuple[Asking, ...],
        people: tuple[Seat, ...],
    ) -> Self:
        # Not through `__init__`, which would lay out an empty table only to have it replaced.
        game = cls.__new__(cls)
        game.setup, game.chance, game.table, game.asking = setup, chance, table, asking
        game.agenda, game.emitted, game.people = list(frames), [], people
        return game
