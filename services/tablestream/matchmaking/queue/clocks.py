"""The clocks that tickets can ask for. They are few, since only tickets with the same clock can share a table."""

from google.protobuf.duration_pb2 import Duration

from tablestream.api.v1.match_pb2 import Clock
from tablestream.api.v1.queue_pb2 import ClockClass
from tablestream.infra.match_setup import DEFAULT_MAX_STRIKES

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400


def _clock_class(name: str, description: str, *, allowance: int, bank: int, window: int) -> ClockClass:
    clock = Clock(
        allowance=Duration(seconds=allowance),
        bank=Duration(seconds=bank),
        window=Duration(seconds=window),
        max_strikes=DEFAULT_MAX_STRIKES,
    )
    return ClockClass(id=name, description=description, clock=clock, slow=allowance >= _HOUR)


CLOCK_CLASSES = {
    each.id: each
    for each in (
        _clock_class("fast", "For those who know the game.", allowance=30, bank=3 * _MINUTE, window=10),
        _clock_class("standard", "One sitting, with time to think.", allowance=90, bank=10 * _MINUTE, window=15),
        _clock_class("relaxed", "One long sitting.", allowance=5 * _MINUTE, bank=30 * _MINUTE, window=30),
        _clock_class("daily", "A turn a day.", allowance=_DAY, bank=3 * _DAY, window=4 * _HOUR),
    )
}
DEFAULT_CLOCK_CLASS = "standard"
