"""Serialises the record of one version."""

from typing import Any

import msgspec

from tablestream.api.envelope.v1.envelope_pb2 import Entry
from tablestream.api.store.v1.match_log_pb2 import MatchRecord, SeatRecord
from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.engine_pb2 import Actor
from tablestream.engine.splicing import field, number_field, time_field
from tablestream.engine.state import RECORD_FORMAT, MatchState
from tablestream.rules import Action


class Command(msgspec.Struct):
    """Who made a version, and how."""

    seat: int | None = None
    player_id: str = ""
    bot: bool = False
    action: Action | None = None
    control: Control | None = None


def serialise(before: MatchState, state: MatchState, command: Command, bookkeeping: dict[str, Any]) -> bytes:
    """Return the `MatchRecord` that leads from one state to the next. `bookkeeping` holds its plain fields."""
    encoding = state.encoding
    entry = [
        number_field(Entry.VERSION_FIELD_NUMBER, state.version),
        time_field(Entry.TIME_FIELD_NUMBER, state.time_ms),
        number_field(Entry.RULES_VERSION_FIELD_NUMBER, encoding.title.rules_version),
        *map(encoding.entry_event, state.events),
        *map(encoding.entry_frame, state.game.agenda),
    ]
    if command.seat is not None:
        actor = Actor(seat=command.seat, player_id=command.player_id, bot=command.bot)
        entry.append(field(Entry.ACTOR_FIELD_NUMBER, actor.SerializeToString()))
    if command.action is not None:
        entry.append(encoding.entry_action(command.action))
    if command.control is not None or state.match_events:
        entry.append(Entry(control=command.control, match_events=state.match_events).SerializeToString())
    if (positions := state.chance.positions) != (drawn := before.chance.positions):
        moved: Any = [
            {"purpose": name, "position": at} for name, at in sorted(positions.items()) if drawn.get(name) != at
        ]
        entry.append(Entry(streams=moved).SerializeToString())
    record = MatchRecord(format_version=RECORD_FORMAT, **bookkeeping).SerializeToString()
    record += field(MatchRecord.ENTRY_FIELD_NUMBER, b"".join(entry))
    for old, new in zip(before.seats, state.seats, strict=True):
        if new is not old and new != old:
            record += field(MatchRecord.SEATS_FIELD_NUMBER, SeatRecord(**msgspec.to_builtins(new)).SerializeToString())
    return record
