"""Protobuf fields as bytes. Joined, they are a message, so a part that doesn't change need be serialised only once.

Building nested messages through their classes is most of what a move would otherwise cost.
"""

from functools import lru_cache
from typing import Any

_BYTES = [bytes((value,)) for value in range(0x80)]


def _varint(value: int) -> bytes:
    if value < 0x80:
        return _BYTES[value]
    if value < 0x4000:
        return bytes((value & 0x7F | 0x80, value >> 7))
    digits = bytearray()
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    digits.append(value)
    return bytes(digits)


def field(number: int, payload: bytes) -> bytes:
    """Return a field that holds bytes, text or a message."""
    size = len(payload)
    if number < 16 and size < 0x80:
        return _BYTES[number << 3 | 2] + _BYTES[size] + payload
    return _varint(number << 3 | 2) + _varint(size) + payload


@lru_cache(maxsize=16_384)
def number_field(number: int, value: int) -> bytes:
    """Return a field that holds a truth value, an enum or a whole number that isn't negative."""
    return _varint(number << 3) + _varint(value)


def time_field(number: int, milliseconds: int) -> bytes:
    """Return a field that holds a `Timestamp` or a `Duration`."""
    return field(number, number_field(1, milliseconds // 1000) + number_field(2, milliseconds % 1000 * 1_000_000))


def time_fields(milliseconds: int) -> Any:
    """Return a `Timestamp` or a `Duration` as a message's constructor takes it."""
    return {"seconds": milliseconds // 1000, "nanos": milliseconds % 1000 * 1_000_000}
