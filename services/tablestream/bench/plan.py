"""What the measures share: their sizes, a run of moves, and their figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from tablestream.bench.loads import Run, closed_loop
from tablestream.bench.rig import Rig
from tablestream.bench.tables import MatchTable
from tablestream.rules.title import Title

Figures = dict[str, float]

_SHORTEST_MATCH = 20


@dataclass(frozen=True)
class Plan:
    """What is measured, and how much."""

    title: Title
    other_titles: Sequence[Title]
    pairs: int
    at_once: int
    """Matches with a move under way."""
    moves: int
    """For each of those matches, in one run."""
    open_matches: int
    spectators: int
    crowd: int = 800
    """Matches that overload the server."""


async def run_moves(
    rig: Rig, plan: Plan, tables: Sequence[MatchTable], title: Title | None = None, moves_each: int = 0
) -> Run:
    """Make one run's moves, as fast as they are answered."""
    moves = (moves_each or plan.moves) * plan.at_once
    await rig.stock(title or plan.title, tables, -(-moves // len(tables) // _SHORTEST_MATCH))
    return await closed_loop(rig.servers, tables, moves, plan.at_once)


def medians(samples: dict[str, list[Any]]) -> Figures:
    """Return each figure's median."""
    return {name: median(values) for name, values in samples.items()}
