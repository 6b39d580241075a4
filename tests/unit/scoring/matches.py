"""Finished matches as an engine would report them, and titles of both kinds to report them in."""

import itertools
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

from tablestream.api.v1 import match_pb2
from tablestream.api.v1.match_pb2 import DecisionCounts, FinishedMatch, MatchInfo, MatchResult, MatchSeat, SeatEnding
from tablestream.infra.result_policy import has_left, verdict
from tablestream.rules import TableOption, Traits, registry
from tests.third_title.install import TITLE, installed

RESIGNED, TIMED_OUT, RELIEVED = (
    match_pb2.OCCUPANCY_RESIGNED,
    match_pb2.OCCUPANCY_TIMED_OUT,
    match_pb2.OCCUPANCY_RELIEVED,
)
ABORTED = match_pb2.END_REASON_ABORTED
AI = ""

# Scoring reads nothing of a title but its traits.
VOYAGE = replace(
    TITLE,
    id="voyage",
    name="Voyage",
    traits=Traits(
        cooperative=True,
        seat_counts=range(2, 6),
        options=(
            TableOption("difficulty", "How hard it is.", ("easy", "very hard"), "easy", ranks_apart=True),
            TableOption("hands", "Whether hands are shown.", ("closed", "open"), "closed"),
        ),
    ),
)

_OTHERS = {True: "relieved", False: "missed"}
_numbers = itertools.count(1)


@contextmanager
def titles():
    """Install the competitive `lanterns`, and in this process the co-operative `voyage`."""
    with installed(), mock.patch.dict(registry._entry_points(), voyage=SimpleNamespace(load=lambda: VOYAGE)):
        yield


def finished(players, scores=None, *, left=None, own=None, end_reason=match_pb2.END_REASON_COMPLETED, **info):
    """A rated match of Lanterns, by default won in the order of `players`. `left` is {seat: (occupancy, version)}.

    `own` is how many of each seat's 20 decisions its player made. Without it, the report is like the first release's.
    """
    players, number = players.split() if isinstance(players, str) else players, next(_numbers)
    scores = scores or list(range(10 * len(players), 0, -10))
    endings = [SeatEnding(occupancy=match_pb2.OCCUPANCY_PLAYER if p else match_pb2.OCCUPANCY_BOT) for p in players]
    for seat, (occupancy, version) in (left or {}).items():
        endings[seat] = SeatEnding(occupancy=occupancy, left_version=version)
    seats = [MatchSeat(player_id=p, bot_level="" if p else "random", bot_account=p == "robot") for p in players]
    report = FinishedMatch(
        format_version=1,
        match=MatchInfo(**{"id": f"m{number}", "title": "lanterns", "rated": True, "seats": seats, **info}),
        result=MatchResult(
            scores=scores,
            places=[1 + sum(other > score for other in scores) for score in scores],
            winners=[seat for seat, score in enumerate(scores) if score == max(scores) and end_reason != ABORTED],
            endings=endings,
            end_reason=end_reason,
            end_time={"seconds": 1_800_000_000 + number},
        ),
    )
    for ending, count in zip(report.result.endings, own or (), strict=False):
        ending.decisions.MergeFrom(DecisionCounts(own=count, **{_OTHERS[ending.occupancy == RELIEVED]: 20 - count}))
        ending.leaver = has_left(report.match, ending)
    if own:
        settled = verdict(report.result, cooperative=report.match.title == "voyage")
        report.result.MergeFrom(
            MatchResult(counted_scores=scores, counted_places=settled.places, counted_winners=settled.winners)
        )
    return report


def voyage(players, score, *, won=False, **details):
    """A match of the co-operative title."""
    players = players.split() if isinstance(players, str) else players
    report = finished(players, [score] * len(players), title="voyage", **details)
    report.result.outcome = "arrived" if won else "sunk"
    if not won:
        del report.result.winners[:]
    return report
