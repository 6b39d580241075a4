"""What each control does to a match."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.control_pb2 import ASKING_BEFORE_HARM, ASKING_WHEN_IT_MATTERS, Control
from tablestream.engine.domain import auto_answers, endings
from tablestream.engine.domain.decisions import offers
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import invalid
from tablestream.infra.fields import check_duration
from tablestream.infra.match_setup import MAX_CLOCK_MS
from tablestream.rules import Asking, Outcome, Seat

MAX_CONTROLS = 200
"""A player's undos, preferences and reclaims in one match. Without a limit, a log could be made to grow for ever."""

_PLAYERS = frozenset({Role.PLAYER, Role.APP})
_SERVICES = frozenset({Role.SERVICE, Role.OPERATOR})


def _hand_over(pending: PendingVersion, seat: int, occupancy: match_pb2.Occupancy.ValueType) -> None:
    level = "" if occupancy == match_pb2.OCCUPANCY_PLAYER else pending.state.occupants[seat].bot_level or DEFAULT_LEVEL
    pending.emit(occupancy_changed={"seat": seat, "occupancy": occupancy, "bot_level": level})
    pending.interrupt(seat)


def _one_seat(seat: int | None) -> int:
    if seat is None:
        raise invalid("seat", "must be given")
    return seat


def _resign(pending: PendingVersion, control: Control, seat: int | None) -> None:
    seat = _one_seat(seat)
    if pending.state.occupants[seat].occupancy in (match_pb2.OCCUPANCY_RESIGNED, match_pb2.OCCUPANCY_BOT):
        raise EngineReason.CONTROL_NOT_APPLICABLE("No player is left in this seat to resign.")
    _hand_over(pending, seat, match_pb2.OCCUPANCY_RESIGNED)


def _reclaim(pending: PendingVersion, control: Control, seat: int | None) -> None:
    seat, state = _one_seat(seat), pending.state
    if state.occupants[seat].occupancy != match_pb2.OCCUPANCY_TIMED_OUT or state.relieved:
        raise EngineReason.CONTROL_NOT_APPLICABLE("Only a seat that was lost by timing out can be reclaimed.")
    _hand_over(pending, seat, match_pb2.OCCUPANCY_PLAYER)
    # The turn in which the seat was lost has no time left, and would be played out by defaults.
    state.seats[seat] = replace(state.seats[seat], turn=0)


def _preferences(pending: PendingVersion, control: Control, seat: int | None) -> None:
    seat, state, chosen = _one_seat(seat), pending.state, control.preferences
    if chosen.asking not in map(int, Asking) and (chosen.asking or not chosen.auto_answers):
        names = ", ".join(f"ASKING_{each.name}" for each in Asking)
        raise invalid("control.preferences.asking", f"must be one of {names}, or left out beside `auto_answers`")
    if chosen.asking == ASKING_WHEN_IT_MATTERS and not state.has_when_it_matters:
        # Neither such rules nor a replica of release 0.1.0, which may serve them, could read it in the log.
        chosen.asking = ASKING_BEFORE_HARM
    was = state.occupants[seat]
    wanted = auto_answers.changed(state.info, was.auto_answers, chosen.auto_answers)
    pending.emit(preferences_changed={"seat": seat, "asking": chosen.asking or was.asking, "auto_answers": wanted})


def _undo(pending: PendingVersion, control: Control, seat: int | None) -> None:
    point = pending.state.undo
    if not pending.state.info.undo_allowed:
        raise EngineReason.CANNOT_UNDO("This table doesn't allow undo.")
    if pending.state.paused:
        raise EngineReason.MATCH_PAUSED()
    if point is None or point.seat != seat:
        raise EngineReason.CANNOT_UNDO(
            "A move can be taken back only within your own turn, before anything hidden is shown or anybody else acts."
        )
    pending.emit(move_undone={"seat": seat, "to_version": point.version})
    pending.void_decisions()


def _expire(pending: PendingVersion, control: Control, _: int | None) -> None:
    """Make one overdue default move. The engine repeats this while anything is overdue."""
    state = pending.state
    overdue = [seat for seat in state.seats if 0 < seat.deadline_ms <= pending.now]
    if not overdue:
        if pending.match_events:
            return  # An outage has moved the deadlines, so the version is stored even with no move.
        raise EngineReason.NOT_DUE()
    clock = min(overdue, key=lambda seat: seat.deadline_ms)
    seat, strike = Seat(clock.seat), clock.running and not clock.struck
    listing = offers(pending.before)[seat].required
    if listing is None:
        pending.interrupt(seat)  # Corrected rules no longer ask this seat.
        return
    pending.sign(seat, control=control)
    pending.emit(timed_out={"seat": seat, "strike": strike})
    state.seats[seat] = replace(clock, struck=clock.struck or strike)
    pending.move(seat, listing.decision.options[listing.decision.default], required=True, by_player=False)
    if strike and state.occupants[seat].strikes >= state.limits.max_strikes and not state.game.over:
        _hand_over(pending, seat, match_pb2.OCCUPANCY_TIMED_OUT)


def _pause(pending: PendingVersion, control: Control, _: int | None) -> None:
    if pending.state.paused:
        raise EngineReason.CONTROL_NOT_APPLICABLE("The match is already paused.")
    pending.emit(match_paused={})
    pending.interrupt(*range(len(pending.state.seats)))


def _resume(pending: PendingVersion, control: Control, _: int | None) -> None:
    if not pending.state.paused:
        raise EngineReason.CONTROL_NOT_APPLICABLE("The match isn't paused.")
    pending.emit(match_resumed={})
    pending.interrupt(*range(len(pending.state.seats)))


