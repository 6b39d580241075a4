"""Fits the weights of El Grande's heuristic by self-play, and prints the module that holds them.

The method is simultaneous perturbation stochastic approximation (SPSA). Each game seats two pairs of `greedy` bots.
A pair has all the weights shifted at random, in opposite directions, and the weights move towards whichever of the two
scores more. docs/ai.md has the command and its results.
"""

import argparse
import inspect
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from math import asinh, atanh, sinh, tanh
from pathlib import Path
from random import Random

from tablestream.ai.greedy import GreedyBot
from tablestream.ai.intervals import rate_interval
from tablestream.ai.selfplay import play_game
from tablestream.rules import Outcome
from tablestream.titles.elgrande.tactics.policy import ElGrandeTactics
from tablestream.titles.elgrande.tactics.weights import Weights
from tablestream.titles.elgrande.title import TITLE

SEATS = 4
SHARES = frozenset(
    {
        "spite", "rivalry", "next_but_one", "next_but_two", "special_scorings", "loose_king",
        "castillo_decay", "court_decay", "evicted",
    }
)  # fmt: skip
"""The weights that lie between 0 and 1."""
NEUTRAL = Weights(**{name: 0.5 if name in SHARES else 0.0 for name in asdict(Weights())})
STARTS = {"neutral": NEUTRAL, "shipped": Weights()}
SHIFT = 0.6
"""How far each coordinate is shifted, to either side."""
FIRST_RATE = 0.001
"""How far each coordinate moves for a point of difference within a pair. It falls to 0 over a run."""
_NEARLY_ONE = 0.99


def weights_at(point: Mapping[str, float]) -> Weights:
    """Return the weights at some coordinates. These keep a share in its range, and give a large weight large steps."""
    return Weights(**{name: (1 + tanh(x / 2)) / 2 if name in SHARES else sinh(x) for name, x in point.items()})


def coordinates(weights: Weights) -> dict[str, float]:
    """Invert `weights_at`. A share of 0 or 1 has no coordinate, so it is taken as just inside."""
    return {
        name: 2 * atanh(max(-_NEARLY_ONE, min(_NEARLY_ONE, 2 * weight - 1))) if name in SHARES else asinh(weight)
        for name, weight in asdict(weights).items()
    }


def play(by_seat: Sequence[Weights], seed: str) -> Outcome:
    bots = [GreedyBot(replace(TITLE, tactics=ElGrandeTactics(weights))) for weights in by_seat]
    return play_game(TITLE, TITLE.traits.setup(SEATS), bots, seed).game.outcome()


def fit(start: Weights, games: int, seed: str) -> Weights:
    """Return the weights after so many games, rounded as the module has them."""
    rng, point = Random(seed), coordinates(start)
    for number in range(games):
        directions = [{name: rng.choice((-1, 1)) for name in point} for _ in range(SEATS // 2)]
        entrants = [{name: sign * way for name, way in each.items()} for each in directions for sign in (1, -1)]
        rng.shuffle(entrants)
        shifted = [weights_at({name: x + SHIFT * ways[name] for name, x in point.items()}) for ways in entrants]
        scores = play(shifted, f"{seed}/fit/{number}").scores
        rate = FIRST_RATE * (1 - number / games)
        for name in point:
            point[name] += rate * sum(ways[name] * score for ways, score in zip(entrants, scores, strict=True))
    return Weights(**{name: round(weight, 2) for name, weight in asdict(weights_at(point)).items()})


def compare(one: Weights, others: Weights, games: int, seed: str) -> str:
    """Describe how one bot fares against three others, with seats rotating, on deals that `fit` doesn't use."""
    wins = own = everybody = 0
    for number in range(games):
        seat = number % SEATS
        outcome = play([one if each == seat else others for each in range(SEATS)], f"{seed}/compare/{number}")
        wins += seat in outcome.winners
        own += outcome.scores[seat]
        everybody += sum(outcome.scores)
    low, high = rate_interval(wins, games)
    scores = f"{own / games:.1f} to {(everybody - own) / games / (SEATS - 1):.1f}"
    return f"{wins} wins in {games} games ({low:.0%} to {high:.0%}), mean score {scores}"


def module_with(weights: Weights) -> str:
    """Return the source of the module that defines `Weights`, with these as its defaults."""
    source = Path(inspect.getfile(Weights)).read_text("utf-8")
    return re.sub(r"(\w+): float = \S+", lambda field: f"{field[1]}: float = {getattr(weights, field[1])}", source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", choices=STARTS, default="neutral", help="the weights to begin with")
    parser.add_argument("--games", type=int, default=3000, help="how many games to learn from")
    parser.add_argument("--compare", type=int, default=200, metavar="GAMES", help="the length of each comparison")
    parser.add_argument("--seed", default="1", help="any text; the same arguments give the same weights")
    arguments = parser.parse_args()
    if min(arguments.games, arguments.compare) < 1:
        parser.error("--games and --compare must be at least 1")
    fitted = fit(STARTS[arguments.start], arguments.games, arguments.seed)
    print(module_with(fitted), end="", flush=True)
    for name, others in STARTS.items():
        print(f"Against three {name}: {compare(fitted, others, arguments.compare, arguments.seed)}", file=sys.stderr)


if __name__ == "__main__":
    main()
