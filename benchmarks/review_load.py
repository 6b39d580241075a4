"""Measures whether reviews delay play: `python benchmarks/review_load.py [ROUNDS]`.

On one `tablestream up`, a seat lets its clock run out beside a `greedy` seat. Rounds alternate between no reviews and
a backlog of them. The times are read from the match's log.
"""

import sys
import time
from collections import defaultdict
from itertools import pairwise
from statistics import median, quantiles
from typing import Any

from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.reviews_pb2 import WatchReviewRequest
from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.cli.local_stack import local_stack
from tablestream.client import Client
from tablestream.rules.registry import all_titles
from tablestream.runtime.operator import operator_token

ALLOWANCE_MS = 100
PLAY_SECONDS = 5
BACKLOG = 5


def watch(client: Client, title_id: str, match_id: str) -> Any:
    return client.reviews.WatchReview(WatchReviewRequest(title=title_id, match_id=match_id))


def finished_matches(client: Client, title_id: str) -> list[str]:
    request = CreateTableRequest(title=title_id, seat_count=5, bot_count=5, bot_levels=["random"])
    matches = [client.wait_for_match(client.matchmaking.CreateTable(request).table) for _ in range(BACKLOG)]
    return [match.id for match in matches if list(match.updates(events_only=True))]


def play(client: Client, operator: Client, title_id: str) -> dict[str, list[float]]:
    """Return how long each AI move took, and how long each timeout, in milliseconds."""
    request = CreateTableRequest(title=title_id, seat_count=2, bot_count=1, bot_levels=["greedy"])
    request.clock.allowance.FromMilliseconds(ALLOWANCE_MS)
    request.clock.window.FromMilliseconds(ALLOWANCE_MS)
    request.clock.max_strikes = 100
    match = client.wait_for_match(client.matchmaking.CreateTable(request).table)
    time.sleep(PLAY_SECONDS)
    if not match.get().update.HasField("result"):
        operator.match(title_id, match.id).control(Control(end=Control.End(abort=True)))
    waits = defaultdict(list)
    for before, entry in pairwise(match.export().entries):
        if entry.HasField("action"):
            kind = "AI move" if entry.actor.bot else "timeout"
            waits[kind].append(entry.time.ToMilliseconds() - before.time.ToMilliseconds())
    return waits


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 3
    title_id = next(title.id for title in all_titles() if title.tactics and not title.traits.cooperative)
    waits: dict[tuple[str, str], list[float]] = defaultdict(list)
    with local_stack({"review_burst": 1000}) as stack, Client(stack.address) as client:
        client.register("Sleeper")
        operator = client.with_token(operator_token(stack.settings))
        for _ in range(rounds):
            reviewed = finished_matches(client, title_id)
            for kind, times in play(client, operator, title_id).items():
                waits[kind, "no reviews"] += times
            for match_id in reviewed:
                next(watch(client, title_id, match_id))
            next(news for news in watch(client, title_id, reviewed[0]) if news.started)
            for kind, times in play(client, operator, title_id).items():
                waits[kind, "reviews under way"] += times
            if next(watch(client, title_id, reviewed[-1])).HasField("review"):
                sys.exit("The backlog ran out before the round did. Raise BACKLOG.")
            list(watch(client, title_id, reviewed[-1]))
    for (kind, load), times in sorted(waits.items()):
        print(
            f"{kind}, {load}: median {median(times):.0f} ms, p95 {quantiles(times, n=20)[-1]:.0f} ms, of {len(times)}"
        )


if __name__ == "__main__":
    main()
