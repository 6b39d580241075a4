"""Counts how often Lord of the Rings asks a player for nothing, with `greedy` choosing for four seats.

    python benchmarks/empty_questions.py [GAMES [SEED]]

Each deal is played under the defaults of a day-long clock: those of rules version 1, and today's. A question is *empty*
if it has one option, whatever the seat does about it, or is a window that the seat waves on. A question that is
answered for the seat is not asked, and counts nowhere.

The match *changes hands* whenever the next move is another seat's. A window asks its seats together, but they count one
by one, in seat order. *Waits* count them together: a wait begins whenever a seat is asked that neither made the last
move nor was being waited for already.
"""

import sys
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from math import sqrt
from random import Random
from statistics import fmean, stdev

from tablestream.ai.levels import make_bot
from tablestream.rules import ONLY_OPTION, Event, Game, Knowledge, Seat, SeededChance, Setup, redact
from tablestream.rules.chance import seed_from_text
from tablestream.titles.lotr.title import TITLE

SEATS = 4
TODAY = TITLE.traits.setup(SEATS)
DEFAULTS = {"version 1": (replace(TODAY, rules_version=1), ()), "today": (TODAY, (ONLY_OPTION.name,))}
BY_SEAT = ("questions", "empty", "one option", "waved on")
BY_MATCH = ("changes of hands", "waits", "wins")


def recall(game: Game, log: list[Event], seat: Seat) -> Knowledge:
    return game.knowledge(seat, [redact(event, seat) for event in log])


def play(setup: Setup, wanted: Collection[str], seed: str) -> Counter[str]:
    """Play one deal. Return its totals, and under "empty: NAME" the empty questions of each kind."""
    game, log = TITLE.new_game(setup, SeededChance(seed_from_text(seed)))
    bot, rng, counts = make_bot("greedy", TITLE), Random(seed), Counter[str]()
    last: Seat | None = None
    awaited: set[Seat] = set()
    while required := game.required():
        asked = required[0]
        if (action := game.auto_answer(asked, wanted)) is None:
            action = bot.choose(game.decisions(asked.seat), partial(recall, game, log, asked.seat), rng)
            lone, waved = len(asked.options) == 1, asked.window and action == asked.options[asked.default]
            seats = {decision.seat for decision in required}
            counts.update({
                "questions": 1,
                "one option": lone,
                "waved on": waved,
                "empty": lone or waved,
                f"empty: {type(asked.question).__name__}": lone or waved,
                "changes of hands": last not in (None, asked.seat),
                "waits": last is not None and not seats <= awaited,
            })  # fmt: skip
            last, awaited = asked.seat, seats
        log += game.play(asked.seat, action)
    counts["wins"] = bool(game.outcome().winners)
    return counts


def mean(values: list[float]) -> str:
    """Return a mean with its 95% interval."""
    return f"{fmean(values):.2f} ± {1.96 * stdev(values) / sqrt(len(values)):.2f}"


def main(games: int, seed: str) -> None:
    old, new = ([play(*defaults, f"{seed}/{deal}") for deal in range(games)] for defaults in DEFAULTS.values())
    kinds = [name for name, count in sum(old + new, Counter[str]()).most_common() if name.startswith("empty: ")]
    print(f"{games} deals".ljust(36) + "".join(f"{name:>18}" for name in (*DEFAULTS, "paired difference")))
    for name in (*BY_SEAT, *BY_MATCH, *kinds):
        share, unit = (1, "a match") if name in BY_MATCH else (SEATS, "a seat")
        before, after = ([counts[name] / share for counts in played] for played in (old, new))
        columns = (before, after, [ours - theirs for ours, theirs in zip(after, before, strict=True)])
        print(f"{name}, {unit}".ljust(36) + "".join(f"{mean(column):>18}" for column in columns))


if __name__ == "__main__":
    deals, name = (*sys.argv[1:], *("200", "empty")[len(sys.argv) - 1 :])[:2]
    if len(sys.argv) > 3 or not deals.isdecimal() or int(deals) < 2:
        sys.exit(f"GAMES must be a whole number from 2.\n\n{__doc__}")
    main(int(deals), name)
