"""The record of one version, as it is written to a log and read from it."""

from itertools import compress
from operator import call, ne
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple

from tablestream.api.envelope.v1.envelope_pb2 import Entry
from tablestream.api.store.v1.match_log_pb2 import MatchRecord, SeatRecord
from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.engine_pb2 import Actor
from tablestream.engine.domain.seats import SeatState
from tablestream.engine.domain.state import RECORD_FORMAT, MatchState
from tablestream.infra.eventlog.idempotency import Receipt
from tablestream.rules import Action
from tablestream.rules.memo import remembering
from tablestream.rules.splicing import bytes_field, number_field, time_field

_FORMAT = MatchRecord(format_version=RECORD_FORMAT).SerializeToString()
_SEAT_FIELDS = [number_field(SeatRecord.DESCRIPTOR.fields_by_name[name].number) for name in SeatState.__struct_fields__]
_BOT = Actor(bot=True).SerializeToString()
_AUTOMATIC = Entry(actor=Actor(automatic=True)).SerializeToString()
_entry = bytes_field(MatchRecord.ENTRY_FIELD_NUMBER)
_seat = bytes_field(MatchRecord.SEATS_FIELD_NUMBER)
_request_key = bytes_field(MatchRecord.REQUEST_KEY_FIELD_NUMBER)
_request_content = bytes_field(MatchRecord.REQUEST_CONTENT_FIELD_NUMBER)
_version = number_field(Entry.VERSION_FIELD_NUMBER)
_time = time_field(Entry.TIME_FIELD_NUMBER)
_rules_version = number_field(Entry.RULES_VERSION_FIELD_NUMBER)
_actor = bytes_field(Entry.ACTOR_FIELD_NUMBER)
_actor_seat = number_field(Actor.SEAT_FIELD_NUMBER)
_player_id = bytes_field(Actor.PLAYER_ID_FIELD_NUMBER)


class LogEntry(NamedTuple):
    """One entry of a log."""

    tag: bytes
    """Random, so that two histories can be told apart. Empty within an archive, but for the last."""
    record: MatchRecord


class Command(msgspec.Struct, gc=False):
    """Who made a version, and how."""

    seat: int | None = None
    player_id: str = ""
    bot: bool = False
    action: Action | None = None
    control: Control | None = None
    app_id: str = ""


def serialise(
    before: MatchState, state: MatchState, command: Command, receipt: Receipt, bookkeeping: dict[str, Any]
) -> bytes:
    """Return the `MatchRecord` that leads from one state to the next. `bookkeeping` holds its rarer plain fields."""
    encoding = state.encoding
    entry = [
        _version(state.version),
        _time(state.time_ms),
        _rules_version(encoding.title.rules_version_for(state.game.setup)),
        *map(encoding.entry_event, state.events),
        *map(encoding.entry_frame, state.game.agenda),
    ]
    if command.seat is not None:
        entry.append(_actor_field((command.seat, command.player_id, command.bot)))
    if state.auto_answered is not None:
        entry.append(_AUTOMATIC)
    if command.action is not None:
        entry.append(encoding.entry_action(command.action))
    if command.control is not None or state.match_events:
        actor = Actor(app_id=command.app_id) if command.app_id else None  # A reader merges it with the one above.
        entry.append(Entry(actor=actor, control=command.control, match_events=state.match_events).SerializeToString())
    if state.chance.positions != before.chance.positions:
        entry.append(_streams(before.chance.positions, state.chance.positions))
    record = [_FORMAT, _entry(b"".join(entry))]
    if receipt.key:
        record += _request_key(receipt.key), _request_content(receipt.content)
    if bookkeeping:
        record.append(MatchRecord(**bookkeeping).SerializeToString())
    record += map(_seat_record, compress(state.seats, map(ne, state.seats, before.seats)))
    return b"".join(record)


@remembering
def _actor_field(actor: tuple[int, str, bool]) -> bytes:
    seat, player_id, bot = actor
    return _actor(_actor_seat(seat) + (_player_id(player_id.encode()) if player_id else b"") + (_BOT if bot else b""))


def _seat_record(seat: SeatState) -> bytes:
    values = astuple(seat)
    return _seat(b"".join(map(call, compress(_SEAT_FIELDS, values), filter(None, values))))  # Zeros are left out.


def _streams(drawn: dict[str, int], positions: dict[str, int]) -> bytes:
    moved: Any = [{"purpose": name, "position": at} for name, at in sorted(positions.items()) if drawn.get(name) != at]
    return Entry(streams=moved).SerializeToString()
