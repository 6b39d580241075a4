"""Fits the weights of El Grande's heuristic by self-play, and prints the module that holds them.

The method is simultaneous perturbation stochastic approximation (SPSA). Each game seats two pairs of `greedy` bots.
A pair has all the weights shifted at random, in opposite directions, and the weights move towards whichever of the two
scores more.

With --bids, only the prices of a power card are fitted, by least-squares policy iteration. That learns from each of a
game's 36 bids, so it needs far fewer games, and its prices are in points. docs/ai.md has the commands.
"""

import argparse
import inspect
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from math import asinh, atanh, exp, sinh, tanh
from operator import mul
from pathlib import Path
from random import Random

from tablestream.ai.greedy import GreedyBot
from tablestream.ai.intervals import rate_interval
from tablestream.ai.selfplay import play_game
from tablestream.rules import Action, Decision, Outcome, Seat
from tablestream.titles.elgrande.game import ElGrande
from tablestream.titles.elgrande.questions import WhichPowerCard
from tablestream.titles.elgrande.tactics import bidding
from tablestream.titles.elgrande.tactics.outlook import Outlook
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
TEMPERATURE = 2.0
"""While bids are fitted, one that is rated so many points lower is tried e times less often."""
GAMES_A_STEP = 200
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


class Explorer(ElGrandeTactics):
    """Bids by lot, the better cards more often, and notes how each bid differed from the one to be expected."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.notes: list[tuple[Seat, list[float], float]] = []
        """For each bid, its seat, that difference, and the lead that the seat had before."""

    def greedy(self, game: ElGrande, decisions: Sequence[Decision], rng: Random) -> Action:
        decision = decisions[0]
        if type(decision.question) is not WhichPowerCard:
            return super().greedy(game, decisions, rng)
        outlook = Outlook(game, decision.seat, self._weights)
        bids = bidding.bids(outlook, decision)
        odds = [exp(bidding.price(bid, self._weights) / TEMPERATURE) for bid in bids.values()]
        [option] = rng.choices(list(bids), odds)
        means = [sum(map(mul, odds, column)) / sum(odds) for column in zip(*bids.values(), strict=True)]
        totals = [Outlook(game, seat, self._weights, selfish=True).total() for seat in game.table.seats]
        difference = [own - mean for own, mean in zip(bids[option], means, strict=True)]
        self.notes.append((decision.seat, difference, lead(totals, decision.seat)))
        return option


def lead(totals: Sequence[float], seat: int) -> float:
    return totals[seat] - (sum(totals) - totals[seat]) / (len(totals) - 1)


def fit_bids(start: Weights, games: int, seed: str) -> Weights:
    """Return the weights whose prices best predict how far a bid changes its player's final lead."""
    names, weights = bidding.Bid._fields, start
    # The normal equations. They begin as a few observations of the starting prices, which keeps them solvable.
    rows = [[100.0 * (name == other) for other in names] + [100 * getattr(start, name)] for name in names]
    for number in range(1, games + 1):
        explorer = Explorer(weights)
        bots = [GreedyBot(replace(TITLE, tactics=explorer))] * SEATS
        scores = play_game(TITLE, TITLE.traits.setup(SEATS), bots, f"{seed}/bids/{number}").game.outcome().scores
        for seat, difference, before in explorer.notes:
            observed = [*difference, lead(scores, seat) - before]
            rows = [
                [total + x * y for total, y in zip(row, observed, strict=True)]
                for row, x in zip(rows, difference, strict=True)
            ]
        if number % GAMES_A_STEP == 0 or number == games:
            weights = replace(start, **{name: round(x, 2) for name, x in zip(names, solve(rows), strict=True)})
    return weights


def solve(rows: list[list[float]]) -> list[float]:
    """Solve positive definite equations, each a row with its right-hand side last, by Gauss-Jordan elimination."""
    for column in range(len(rows)):
        pivot = [x / rows[column][column] for x in rows[column]]
        rows = [[x - row[column] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [row[-1] for row in rows]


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
    parser.add_argument("--bids", action="store_true", help="fit only the prices of a power card, by regression")
    arguments = parser.parse_args()
    if min(arguments.games, arguments.compare) < 1:
        parser.error("--games and --compare must be at least 1")
    fitted = (fit_bids if arguments.bids else fit)(STARTS[arguments.start], arguments.games, arguments.seed)
    print(module_with(fitted), end="", flush=True)
    for name, others in STARTS.items():
        print(f"Against three {name}: {compare(fitted, others, arguments.compare, arguments.seed)}", file=sys.stderr)


if __name__ == "__main__":
    main()
