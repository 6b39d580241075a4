"""The corruption line: hobbits and Sauron move along it, and a hobbit who meets him is out."""

from collections.abc import Sequence

from tablestream.rules import Seat
from tablestream.titles.lotr.boards import LAST_CORRUPTION_SPACE
from tablestream.titles.lotr.events import HobbitEliminated, HobbitMoved, SauronMoved
from tablestream.titles.lotr.pieces import Ending
from tablestream.titles.lotr.rules.state import GameState, end_game


def heal(game: GameState, seat: Seat, steps: int = 1) -> None:
    """Move a hobbit towards 0."""
    position = game.table.players[seat].position
    if steps := min(steps, position):
        game.emit(HobbitMoved(seat, -steps, position - steps))


def corrupt(game: GameState, seat: Seat, steps: int) -> None:
    """Move a hobbit towards Sauron."""
    start = game.table.players[seat].position
    position = min(start + steps, LAST_CORRUPTION_SPACE)
    game.emit(HobbitMoved(seat, position - start, position))
    if position >= game.table.sauron:
        eliminate(game, (seat,))


def move_sauron(game: GameState, steps: int) -> None:
    """Move Sauron towards 0."""
    table = game.table
    steps = min(steps, table.sauron)
    game.emit(SauronMoved(steps, table.sauron - steps))
    eliminate(game, [seat for seat in table.living if table.players[seat].position >= table.sauron])


def eliminate(game: GameState, seats: Sequence[Seat]) -> None:
    """Put hobbits out of the game, which is lost if the Ring-bearer is one of them."""
    table = game.table
    for seat in seats:
        active = next((other for other in table.clockwise(table.active) if other not in seats), table.active)
        game.emit(HobbitEliminated(seat, table.players[seat].hand, active))
    if table.bearer in seats:
        end_game(game, Ending.RING_BEARER_ELIMINATED)
