"""Measures how well ratings find the order of simulated players whose strength is known.

Strengths are normal. In a match each player performs at their strength plus normal luck, and places follow from
that. Tables are drawn at random, and everybody plays once a round.
"""

import argparse
import random
import statistics
from collections.abc import Sequence

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry, TitleCareer
from tablestream.infra.result_policy import places_by
from tablestream.scoring.domain import rating_changes, ratings


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """Return Spearman's coefficient, with ties at their mean rank."""

    def ranks(values: Sequence[float]) -> list[float]:
        return [sum((other < value) + (other == value) / 2 for other in values) for value in values]

    return statistics.correlation(ranks(first), ranks(second))


def simulate(seed: int, seats: int, luck: float = 1, players: int = 120, matches: int = 30) -> float:
    """Return the rank correlation of strength and leaderboard value. `luck` is in units of the strengths' spread."""
    chance = random.Random(seed)
    strengths = [chance.gauss(0, 1) for _ in range(players)]
    parts = [TitleCareer() for _ in range(players)]
    for _ in range(matches):
        order = chance.sample(range(players), players)
        for start in range(0, players, seats):
            table = order[start : start + seats]
            # Scores are whole numbers, so some tie.
            scores = [round(10 * chance.gauss(strengths[player], luck)) for player in table]
            entry = LedgerEntry(
                match={"seats": [{"player_id": str(player)} for player in table]},
                result={"endings": [{}] * seats},
                places=places_by([-score for score in scores]),
            )
            seated = [parts[player] for player in table]
            rating_changes.apply(entry, rating_changes.decide(entry, seated), seated)
    return rank_correlation(strengths, [ratings.hundredths(part.skill) for part in parts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="how many fields of 120 players to simulate")
    seeds = range(parser.parse_args().seeds)
    print("luck  seats   mean  worst")
    for luck in (1, 2):
        for seats in (2, 3, 4, 5):
            found = [simulate(seed, seats, luck) for seed in seeds]
            print(f"{luck:4}  {seats:5}  {statistics.mean(found):.3f}  {min(found):.3f}")


if __name__ == "__main__":
    main()
