"""What each control does to a match."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.control_pb2 import Control
from tablestream.engine.decisions import offers
from tablestream.engine.draft import Draft
from tablestream.engine.errors import Engine
from tablestream.infra.errors import invalid
from tablestream.infra.fields import check_duration
from tablestream.infra.match_setup import MAX_CLOCK_MS
from tablestream.infra.tokens import Role
from tablestream.rules import Asking, Outcome, Seat

MAX_CONTROLS = 200
"""A player's undos, preferences and reclaims in one match. Without a limit, a log could be made to grow for ever."""

_PLAYERS = frozenset({Role.PLAYER, Role.APP})
_SERVICES = frozenset({Role.SERVICE, Role.OPERATOR})


def _hand_over(draft: Draft, seat: int, occupancy: match_pb2.Occupancy.ValueType) -> None:
    level = "" if occupancy == match_pb2.OCCUPANCY_PLAYER else draft.state.occupants[seat].bot_level or DEFAULT_LEVEL
    draft.emit(occupancy_changed={"seat": seat, "occupancy": occupancy, "bot_level": level})
    draft.interrupt(seat)


def _one_seat(seat: int | None) -> int:
    if seat is None:
        raise invalid("seat", "must be given")
    return seat


def _resign(draft: Draft, control: Control, seat: int | None) -> None:
    seat = _one_seat(seat)
    if draft.state.occupants[seat].occupancy in (match_pb2.OCCUPANCY_RESIGNED, match_pb2.OCCUPANCY_BOT):
        raise Engine.CONTROL_NOT_APPLICABLE("No player is left in this seat to resign.")
    _hand_over(draft, seat, match_pb2.OCCUPANCY_RESIGNED)


def _reclaim(draft: Draft, control: Control, seat: int | None) -> None:
    seat, state = _one_seat(seat), draft.state
    if state.occupants[seat].occupancy != match_pb2.OCCUPANCY_TIMED_OUT or state.relieved:
        raise Engine.CONTROL_NOT_APPLICABLE("Only a seat that was lost by timing out can be reclaimed.")
    _hand_over(draft, seat, match_pb2.OCCUPANCY_PLAYER)
    # The turn in which the seat was lost has no time left, and would be played out by defaults.
    state.seats[seat] = replace(state.seats[seat], turn=0)


def _preferences(draft: Draft, control: Control, seat: int | None) -> None:
    if control.preferences.asking not in map(int, Asking):
        raise invalid("control.preferences.asking", "must be ASKING_ALWAYS, ASKING_BEFORE_HARM or ASKING_NEVER")
    draft.emit(preferences_changed={"seat": _one_seat(seat), "asking": control.preferences.asking})


def _undo(draft: Draft, control: Control, seat: int | None) -> None:
    point = draft.state.undo
    if not draft.state.info.undo_allowed:
        raise Engine.CANNOT_UNDO("This table doesn't allow undo.")
    if draft.state.paused:
        raise Engine.MATCH_PAUSED()
    if point is None or point.seat != seat:
        raise Engine.CANNOT_UNDO(
            "A move can be taken back only within your own turn, before anything hidden is shown or anybody else acts."
        )
    draft.emit(move_undone={"seat": seat, "to_version": point.version})
    draft.void_decisions()


def _expire(draft: Draft, control: Control, _: int | None) -> None:
    """One entry makes one default move. The host repeats it while anything is overdue."""
    state = draft.state
    overdue = [seat for seat in state.seats if 0 < seat.deadline_ms <= draft.now]
    if not overdue:
        if draft.match_events:
            return  # An outage has moved the deadlines, and that is worth an entry.
        raise Engine.NOT_DUE()
    clock = min(overdue, key=lambda seat: seat.deadline_ms)
    seat, strike = Seat(clock.seat), clock.running and not clock.struck
    listing = offers(draft.before)[seat].required
    if listing is None:
        draft.interrupt(seat)  # Corrected rules no longer ask this seat.
        return
    draft.sign(seat, control=control)
    draft.emit(timed_out={"seat": seat, "strike": strike})
    state.seats[seat] = replace(clock, struck=clock.struck or strike)
    draft.move(seat, listing.decision.options[listing.decision.default], required=True, by_player=False)
    if strike and state.occupants[seat].strikes >= state.limits.max_strikes and not state.game.over:
        _hand_over(draft, seat, match_pb2.OCCUPANCY_TIMED_OUT)


