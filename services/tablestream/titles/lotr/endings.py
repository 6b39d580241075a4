"""How a game ends, and what it scores."""

from typing import NoReturn

from tablestream.titles.lotr.events import GameEnded
from tablestream.titles.lotr.journey import Journey
from tablestream.titles.lotr.pieces import Ending


class GameOver(Exception):
    """Unwinds whatever rule was running when the game ended, so that nothing follows the last event."""


def end_game(game: Journey, ending: Ending) -> NoReturn:
    """End the game at once."""
    shields = sum(player.shields for player in game.table.players)
    value = game.table.marker_value()
    score = value + shields if ending is Ending.RING_DESTROYED else value
    game.emit(GameEnded(ending, score, shields, value))
    game.agenda.clear()
    raise GameOver
