"""The game as a rule function sees it: its table and agenda, and the way to emit an event."""

from tablestream.rules import Event, Frame, Setup
from tablestream.titles.elgrande.board import LAST_ROUND, ROUNDS
from tablestream.titles.elgrande.rules.folding import FOLDS
from tablestream.titles.elgrande.rules.table import Table


class GameState:
    """A rule reads `table`, changes it through `emit` alone, and pushes what is to come onto `agenda`."""

    __slots__ = ("agenda", "events", "setup", "table")

    def __init__(self, setup: Setup, table: Table, agenda: list[Frame]) -> None:
        self.setup = setup
        self.table = table
        self.agenda = agenda
        self.events: list[Event] = []

    def emit(self, event: Event) -> None:
        """Apply an event, and add it to the current command's events."""
        FOLDS[type(event)](self.table, event)
        self.events.append(event)

    def next_round(self) -> int:
        """Return the next round that this game plays, or the last if it has been reached."""
        later = (number for number in ROUNDS[self.setup.options["length"]] if number > self.table.round)
        return next(later, LAST_ROUND)
