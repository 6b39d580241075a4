"""A title's values as protobuf bytes, remembered, since the same few come up in every match."""

import zlib
from functools import lru_cache
from typing import Any

from tablestream.api.envelope.v1 import envelope_pb2
from tablestream.rules import Action, Question
from tablestream.rules.codec import snake_case
from tablestream.rules.title import Title

_REMEMBERED = 8192


def field(number: int, payload: bytes) -> bytes:
    """Return a length-delimited protobuf field. Joined to a serialised message, it merges into that message."""
    size = len(payload)
    if number < 16 and size < 0x80:
        return bytes((number << 3 | 2, size)) + payload
    return _varint(number << 3 | 2) + _varint(size) + payload


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    digits.append(value)
    return bytes(digits)


def time_fields(milliseconds: int) -> Any:
    """Return the fields of a `Timestamp` or a `Duration`, which a message's constructor takes faster than one."""
    return {"seconds": milliseconds // 1000, "nanos": milliseconds % 1000 * 1_000_000}


class Encoding:
    """One title's codecs, with bounded memories."""

    def __init__(self, title: Title) -> None:
        self.title = title
        wire, remember = title.wire, lru_cache(maxsize=_REMEMBERED)
        self.event = remember(wire.events.encode)
        self.frame = remember(wire.frames.encode)
        self.action = remember(wire.actions.encode)
        self.own_view = remember(wire.own_views.encode)
        self.read_event = remember(wire.events.decode)
        self.read_frame = remember(wire.frames.decode)
        self.decision = remember(self._decision)
        self._option = remember(self._encode_option)

    def _decision(self, question: Question, options: tuple[Action, ...], default: int | None) -> tuple[bytes, int]:
        """Return a `Decision` without its id, and a checksum of it. `default` is None for an optional one."""
        head = envelope_pb2.Decision(
            required=default is not None,
            prompt=self.title.text.prompt(question),
            prompt_id=snake_case(type(question).__name__),
            question=self.title.wire.questions.encode(question),
            default_index=default,
        )
        listed = b"".join(map(self._option, options))
        # Labels stay out of the checksum, so that rewording one voids no open decision.
        checksum = zlib.crc32(b"".join(map(self.action, options)), zlib.crc32(head.question))
        return head.SerializeToString() + listed, checksum

    def _encode_option(self, action: Action) -> bytes:
        option = envelope_pb2.Option(
            label=self.title.text.label(action), action=self.action(action), label_id=snake_case(type(action).__name__)
        )
        return field(envelope_pb2.Decision.OPTIONS_FIELD_NUMBER, option.SerializeToString())
