"""How a match counts: the rules by which an engine foretells what scoring will do with the result."""

from collections.abc import Sequence
from typing import Protocol

from tablestream.api.v1 import match_pb2, scoring_pb2


class SeatHistory(Protocol):
    """What has become of a seat, during a match or by its end."""

    @property
    def occupancy(self) -> match_pb2.Occupancy.ValueType: ...

    @property
    def left_version(self) -> int: ...

    @property
    def hinted(self) -> bool: ...


def is_ranked(match: match_pb2.MatchInfo, result: match_pb2.MatchResult | None = None) -> bool:
    """Return whether a match enters ratings, statistics or the Hall of Fame at all."""
    return not match.HasField("fork") and (result is None or result.end_reason != match_pb2.END_REASON_ABORTED)


def is_fair_to_rate(match: match_pb2.MatchInfo, *, cooperative: bool) -> bool:
    """Return whether each seat has a player of its own, against the others, and none can know the deal."""
    players = {seat.player_id for seat in match.seats} - {""}
    return len(players) == len(match.seats) and not (match.seed_chosen or cooperative) and is_ranked(match)


def team_category(match: match_pb2.MatchInfo, histories: Sequence[SeatHistory]) -> scoring_pb2.HallCategory.ValueType:
    """Return with which other teams the Hall of Fame compares a team."""
    if match.seed_chosen:
        return scoring_pb2.HALL_CATEGORY_CHOSEN_SEED
    for seat, history in zip(match.seats, histories, strict=True):
        taken_over = history.occupancy != match_pb2.OCCUPANCY_PLAYER or history.left_version
        if not seat.player_id or seat.bot_account or taken_over or history.hinted:
            return scoring_pb2.HALL_CATEGORY_WITH_BOTS
    return scoring_pb2.HALL_CATEGORY_STANDARD
