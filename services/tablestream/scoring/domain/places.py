"""Which places and wins count, once leavers are put last."""

from collections.abc import Sequence
from typing import Any

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.match_pb2 import MatchResult, SeatEnding
from tablestream.infra.ranking import is_ranked


def is_leaver(ending: SeatEnding) -> bool:
    """Return whether a seat's player walked away. One whom a service relieved didn't."""
    return ending.occupancy in (match_pb2.OCCUPANCY_RESIGNED, match_pb2.OCCUPANCY_TIMED_OUT)


def places_by(keys: Sequence[Any]) -> list[int]:
    """Return places from 1, lowest key first. Equal keys share the better place: 1, 1, 3."""
    return [1 + sum(other < key for other in keys) for key in keys]


def leavers_last(result: MatchResult) -> list[int]:
    """Return a competitive match's places: those who stayed as on the board, then the leavers, latest first."""
    seats = zip(result.places, result.endings, strict=True)
    return places_by([(1, -ending.left_version) if is_leaver(ending) else (0, place) for place, ending in seats])


def winners_at(places: Sequence[int], result: MatchResult) -> list[int]:
    """Return the seats in first place; but nobody wins by being the last to leave."""
    if all(map(is_leaver, result.endings)):
        return []
    return [seat for seat, place in enumerate(places) if place == 1]


def is_aborted(entry: LedgerEntry) -> bool:
    """Return whether the match was stopped, or annulled since."""
    return entry.result.end_reason == match_pb2.END_REASON_ABORTED


def counts(entry: LedgerEntry) -> bool:
    """Return whether a result enters ratings, statistics or the Hall of Fame at all."""
    return is_ranked(entry.match, entry.result)
