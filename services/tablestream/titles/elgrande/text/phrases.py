"""The English for the game's things, shared by labels, narration and rendering."""

from collections.abc import Iterable, Sequence

from tablestream.rules.phrases import counted
from tablestream.titles.elgrande import actions
from tablestream.titles.elgrande.board import AREA_NAMES, CASTILLO, SCOREBOARD_VALUES, Area, Scoreboard
from tablestream.titles.elgrande.cards import FACES, Card

SEATS = tuple(f"seat {seat}" for seat in range(5))
"""What players are called where their names aren't known."""


def area(which: Area) -> str:
    return "the Castillo" if which == CASTILLO else AREA_NAMES[which]


def source(region: Area | None) -> str:
    return "court" if region is None else area(region)


def card(which: Card) -> str:
    return f'"{FACES[which].name}"'


def values(paid: Iterable[int]) -> str:
    return "/".join(map(str, paid))


def scoreboard(which: Scoreboard) -> str:
    return f"the {values(SCOREBOARD_VALUES[which])} scoreboard"


def caballeros(count: int) -> str:
    return counted(count, "caballero")


def intent(step: actions.Step, names: Sequence[str]) -> str:
    """Return what a step would do, to follow "wants to"."""
    match step.action:
        case actions.MoveCaballero(owner, origin, destination):
            return f"move a caballero of {names[owner]} from {area(origin)} to {area(destination)}"
        case actions.PlaceCaballero(destination):
            return f"place an extra caballero in {area(destination)}"
        case actions.DismissCaballero(owner, region):
            return f"send a caballero of {names[owner]} from {source(region)} to the province"
        case actions.ScoreRegion(region):
            return f"score {area(region)}"
        case actions.MoveScoreboard(board, region):
            return f"lay {scoreboard(board)} on {area(region)}"
        case actions.MoveGrande(region):
            return f"move their Grande to {area(region)}"
        case actions.MoveKing(region):
            return f"move the King to {area(region)}"
        case actions.EvictOpponents(region):
            return f"evict the others from {area(region)}"
    if step.victim is not None:
        return f"make {names[step.victim]} give up 3 caballeros"
    return f"use {card(step.card)}"
