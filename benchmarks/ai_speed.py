"""Measures the CPU time that each AI level takes for a decision, in every title.

    python benchmarks/ai_speed.py [GAMES] [TITLE]

One seat of four is timed, and `greedy` plays the others. A decision with a single option isn't counted.
"""

import sys
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean, quantiles
from time import process_time

from tablestream.ai.greedy import is_forced
from tablestream.ai.levels import Bot, make_bot
from tablestream.ai.selfplay import play_game
from tablestream.rules import Action, Decision, Knowledge
from tablestream.rules.registry import load_title, title_ids
from tablestream.rules.title import Title

SEATS = 4


class Timed:
    """A bot under a stopwatch."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.milliseconds: list[float] = []

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        start = process_time()
        action = self._bot.choose(decisions, recall, rng)
        if not is_forced(decisions):
            self.milliseconds.append(1000 * (process_time() - start))
        return action


def measure(title: Title, level: str, games: int) -> list[float]:
    seats = min(title.traits.seat_counts, key=lambda count: abs(count - SEATS))
    timed, other = Timed(make_bot(level, title)), make_bot("greedy", title)
    for number in range(games):
        bots = [timed if seat == number % seats else other for seat in range(seats)]
        play_game(title, title.traits.setup(seats), bots, f"speed/{level}/{number}")
    return timed.milliseconds


def main() -> None:
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 8
    print(f"{'':<20}{'decisions':>10}{'mean ms':>10}{'99% ms':>10}{'most ms':>10}")
    for title_id in sys.argv[2:] or title_ids():
        for level in ("greedy", "search"):
            times = measure(load_title(title_id), level, games)
            slow = quantiles(times, n=100, method="inclusive")[-1]
            print(f"{f'{title_id}, {level}':<20}{len(times):>10}{fmean(times):>10.2f}{slow:>10.1f}{max(times):>10.1f}")


if __name__ == "__main__":
    main()
