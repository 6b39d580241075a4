"""The die: its faces, and what a roll costs."""

from tablestream.rules import Seat, Value
from tablestream.titles.lotr.corruption import corrupt, move_sauron
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.events import DieRolled
from tablestream.titles.lotr.frames import LineChoice, Payment, PendingRoll, RollResult
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.journey import Journey
from tablestream.titles.lotr.pieces import Challenge, Face

DIE_STREAM = "die"


class FaceInfo(Value, frozen=True):
    """One face of the die."""

    face: Face
    name: str
    ring_steps: int
    """How far the Ring moves a line after this roll."""
    corruption: int = 0
    """How many steps the roller takes towards Sauron."""
    discards: int = 0
    """How many cards the roller discards."""
    sauron_steps: int = 0
    """How far Sauron moves."""


_ROWS = (
    FaceInfo(Face.BLANK, "a blank", ring_steps=4),
    FaceInfo(Face.ONE_DOT, "one dot", ring_steps=3, corruption=1),
    FaceInfo(Face.TWO_DOTS, "two dots", ring_steps=2, corruption=2),
    FaceInfo(Face.THREE_DOTS, "three dots", ring_steps=1, corruption=3),
    FaceInfo(Face.TWO_CARDS, "two cards", ring_steps=2, discards=2),
    FaceInfo(Face.EYE, "the eye", ring_steps=3, sauron_steps=1),
)
FACES = {row.face: row for row in _ROWS}


def roll(game: Journey, pending: PendingRoll) -> None:
    """Roll the die."""
    face = _ROWS[game.chance.below(DIE_STREAM, len(_ROWS))].face
    game.emit(DieRolled(pending.seat, face))
    count_as(game, pending, face)
    game.agenda.append(RollResult(pending.seat, face))


def count_as(game: Journey, pending: PendingRoll, face: Face) -> None:
    """Fix how far the Ring moves, which nothing that softens the roll changes."""
    if pending.for_ring:
        game.agenda.append(LineChoice(pending.seat, FACES[face].ring_steps, by_ring=True))


def suffer(game: Journey, result: RollResult) -> None:
    """Make the roller pay for a roll."""
    face, worst = FACES[result.face], CHARACTERS[result.seat].worst_roll
    if face.corruption:
        corrupt(game, result.seat, min(face.corruption, worst))
    if face.discards:
        force_discard(game, result.seat, min(face.discards, worst))
    if face.sauron_steps:
        move_sauron(game, face.sauron_steps)


def force_discard(game: Journey, seat: Seat, count: int) -> None:
    """Have a seat discard cards, on pain of elimination."""
    game.agenda.append(Payment(Challenge.FORCED_DISCARD, (seat,), Cost(cards=count)))
