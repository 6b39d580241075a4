"""Builds the update that each viewer gets. What all may see is serialised once, and each seat's own part appended."""

from functools import lru_cache
from typing import NamedTuple

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.api.v1 import control_pb2, match_pb2
from tablestream.api.v1.engine_pb2 import Awaited, SeatStatus
from tablestream.engine.decisions import offers
from tablestream.engine.seats import Occupant, SeatState
from tablestream.engine.splicing import field, number_field, time_field, time_fields
from tablestream.engine.state import MatchState
from tablestream.rules import SecretEvent, Viewer, redact

_RESET = Update(reset=True).SerializeToString()
_RUNNING = Update(status=match_pb2.MATCH_STATUS_RUNNING).SerializeToString()


class Shape(NamedTuple):
    """For whom an update is, and what they asked for."""

    viewer: Viewer
    view: bool = True
    narrate: bool = False
    decisions: bool = True
    """False for a past version: the rules that listed its options may since have changed."""
    reset: bool = False
    """The viewer has lost the thread, whatever the version itself says."""


class Updates:
    """One version's updates. Each part is built when first wanted, and then kept."""

    __slots__ = ("_built", "_public", "_public_view", "_resets", "_secret_events", "state")

    def __init__(self, state: MatchState) -> None:
        self.state = state
        self._resets = bool(state.match_events) and state.resets
        self._secret_events = False
        self._public = self._public_view = b""
        self._built: dict[Shape, bytes] = {}

    def as_field(self, shape: Shape) -> bytes:
        """Return an update as field 1 of a response, which is where every response has it."""
        built = self._built.get(shape)
        if built is None:
            built = self._built[shape] = field(1, self.build(shape))
        return built

    def build(self, shape: Shape) -> bytes:
        """Return a serialised `Update`."""
        state, (viewer, view, narrate, decisions, reset) = self.state, shape
        update = self._public or self._build_public()
        if self._secret_events:
            update += b"".join([state.encoding.update_event(redact(event, viewer)) for event in state.events])
        if reset or self._resets:
            update, view = update + _RESET, True
        if view:
            update += self._public_view or self._build_public_view()
        if viewer is not None:
            update += number_field(Update.SEAT_FIELD_NUMBER, viewer)
            if view:
                update += state.encoding.update_own_view(state.game.own_view(viewer))
            if decisions:
                for listing in (state.offers or offers(state))[viewer]:
                    if listing is not None:
                        update += listing.field
        if narrate:
            update += Update(sentences=self._sentences(viewer)).SerializeToString()
        return update

    def _build_public(self) -> bytes:
        state = self.state
        parts = [
            field(Update.MATCH_ID_FIELD_NUMBER, state.id.encode()),
            number_field(Update.VERSION_FIELD_NUMBER, state.version),
            time_field(Update.TIME_FIELD_NUMBER, state.time_ms),
            _unusual_fields(state) if state.match_events or state.paused or state.epoch else _RUNNING,
            *[_awaited_field(seat) for seat in state.seats if seat.asked_version],
        ]
        self._secret_events = any(isinstance(event, SecretEvent) for event in state.events)
        if not self._secret_events:
            parts += map(state.encoding.update_event, state.events)
        self._public = b"".join(parts)
        return self._public

    def _build_public_view(self) -> bytes:
        state = self.state
        undoer, clocked = None if state.undo is None else state.undo.seat, state.limits.allowance
        seats = [
            _status_field(occupant, clock.bank_ms if clocked else None, clock.seat == undoer)
            for occupant, clock in zip(state.occupants, state.seats, strict=True)
        ]
        view = state.encoding.view(state.game.public_view())
        self._public_view = field(Update.VIEW_FIELD_NUMBER, view) + b"".join(seats)
        return self._public_view

    def _sentences(self, viewer: Viewer) -> list[str]:
        narrate = self.state.encoding.title.text.narrate
        names = [f"{{{seat}}}" for seat in range(len(self.state.seats))]
        return [sentence for event in self.state.events if (sentence := narrate(redact(event, viewer), names))]


def _unusual_fields(state: MatchState) -> bytes:
    """Every version of a match that is over has an event of the match's own."""
    finished = state.result is not None
    running = match_pb2.MATCH_STATUS_PAUSED if state.paused else match_pb2.MATCH_STATUS_RUNNING
    return Update(
        match_events=state.match_events,
        result=state.result,
        status=match_pb2.MATCH_STATUS_FINISHED if finished else running,
        seed=state.seed if finished and not state.sealed else b"",
        epoch=state.epoch,
    ).SerializeToString()


def _awaited_field(seat: SeatState) -> bytes:
    awaited = number_field(Awaited.SEAT_FIELD_NUMBER, seat.seat)
    awaited += number_field(Awaited.SINCE_VERSION_FIELD_NUMBER, seat.asked_version)
    if seat.deadline_ms:
        awaited += time_field(Awaited.DEADLINE_FIELD_NUMBER, seat.deadline_ms)
    if seat.window:
        awaited += number_field(Awaited.WINDOW_FIELD_NUMBER, True)
    return field(Update.AWAITED_FIELD_NUMBER, awaited)


@lru_cache(maxsize=16_384)
def _status_field(occupant: Occupant, bank_ms: int | None, can_undo: bool) -> bytes:
    status = SeatStatus(
        occupancy=occupant.occupancy,
        bot_level=occupant.bot_level,
        bank=None if bank_ms is None else time_fields(bank_ms),
        strikes=occupant.strikes,
        asking=control_pb2.Asking.ValueType(occupant.asking),
        can_undo=can_undo,
    )
    return field(Update.SEATS_FIELD_NUMBER, status.SerializeToString())
