"""`tablestream bench`: what a move costs."""

import asyncio
import json
import sys
from typing import Annotated

import typer
import uvloop

from tablestream.bench.measures import MEASURES, Bench
from tablestream.bench.plan import Figures, Plan
from tablestream.bench.tables import SEATS
from tablestream.cli.local_stack import local_stack
from tablestream.cli.options import AsJsonLine
from tablestream.errors import PlainError
from tablestream.infra.files import allow_open_files
from tablestream.rules.registry import all_titles, load_title

_SPARE_FILES = 500


def bench(
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="MEASURE", help=f"May be repeated. Default: all of {', '.join(MEASURES)}."),
    ] = None,
    title: Annotated[
        str | None, typer.Option(help="The title to measure most. Default: the first that seats four.")
    ] = None,
    pairs: Annotated[int, typer.Option(min=1, max=100, help="Runs that each median is taken from.")] = 5,
    matches: Annotated[int, typer.Option(min=2, max=1000, help="Matches with a move under way.")] = 64,
    moves: Annotated[int, typer.Option(min=5, max=1000, help="Moves by each of them, in one run.")] = 80,
    open_matches: Annotated[int, typer.Option(min=10, max=20_000, help="For many-matches.")] = 2500,
    spectators: Annotated[int, typer.Option(min=2, max=20_000, help="For spectators.")] = 1000,
    as_json: AsJsonLine = False,
    crowd: Annotated[
        int, typer.Option(min=2, max=5000, help="Matches, for overload; AI tables (up to 499), for neighbours.")
    ] = 800,
) -> None:
    """Start a stack on loopback, play real matches on it, and compare their cost with the bare transport's."""
    names = only or list(MEASURES)
    if unknown := [name for name in names if name not in MEASURES]:
        raise PlainError(f"There is no measure {unknown[0][:40]!r}. They are: {', '.join(MEASURES)}.")
    titles = [each for each in all_titles() if SEATS in each.traits.seat_counts]
    main = titles[0] if title is None else load_title(title)
    main.traits.setup(SEATS)
    others = [each for each in titles if each is not main]
    plan = Plan(main, others, pairs, matches, moves, open_matches, spectators, crowd)
    streams = {
        "many-matches": SEATS * (open_matches + matches),
        "spectators": spectators,
        "replicas": 5 * SEATS * matches,
        "overload": SEATS * (crowd + 2 * matches),
        "browser-overload": SEATS * (crowd + matches),
    }
    _allow_open_files(max(2 * SEATS * matches, *(streams.get(name, 0) for name in names)) + _SPARE_FILES)
    figures: Figures = {}
    # One loop for all: gRPC goes on telling a loop about its calls after they have been closed.
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        for name in names:
            print(f"Measuring {name}…", file=sys.stderr, flush=True)
            measured = Bench(plan, runner, local_stack).measure(name)
            found = {key: round(value, 3 * (value < 100)) for key, value in measured.items()}
            figures |= found
            if not as_json:
                print(*(f"  {key:<36}{value:>10}" for key, value in found.items()), sep="\n", flush=True)
    if as_json:
        print(json.dumps({"title": main.id, "pairs": pairs, "matches": matches, **figures}))


def _allow_open_files(needed: int) -> None:
    if (limit := allow_open_files(needed)) < needed:
        raise PlainError(
            f"This needs {needed} open files, and the limit is {limit}. Raise `ulimit -n`, or ask for less."
        )
