"""Rolling the die, and what a roll costs."""

from tablestream.rules import Seat
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.events import DieRolled
from tablestream.titles.lotr.frames import LineChoice, Payment, PendingRoll, RollResult
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Challenge, Face
from tablestream.titles.lotr.rules.corruption import corrupt, move_sauron
from tablestream.titles.lotr.rules.state import GameState

DIE_STREAM = "die"

_FACES = tuple(FACES)


def roll(game: GameState, pending: PendingRoll) -> None:
    face = _FACES[game.chance.below(DIE_STREAM, len(_FACES))]
    game.emit(DieRolled(pending.seat, face))
    count_as(game, pending, face)
    game.agenda.append(RollResult(pending.seat, face))


def count_as(game: GameState, pending: PendingRoll, face: Face) -> None:
    """On a roll for the Ring, queue the line's move. Softening the roll afterwards doesn't change its length."""
    if pending.for_ring:
        game.agenda.append(LineChoice(pending.seat, FACES[face].ring_steps, by_ring=True))


def suffer(game: GameState, result: RollResult) -> None:
    """Make the roller pay for a roll."""
    face, worst = FACES[result.face], CHARACTERS[result.seat].worst_roll
    if face.corruption:
        corrupt(game, result.seat, min(face.corruption, worst))
    if face.discards:
        force_discard(game, result.seat, min(face.discards, worst))
    if face.sauron_steps:
        move_sauron(game, face.sauron_steps)


def force_discard(game: GameState, seat: Seat, count: int) -> None:
    """Have a seat discard cards, on pain of elimination."""
    game.agenda.append(Payment(Challenge.FORCED_DISCARD, (seat,), Cost(cards=count)))
