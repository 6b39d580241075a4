"""Builds a match's result, and says when a player may end a match early or have a silent seat taken over."""

from tablestream.api.v1 import match_pb2
from tablestream.engine.domain.seats import SeatState
from tablestream.engine.domain.state import MatchState
from tablestream.infra import result_policy
from tablestream.rules import Outcome
from tablestream.rules.splicing import time_fields


def result_of(state: MatchState, outcome: Outcome, reason: match_pb2.EndReason.ValueType) -> match_pb2.MatchResult:
    """Return the result of a match that ends now, with what counts of it."""
    result = match_pb2.MatchResult(
        scores=outcome.scores,
        places=outcome.places,
        winners=outcome.winners,
        outcome=outcome.name,
        endings=[_ending(state, seat) for seat in range(len(state.seats))],
        end_reason=reason,
        end_time=time_fields(state.time_ms),
        counted_scores=state.scores_at_relief or outcome.scores,
        time_called=state.held_up is not None,
    )
    cooperative = state.encoding.title.traits.cooperative
    result.counted_places[:], result.counted_winners[:] = result_policy.verdict(result, cooperative=cooperative)
    if reason == match_pb2.END_REASON_WALKOVER:
        result.winners[:] = result.counted_winners
    return result


def may_be_called_off(state: MatchState) -> bool:
    """Return whether any player who holds their seat may call the match off."""
    return not (state.attendance.all_have_moved or state.info.tournament_id or state.paused or state.result)


def may_end_in_walkover(state: MatchState) -> bool:
    """Return whether one player is left in a competitive match that the others have gone from, and may end it.

    One who would be a leaver if it ended now may not: they would get nothing, and by playing on they still can.
    """
    if not state.has_bots or state.paused or state.result or state.encoding.title.traits.cooperative:
        return False
    seats = list(zip(state.players, state.occupants, strict=True))
    seated = {player for player, occupant in seats if not occupant.bot_level}
    gone = {player for player, occupant in seats if occupant.occupancy in result_policy.GONE}
    if len(seated) != 1 or not gone - seated:
        return False
    held = (seat for seat, occupant in enumerate(state.occupants) if not occupant.bot_level)
    return not any(_ending(state, seat).leaver for seat in held)


def take_over_time_ms(state: MatchState, seat: SeatState) -> int:
    """Return from when the others may have an awaited seat taken over, or 0 if they can't."""
    if seat.deadline_ms or state.paused or not seat.asked_version:
        return 0
    silent = state.players[seat.seat]
    for player, occupant in zip(state.players, state.occupants, strict=True):
        if player != silent and not occupant.bot_level:
            return state.time_ms + state.limits.silence - state.attendance.silent_ms[seat.seat]
    return 0


def _ending(state: MatchState, seat: int) -> match_pb2.SeatEnding:
    occupant = state.occupants[seat]
    ending = match_pb2.SeatEnding(
        occupancy=occupant.occupancy, left_version=occupant.left_version, hinted=occupant.hinted
    )
    if state.players[seat]:
        ending.decisions.CopyFrom(state.attendance.counts(seat))
        ending.held_up, ending.called_off = seat in (state.held_up or ()), seat == state.called_off_by
        ending.leaver = result_policy.has_left(state.info, ending)
    return ending
