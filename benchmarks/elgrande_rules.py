"""Measures El Grande's rules against python-chess's random plies, in alternating rounds of one run.

python-chess is only the yardstick, so it isn't a dependency:

    .tools/bin/uv run --with chess python benchmarks/elgrande_rules.py
"""

import sys
from collections.abc import Callable
from random import Random
from statistics import median
from time import process_time

from tablestream.rules import FastChance, Knowledge, Seat, redact
from tablestream.titles.elgrande.game import TRAITS, ElGrande

try:
    import chess  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    sys.exit(__doc__)

ROUNDS = 5
SECONDS = 0.3
SETUP = TRAITS.setup(4)
RNG = Random(0)


def chess_game() -> int:
    board = chess.Board()
    while len(board.move_stack) < 200 and (moves := list(board.legal_moves)):
        board.push(RNG.choice(moves))
    return len(board.move_stack)


def elgrande_game() -> int:
    game, decisions = ElGrande(SETUP, FastChance(RNG)), 0
    game.start()
    while required := game.required():
        game.act(required[0].seat, RNG.choice(required[0].options))
        decisions += 1
    return decisions


def calls(operation: Callable[[], object]) -> Callable[[], int]:
    return lambda: len([operation() for _ in range(100)])


def rate(work: Callable[[], int]) -> float:
    start, done = process_time(), 0
    while (elapsed := process_time() - start) < SECONDS:
        done += work()
    return done / elapsed


def main() -> None:
    game, seat = ElGrande(SETUP, FastChance(RNG)), Seat(0)
    log = game.start()
    while game.table.round < 5:
        decision = game.required()[0]
        log += game.act(decision.seat, RNG.choice(decision.options))
    knowledge = Knowledge(SETUP, seat, game.view(seat), [redact(event, seat) for event in log], (), game.asking)
    work = {
        "random chess plies": chess_game,
        "random decisions": elgrande_game,
        "copy": calls(game.copy),
        "public_view": calls(game.public_view),
        "redeal": calls(lambda: game.redeal(seat, RNG)),
        "imagine": calls(lambda: ElGrande.imagine(knowledge, RNG)),
    }
    rounds = [{name: rate(task) for name, task in work.items()} for _ in range(ROUNDS)]
    for name in work:
        ratio = median(rates[name] / rates["random chess plies"] for rates in rounds)
        print(f"{name:<20}{median(rates[name] for rates in rounds):>10,.0f} a CPU-second{ratio:>7.1f} x chess")


if __name__ == "__main__":
    main()
