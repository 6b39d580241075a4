"""Measures what reviews cost, and whether they are right: `python benchmarks/review_quality.py TITLE`.

It reviews simulated games. Each mistake is then checked by a judge that the review doesn't use: both moves are played
to the end of the game by `greedy`, many times, and the wins are counted.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from random import Random
from statistics import fmean, stdev

from tablestream.ai.levels import make_bot
from tablestream.ai.review import Review, Step, review_game
from tablestream.ai.review_choices import Mistake
from tablestream.ai.selfplay import Played, play_game
from tablestream.rules import Action, Game, Seat, SeededChance, Setup
from tablestream.rules.registry import load_title
from tablestream.rules.title import Title


def replayed(title: Title, setup: Setup, played: Played) -> tuple[list[Step], list[Game]]:
    """Return a game's steps, and the game after each."""
    game, events = title.new_game(setup, SeededChance(played.seed))
    steps, games = [Step(1, events, tuple(game.agenda))], [game.copy()]
    for seat, action in played.moves:
        events = game.act(seat, action)
        steps.append(Step(len(steps) + 1, events, tuple(game.agenda), (seat, action)))
        games.append(game.copy())
    return steps, games


def wins_after(title: Title, start: Game, seat: Seat, action: Action, world: int) -> bool:
    assert title.tactics is not None
    game, rng = start.redeal(seat, Random(world)), Random(world)
    game.act(seat, action)
    while required := game.required():
        mover = required[0].seat
        game.act(mover, title.tactics.greedy(game, game.decisions(mover), rng))
    return seat in game.outcome().winners


def true_cost(title: Title, game: Game, seat: Seat, mistake: Mistake, playouts: int) -> float:
    return fmean(
        wins_after(title, game, seat, mistake.better, world) - wins_after(title, game, seat, mistake.played, world)
        for world in range(mistake.version * playouts, (mistake.version + 1) * playouts)
    )


def print_forecasts(reviews: Sequence[Review]) -> None:
    """Compare prospects with results, by the squared error of each against that of always guessing the average."""
    pairs = []
    for share in (0.25, 0.5, 0.75, 0.9):
        at = [
            (seat.prospects[int(share * (len(each.versions) - 1))], seat.prospects[-1])
            for each in reviews
            for seat in each.seats
        ]
        usual = fmean(won for _, won in at)
        error, blind = fmean((guess - won) ** 2 for guess, won in at), fmean((usual - won) ** 2 for _, won in at)
        print(f"{share:.0%} through: Brier score {error:.3f}, against {blind:.3f} for the average")
        pairs += at
    for fifth in range(5):
        if results := [won for guess, won in pairs if min(4, int(5 * guess)) == fifth]:
            print(f"prospects {20 * fifth} to {20 * fifth + 20}: won {fmean(results):.0%} of {len(results)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("title")
    parser.add_argument("--levels", default="greedy,casual,beginner,random", help="By seat; they rotate.")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--games", type=int, default=12)
    parser.add_argument("--playouts", type=int, default=4, help="For each move of each mistake.")
    parser.add_argument("--seed", default="report")
    arguments = parser.parse_args()
    title, levels = load_title(arguments.title), arguments.levels.split(",")
    setup = title.traits.setup(len(levels), dict(option.split("=") for option in arguments.option))
    reviews, seconds, checked = [], [], []
    costs: dict[str, list[list[float]]] = defaultdict(list)
    for number in range(arguments.games):
        levels = [*levels[1:], levels[0]]
        played = play_game(title, setup, [make_bot(level, title) for level in levels], f"{arguments.seed}/{number}")
        steps, games = replayed(title, setup, played)
        began = time.process_time()
        reviews.append(review_game(title, setup, steps))
        seconds.append(time.process_time() - began)
        for seat, found in enumerate(reviews[-1].seats):
            costs[levels[seat]].append([mistake.cost for mistake in found.mistakes])
            for mistake in found.mistakes if arguments.playouts else ():
                game = games[mistake.version - 1]
                checked.append((mistake.cost, true_cost(title, game, Seat(seat), mistake, arguments.playouts)))
    print(f"CPU seconds a review: {fmean(seconds):.2f} on average, {max(seconds):.2f} at most")
    for level, seats in sorted(costs.items()):
        count, cost = fmean(map(len, seats)), 100 * fmean(map(sum, seats))
        print(f"{level}: {count:.1f} mistakes a seat, which cost {cost:.1f} in all")
    if len(checked) > 1:
        claimed, true = zip(*checked, strict=True)
        error = 100 * stdev(true) / sqrt(len(true))
        print(f"{len(true)} mistakes: said to cost {100 * fmean(claimed):.1f} each;", end=" ")
        print(f"played out, they cost {100 * fmean(true):.1f} ± {error:.1f} wins in 100")
    print_forecasts(reviews)


if __name__ == "__main__":
    main()
