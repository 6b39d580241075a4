"""Builds the update that each viewer gets. What all may see is serialised once, and each seat's own part appended."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from tablestream.api.envelope.v1.envelope_pb2 import Decision, Update
from tablestream.api.v1 import control_pb2, engine_pb2, match_pb2
from tablestream.engine.decisions import offers
from tablestream.engine.encoding import field, time_fields
from tablestream.engine.seats import Occupant
from tablestream.engine.state import MatchState
from tablestream.rules import SecretEvent, Viewer, redact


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

    def __init__(self, state: MatchState) -> None:
        self.state = state
        self._resets = bool(state.match_events) and state.resets
        self._built: dict[Shape, bytes] = {}

    def as_field(self, shape: Shape) -> bytes:
        """Return an update as field 1 of a response, which is where every response has it."""
        built = self._built.get(shape)
        if built is None:
            built = self._built[shape] = field(1, self.build(shape))
        return built

    def build(self, shape: Shape) -> bytes:
        """Return a serialised `Update`."""
        state, viewer, reset = self.state, shape.viewer, shape.reset or self._resets
        parts = [self._envelope, self._events(viewer)]
        if reset:
            parts.append(_RESET)
        if shape.view or reset:
            parts.append(self._public_view)
            if viewer is not None:
                own = state.encoding.own_view(state.game.own_view(viewer))
                parts.append(field(Update.VIEW_FIELD_NUMBER, field(state.encoding.title.wire.own_field_number, own)))
        if viewer is not None:
            parts.append(_seat_field(viewer))
            if shape.decisions:
                parts += [_decision_field(item.id, item.body) for item in offers(state)[viewer] if item is not None]
        if shape.narrate:
            parts.append(Update(sentences=self._sentences(viewer)).SerializeToString())
        return b"".join(parts)

    @cached_property
    def _envelope(self) -> bytes:
        state = self.state
        awaited: list[Any] = [
            {
                "seat": seat.seat,
                "deadline": time_fields(seat.deadline_ms) if seat.deadline_ms else None,
                "window": seat.window,
                "since_version": seat.asked_version,
            }
            for seat in state.seats
            if seat.asked_version
        ]
        finished = state.result is not None
        running = match_pb2.MATCH_STATUS_PAUSED if state.paused else match_pb2.MATCH_STATUS_RUNNING
        return Update(
            match_id=state.info.id,
            version=state.version,
            time=time_fields(state.time_ms),
            match_events=state.match_events,
            awaited=awaited,
            result=state.result,
            status=match_pb2.MATCH_STATUS_FINISHED if finished else running,
            seed=state.seed if finished and not state.sealed else b"",
            epoch=state.epoch,
        ).SerializeToString()

    @cached_property
    def _public_view(self) -> bytes:
        state = self.state
        undoer = state.undo.seat if state.undo is not None else None
        seats = [
            _status_field(occupant, clock.bank_ms if state.limits.allowance else None, clock.seat == undoer)
            for occupant, clock in zip(state.occupants, state.seats, strict=True)
        ]
        view = state.encoding.title.wire.views.encode(state.game.public_view())
        return field(Update.VIEW_FIELD_NUMBER, view) + b"".join(seats)

    @cached_property
    def _public_events(self) -> bytes | None:
        """None if the viewers don't all see the same."""
        return None if any(isinstance(event, SecretEvent) for event in self.state.events) else self._redacted(None)

    def _events(self, viewer: Viewer) -> bytes:
        return self._redacted(viewer) if self._public_events is None else self._public_events

    def _redacted(self, viewer: Viewer) -> bytes:
        encode = self.state.encoding.event
        return b"".join([field(Update.EVENTS_FIELD_NUMBER, encode(redact(e, viewer))) for e in self.state.events])

    def _sentences(self, viewer: Viewer) -> list[str]:
        narrate = self.state.encoding.title.text.narrate
        names = [f"{{{seat}}}" for seat in range(len(self.state.seats))]
        return [sentence for event in self.state.events if (sentence := narrate(redact(event, viewer), names))]


_RESET = Update(reset=True).SerializeToString()


@lru_cache(maxsize=64)
def _seat_field(seat: int) -> bytes:
    return Update(seat=seat).SerializeToString()


def _decision_field(decision_id: str, body: bytes) -> bytes:
    return field(Update.DECISIONS_FIELD_NUMBER, field(Decision.ID_FIELD_NUMBER, decision_id.encode()) + body)


@lru_cache(maxsize=16_384)
def _status_field(occupant: Occupant, bank_ms: int | None, can_undo: bool) -> bytes:
    status = engine_pb2.SeatStatus(
        occupancy=occupant.occupancy,
        bot_level=occupant.bot_level,
        bank=None if bank_ms is None else time_fields(bank_ms),
        strikes=occupant.strikes,
        asking=control_pb2.Asking.ValueType(occupant.asking),
        can_undo=can_undo,
    )
    return field(Update.SEATS_FIELD_NUMBER, status.SerializeToString())
