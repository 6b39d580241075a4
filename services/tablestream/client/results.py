"""Reads what counts from a match's result."""

from typing import NamedTuple

from tablestream.api.v1.match_pb2 import MatchResult


class CountedResult(NamedTuple):
    """The result that ratings and tournaments go by. `scores` and `places` go by seat, and `winners` lists seats."""

    scores: list[int]
    places: list[int]
    winners: list[int]


def counted_result(result: MatchResult) -> CountedResult:
    """Return a result's `counted_` fields, or the board's if Tablestream 0.1 stored it."""
    if result.counted_places:
        return CountedResult([*result.counted_scores], [*result.counted_places], [*result.counted_winners])
    return CountedResult([*result.scores], [*result.places], [*result.winners])
