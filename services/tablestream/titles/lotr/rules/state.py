"""The game as a rule function sees it: its table and agenda, and the way to emit an event or end the game."""

from typing import NoReturn

from tablestream.rules import Asking, Chance, Event, Game, Seat, Setup
from tablestream.titles.lotr.events import GameEnded
from tablestream.titles.lotr.pieces import Ending
from tablestream.titles.lotr.rules.folding import FOLDS
from tablestream.titles.lotr.rules.table import Table


class GameState(Game):
    """A table, an agenda, and the events of the command being carried out.

    A frame comes off the agenda before its function runs, which puts back whatever is still to be done. The agenda
    is a stack, so what is added last happens first.
    """

    __slots__ = ("emitted", "people", "table")

    def __init__(self, setup: Setup, chance: Chance) -> None:
        super().__init__(setup, chance)
        if not setup.predates(2):
            self.asking = (Asking.WHEN_IT_MATTERS,) * setup.seats
        self.table = Table.empty(setup.seats)
        self.emitted: list[Event] = []
        self.people: tuple[Seat, ...] = ()
        """In an imagined game, the seats that players hold. Only the tactics read it."""

    @property
    def strict(self) -> bool:
        """Whether the table plays with `rules=strict`. A set-up made by hand may lack the option."""
        return self.setup.options.get("rules") == "strict"

    def apply(self, event: Event) -> None:
        FOLDS[type(event)](self.table, event)

    def emit(self, event: Event) -> None:
        """Apply an event, and add it to the current command's events."""
        FOLDS[type(event)](self.table, event)
        self.emitted.append(event)


class GameOver(Exception):
    """Unwinds whatever rule was running when the game ended, so that nothing follows the last event."""


def end_game(game: GameState, ending: Ending) -> NoReturn:
    """End the game at once."""
    shields = sum(player.shields for player in game.table.players)
    value = game.table.marker_value()
    score = value + shields if ending is Ending.RING_DESTROYED else value
    game.emit(GameEnded(ending, score, shields, value))
    game.agenda.clear()
    raise GameOver
