"""The game in progress, as the rules' functions see it."""

from tablestream.rules import Chance, Event, Game, Setup
from tablestream.titles.lotr.folding import FOLDS
from tablestream.titles.lotr.table import Table


class Journey(Game):
    """A table, an agenda, and the events of the command being carried out.

    A frame comes off the agenda before its function runs, which puts back whatever is still to be done. The agenda
    is a stack, so what is added last happens first.
    """

    __slots__ = ("emitted", "table")

    def __init__(self, setup: Setup, chance: Chance) -> None:
        super().__init__(setup, chance)
        self.table = Table.empty(setup.seats)
        self.emitted: list[Event] = []

    def apply(self, event: Event) -> None:
        FOLDS[type(event)](self.table, event)

    def emit(self, event: Event) -> None:
        """Apply an event, and add it to the current command's."""
        FOLDS[type(event)](self.table, event)
        self.emitted.append(event)
