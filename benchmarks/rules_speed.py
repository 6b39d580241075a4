"""Measures every title's rules against python-chess's random plies, in alternating rounds of one run.

python-chess is only the yardstick, so it isn't a dependency:

    .tools/bin/uv run --with chess python benchmarks/rules_speed.py
"""

import sys
from collections.abc import Callable
from random import Random
from statistics import median
from time import process_time

from tablestream.rules import Event, FastChance, Game, Knowledge, redact
from tablestream.rules.registry import load_title, title_ids
from tablestream.rules.title import Title

try:
    import chess  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    sys.exit(__doc__)

ROUNDS = 5
SECONDS = 0.3
SEATS = 4
YARDSTICK = "python-chess, a random ply"
RNG = Random(0)


def chess_game() -> int:
    board = chess.Board()
    while len(board.move_stack) < 200 and (moves := list(board.legal_moves)):
        board.push(RNG.choice(moves))
    return len(board.move_stack)


def random_play(title: Title, rng: Random, most: int = sys.maxsize) -> tuple[Game, list[Event], int]:
    """Answer required decisions at random. Return the game, its events and the number of decisions."""
    seats = min(title.traits.seat_counts, key=lambda count: abs(count - SEATS))
    game, log = title.new_game(title.traits.setup(seats), FastChance(rng))
    decisions = 0
    while decisions < most and (required := game.required()):
        log += game.act(required[0].seat, rng.choice(required[0].options))
        decisions += 1
    return game, log, decisions


def calls(operation: Callable[[], object]) -> Callable[[], int]:
    return lambda: len([operation() for _ in range(100)])


def operations(title: Title) -> dict[str, Callable[[], int]]:
    """Return the work to time: whole games, and what a search needs, half way through one."""
    game, log, _ = random_play(title, Random(1), random_play(title, Random(1))[2] // 2)
    awaited = tuple(decision.seat for decision in game.required())
    seat = awaited[0]
    seen = Knowledge(game.setup, seat, game.view(seat), [redact(event, seat) for event in log], awaited, game.asking)
    return {
        f"{title.id}, a random decision": lambda: random_play(title, RNG)[2],
        f"{title.id}, copy": calls(game.copy),
        f"{title.id}, public_view": calls(game.public_view),
        f"{title.id}, redeal": calls(lambda: game.redeal(seat, RNG)),
        f"{title.id}, imagine": calls(lambda: title.game.imagine(seen, RNG)),
    }


def rate(work: Callable[[], int]) -> float:
    start, done = process_time(), 0
    while (elapsed := process_time() - start) < SECONDS:
        done += work()
    return done / elapsed


def main() -> None:
    work: dict[str, Callable[[], int]] = {YARDSTICK: chess_game}
    for title_id in title_ids():
        work |= operations(load_title(title_id))
    rounds = [{name: rate(task) for name, task in work.items()} for _ in range(ROUNDS)]
    for name in work:
        ratio = median(rates[name] / rates[YARDSTICK] for rates in rounds)
        print(f"{name:<32}{median(rates[name] for rates in rounds):>10,.0f} a CPU-second{ratio:>7.1f} x chess")


if __name__ == "__main__":
    main()
