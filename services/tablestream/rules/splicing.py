"""Protobuf fields as bytes. Joined, they are a message, so a part that doesn't change need be serialised only once.

Building nested messages through their classes is most of what a move would otherwise cost.
"""

from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import call, ne
from typing import Any

from tablestream.rules.memo import remembering


def _varint(value: int) -> bytes:
    digits, value = bytearray(), value % (1 << 64)
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    digits.append(value)
    return bytes(digits)


def _numbered(tag: int) -> Callable[[int], bytes]:
    head = _varint(tag)
    return remembering(lambda value: head + _varint(value))


def bytes_head(number: int) -> Callable[[int], bytes]:
    """Return what makes the start of a field that holds so many bytes."""
    return _numbered(number << 3 | 2)


def bytes_field(number: int) -> Callable[[bytes], bytes]:
    """Return what makes a field that holds bytes, text or a message."""
    head = bytes_head(number)
    return lambda payload: head(len(payload)) + payload


def text_field(number: int) -> Callable[[str], bytes]:
    """Return what makes a field of a short text that comes up again and again, such as a stored match's id."""
    field = bytes_field(number)
    return remembering(lambda text: field(text.encode()))


def number_field(number: int) -> Callable[[int], bytes]:
    """Return what makes a field that holds a truth value, an enum or a whole number."""
    return _numbered(number << 3)


_seconds, _nanos = number_field(1), number_field(2)


def time_field(number: int) -> Callable[[int], bytes]:
    """Return what makes a field that holds a `Timestamp` or a `Duration`, from milliseconds."""
    head = bytes_head(number)

    def field(milliseconds: int) -> bytes:
        payload = _seconds(milliseconds // 1000) + _nanos(milliseconds % 1000 * 1_000_000)
        return head(len(payload)) + payload

    return field


def time_fields(milliseconds: int) -> Any:
    """Return a `Timestamp` or a `Duration` as a message's constructor takes it."""
    return {"seconds": milliseconds // 1000, "nanos": milliseconds % 1000 * 1_000_000}


class Row:
    """Serialises a row of values again and again, encoding only those that differ from the time before."""

    __slots__ = ("_encoder", "_encoders", "_fields", "_values")

    def __init__(self, encoders: Callable[[Any], bytes] | Sequence[Callable[[Any], bytes]]) -> None:
        """`encoders` is one for each place in the row, or one for a row of any length."""
        self._encoder = encoders if callable(encoders) else None
        self._encoders = () if callable(encoders) else encoders
        self._values: Sequence[Any] = ()
        self._fields: list[bytes] = []

    def encode(self, values: Sequence[Any]) -> bytes:
        """Return the values' fields, joined."""
        encoder, encoders = self._encoder, self._encoders
        if len(values) == len(self._values):
            fields = self._fields.copy()
            for place in compress(count(), map(ne, values, self._values)):
                fields[place] = (encoder or encoders[place])(values[place])
        else:
            fields = list(map(encoder, values) if encoder else map(call, encoders, values))
        self._values, self._fields = values, fields
        return b"".join(fields)
