"""What a new version of a match means to the apps whose users play it, or that made it."""

from collections.abc import Iterator
from typing import Any

from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.api.v1.control_pb2 import MatchEvent
from tablestream.api.v1.engine_pb2 import Awaited
from tablestream.engine.domain.endings import take_over_time_ms
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState
from tablestream.infra.app_events import EventType, recipients
from tablestream.rules.splicing import time_fields

_LEAST_CHANGE_MS = 1000
"""A deadline moves by a few milliseconds with each choice within a turn, which is no news."""


def app_events(pending: PendingVersion) -> list[AppEvent]:
    """Return the events of a finished pending version. Of one command's versions, only the last tells of turns."""
    before, state = pending.before, pending.state
    events: list[AppEvent] = []
    for happened in state.match_events:
        events += _match_events(state, happened)
    for seat, app_id in enumerate(state.apps):
        if app_id and not state.unasked:
            events += _turn_events(pending, seat)
    if state.result is not None and before.result is None:
        events += _for_all(state, EventType.MATCH_FINISHED, result=state.result)
    return events


def _match_events(state: MatchState, happened: MatchEvent) -> Iterator[AppEvent]:
    match happened.WhichOneof("kind"):
        case "match_created":
            yield from _for_all(state, EventType.MATCH_STARTED, match=state.info)
        case "match_paused":
            yield from _for_all(state, EventType.MATCH_PAUSED)
        case "match_resumed":
            yield from _for_all(state, EventType.MATCH_RESUMED)
        case "timed_out" if happened.timed_out.strike and state.apps[happened.timed_out.seat]:
            yield _for_seat(state, happened.timed_out.seat, EventType.TURN_TIMED_OUT)
        case "occupancy_changed" if state.apps[(change := happened.occupancy_changed).seat]:
            kind = EventType.SEAT_TAKEN_OVER if change.bot_level else EventType.SEAT_RECLAIMED
            yield _for_seat(state, change.seat, kind, occupancy=change.occupancy)


def _turn_events(pending: PendingVersion, seat: int) -> Iterator[AppEvent]:
    """A turn lasts for as long as the match waits for the player, however many choices they make in it."""
    first = pending.origin or pending
    before, state, command = first.before, pending.state, first.command
    was, now = _awaits_player(before, seat), _awaits_player(state, seat)
    old, new = before.seats[seat], state.seats[seat]
    moved = abs(new.deadline_ms - old.deadline_ms) >= _LEAST_CHANGE_MS or new.window != old.window
    asked_anew = new.asked_version != old.asked_version and not (command.player_id and command.seat == seat)
    overdue = 0 < new.deadline_ms <= pending.now  # Default moves are finishing the turn, a version each.
    if now and (not was or state.epoch != before.epoch):
        yield _for_seat(state, seat, EventType.TURN_STARTED, turn=_awaited(state, seat))
    elif now and (moved or asked_anew) and not overdue:
        yield _for_seat(state, seat, EventType.TURN_CHANGED, turn=_awaited(state, seat))
    elif was and not now:
        yield _for_seat(state, seat, EventType.TURN_ENDED)


def _awaits_player(state: MatchState, seat: int) -> bool:
    return bool(state.seats[seat].asked_version) and not (state.paused or state.occupants[seat].bot_level)


def _awaited(state: MatchState, seat: int) -> Awaited:
    clock = state.seats[seat]
    take_over_ms = take_over_time_ms(state, clock)
    return Awaited(
        seat=seat,
        deadline=time_fields(clock.deadline_ms) if clock.deadline_ms else None,
        window=clock.window,
        since_version=clock.asked_version,
        take_over_time=time_fields(take_over_ms) if take_over_ms else None,
    )


def _for_all(state: MatchState, kind: EventType, **detail: Any) -> Iterator[AppEvent]:
    for (app_id, player_id), seats in recipients(state.info).items():
        yield _event(state, kind, app_id=app_id, player_id=player_id, seats=seats, **detail)


def _for_seat(state: MatchState, seat: int, kind: EventType, **detail: Any) -> AppEvent:
    return _event(state, kind, app_id=state.apps[seat], player_id=state.players[seat], seats=[seat], **detail)


def _event(state: MatchState, kind: EventType, **fields: Any) -> AppEvent:
    info = state.info
    return AppEvent(
        type=kind,
        time=time_fields(state.time_ms),
        title=info.title,
        match_id=info.id,
        version=state.version,
        table_id=info.table_id,
        tournament_id=info.tournament_id,
        **fields,
    )