def _extend(pending: PendingVersion, control: Control, seat: int | None) -> None:
    state = pending.state
    added = check_duration("control.extend.duration", control.extend.duration, 1, MAX_CLOCK_MS)
    if not state.limits.allowance:
        raise EngineReason.CONTROL_NOT_APPLICABLE("The match has no clock.")
    pending.emit(clock_extended={"seat": seat, "duration": control.extend.duration})
    state.seats = [clock.with_more_bank(added) if seat in (None, clock.seat) else clock for clock in state.seats]


def _stop(pending: PendingVersion, reason: match_pb2.EndReason.ValueType) -> None:
    pending.end(Outcome(pending.state.game.outcome().scores, winners=()), reason)


def _check_playing(pending: PendingVersion, seat: int | None) -> None:
    if pending.state.paused:
        raise EngineReason.MATCH_PAUSED()
    if pending.state.occupants[_one_seat(seat)].bot_level:
        raise EngineReason.SEAT_TAKEN_OVER()


def _call_off(pending: PendingVersion, control: Control, seat: int | None) -> None:
    _check_playing(pending, seat)
    if pending.state.info.tournament_id:
        raise EngineReason.CONTROL_NOT_APPLICABLE("A player can't call off a tournament's match.")
    if not endings.may_be_called_off(pending.state):
        raise EngineReason.CONTROL_NOT_APPLICABLE("Every seat has moved, so the match can no longer be called off.")
    _stop(pending, match_pb2.END_REASON_ABORTED)


def _claim_walkover(pending: PendingVersion, control: Control, seat: int | None) -> None:
    _check_playing(pending, seat)
    if not endings.may_end_in_walkover(pending.state):
        raise EngineReason.CONTROL_NOT_APPLICABLE(
            "A walkover needs a competitive match that the other players have left, and you mustn't have missed so "
            "many decisions that you are a leaver too."
        )
    _stop(pending, match_pb2.END_REASON_WALKOVER)


def _take_over(pending: PendingVersion, control: Control, seat: int | None) -> None:
    _check_playing(pending, seat)
    state, silent = pending.state, control.take_over.seat
    if not 0 <= silent < len(state.seats):
        raise invalid("control.take_over.seat", f"must be from 0 to {len(state.seats) - 1}")
    due = endings.take_over_time_ms(state, state.seats[silent])
    if not due or state.players[silent] == state.players[_one_seat(seat)]:
        raise EngineReason.CONTROL_NOT_APPLICABLE("Only another player who is awaited with no clock can be taken over.")
    if due > pending.now:
        raise EngineReason.NOT_DUE(f"That seat may be silent for another {ceil((due - pending.now) / 1000)} s.")
    _hand_over(pending, silent, match_pb2.OCCUPANCY_TIMED_OUT)


def _end(pending: PendingVersion, control: Control, _: int | None) -> None:
    state = pending.state
    if control.end.abort:
        _stop(pending, match_pb2.END_REASON_ABORTED)
        return
    if pending.before.relieved and not state.paused:
        raise EngineReason.CONTROL_NOT_APPLICABLE("AI seats are already finishing the match.")
    if state.paused:
        pending.emit(match_resumed={})
    for seat, occupant in enumerate(state.occupants):
        if not occupant.bot_level:
            _hand_over(pending, seat, match_pb2.OCCUPANCY_RELIEVED)
        pending.interrupt(seat)


def _unseal(pending: PendingVersion, control: Control, _: int | None) -> None:
    if not pending.state.sealed:
        raise EngineReason.CONTROL_NOT_APPLICABLE("The match isn't sealed.")
    pending.emit(match_unsealed={})


class Handling(NamedTuple):
    """Who may send a control, and what it does."""

    roles: frozenset[Role]
    effect: Callable[[PendingVersion, Control, int | None], None]
    after_the_end: bool = False
    counted: bool = False
    for_apps: bool = False
    """An app may send it for itself, where `house` allows."""


CONTROLS = {
    "resign": Handling(_PLAYERS | _SERVICES, _resign),
    "reclaim": Handling(_PLAYERS, _reclaim, counted=True),
    "preferences": Handling(_PLAYERS, _preferences, counted=True),
    "undo": Handling(_PLAYERS, _undo, counted=True),
    "call_off": Handling(_PLAYERS, _call_off),
    "claim_walkover": Handling(_PLAYERS, _claim_walkover),
    "take_over": Handling(_PLAYERS, _take_over),
    "expire": Handling(_SERVICES | {Role.TIMEKEEPER}, _expire),
    "pause": Handling(_SERVICES, _pause, for_apps=True),
    "resume": Handling(_SERVICES, _resume, for_apps=True),
    "extend": Handling(_SERVICES, _extend, for_apps=True),
    "end": Handling(_SERVICES, _end, for_apps=True),
    "unseal": Handling(_SERVICES, _unseal, after_the_end=True),
}


def carry_out(
    pending: PendingVersion, handling: Handling, control: Control, seat: int | None, player_id: str, app_id: str = ""
) -> None:
    """Carry out a control whose sender may send it. `player_id` is empty for a service, and for an app itself."""
    if pending.state.result is not None and not handling.after_the_end:
        raise EngineReason.MATCH_FINISHED()
    if handling.counted and seat is not None and pending.state.occupants[seat].controls >= MAX_CONTROLS:
        raise EngineReason.TOO_MANY_CONTROLS(f"A seat may use {MAX_CONTROLS} controls in a match.", limit=MAX_CONTROLS)
    known = Control()
    known.CopyFrom(control)
    known.DiscardUnknownFields()
    pending.sign(seat, player_id, control=known, app_id=app_id)
    handling.effect(pending, known, seat)