def _pause(draft: Draft, control: Control, _: int | None) -> None:
    if draft.state.paused:
        raise Engine.CONTROL_NOT_APPLICABLE("The match is already paused.")
    draft.emit(match_paused={})
    draft.interrupt(*range(len(draft.state.seats)))


def _resume(draft: Draft, control: Control, _: int | None) -> None:
    if not draft.state.paused:
        raise Engine.CONTROL_NOT_APPLICABLE("The match isn't paused.")
    draft.emit(match_resumed={})
    draft.interrupt(*range(len(draft.state.seats)))


def _extend(draft: Draft, control: Control, seat: int | None) -> None:
    state = draft.state
    added = check_duration("control.extend.duration", control.extend.duration, 1, MAX_CLOCK_MS)
    if not state.limits.allowance:
        raise Engine.CONTROL_NOT_APPLICABLE("The match has no clock.")
    draft.emit(clock_extended={"seat": seat, "duration": control.extend.duration})
    state.seats = [clock.with_more_bank(added) if seat in (None, clock.seat) else clock for clock in state.seats]


def _end(draft: Draft, control: Control, _: int | None) -> None:
    state = draft.state
    if control.end.abort:
        draft.end(Outcome(state.game.outcome().scores, winners=()), match_pb2.END_REASON_ABORTED)
        return
    if draft.before.relieved and not state.paused:
        raise Engine.CONTROL_NOT_APPLICABLE("AI seats are already finishing the match.")
    if state.paused:
        draft.emit(match_resumed={})
    for seat, occupant in enumerate(state.occupants):
        if not occupant.bot_level:
            _hand_over(draft, seat, match_pb2.OCCUPANCY_RELIEVED)
        draft.interrupt(seat)


def _unseal(draft: Draft, control: Control, _: int | None) -> None:
    if not draft.state.sealed:
        raise Engine.CONTROL_NOT_APPLICABLE("The match isn't sealed.")
    draft.emit(match_unsealed={})


class Handling(NamedTuple):
    """Who may send a control, and what it does."""

    roles: frozenset[Role]
    effect: Callable[[Draft, Control, int | None], None]
    after_the_end: bool = False
    counted: bool = False


CONTROLS = {
    "resign": Handling(_PLAYERS | _SERVICES, _resign),
    "reclaim": Handling(_PLAYERS, _reclaim, counted=True),
    "preferences": Handling(_PLAYERS, _preferences, counted=True),
    "undo": Handling(_PLAYERS, _undo, counted=True),
    "expire": Handling(_SERVICES | {Role.TIMEKEEPER}, _expire),
    "pause": Handling(_SERVICES, _pause),
    "resume": Handling(_SERVICES, _resume),
    "extend": Handling(_SERVICES, _extend),
    "end": Handling(_SERVICES, _end),
    "unseal": Handling(_SERVICES, _unseal, after_the_end=True),
}


def carry_out(draft: Draft, handling: Handling, control: Control, seat: int | None, player_id: str) -> None:
    """Carry out a control whose sender may send it. `player_id` is empty for a service."""
    if draft.state.result is not None and not handling.after_the_end:
        raise Engine.MATCH_FINISHED()
    if handling.counted and seat is not None and draft.state.occupants[seat].controls >= MAX_CONTROLS:
        raise Engine.TOO_MANY_CONTROLS(f"A seat may use {MAX_CONTROLS} controls in a match.", limit=MAX_CONTROLS)
    known = Control()
    known.CopyFrom(control)
    known.DiscardUnknownFields()
    draft.sign(seat, player_id, control=known)
    handling.effect(draft, known, seat)
