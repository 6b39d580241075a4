"""Turns messages from JSON into binary, and back. It mostly runs Python, so it can share time with the event loop."""

import json
import re
from itertools import islice
from typing import Any, TypeVar

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message

from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.load.long_work import checkpoint, in_thread
from tablestream.infra.load.scheduler import lower_priority

M = TypeVar("M", bound=Message)

MAX_VALUES = 50_000
"""Reading JSON into a message is slow, and an empty object takes twenty times its size once read."""
INLINE_REQUEST_BYTES, INLINE_RESPONSE_BYTES = 1024, 4096
"""What can be converted on the event loop in a millisecond or two."""

_SLICE_BYTES = 1024
_STRING_OR_START = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)
_MATCHES_A_VALUE = 3
"""The comma before it, its key, and its own start."""


class JsonCodec:
    """Writes zeros and empty lists too, so that seat 0 is never `undefined`. Refuses unknown fields, so typos show."""

    def encode(self, message: Message) -> bytes:
        """Write a response."""
        return msgspec.json.encode(_fields(message))

    def decode(self, data: bytes, message_class: type[M]) -> M:
        """Read a request. An empty body is an empty message."""
        try:
            text = data.decode(json.detect_encoding(data), "surrogatepass") if data else "{}"
            _check_before_parsing(text)
            # A call back into Python lets another thread run. Otherwise a body of long numbers would be one long step.
            fields = json.loads(text, parse_int=lambda digits: int(digits))
            if not isinstance(fields, dict):
                raise ValueError("it must be an object")
            _check_size(fields)
            return json_format.ParseDict(fields, message_class())
        except Refusal:
            raise
        except Exception as error:  # ParseDict lets many kinds through.
            problem = str(error).partition("\n")[0][:300].rstrip(".")
            raise CommonReason.MALFORMED_REQUEST(f"The request's JSON is wrong: {problem}.") from None


def to_json(kind: type[Message], data: bytes) -> bytes:
    """Turn a binary message into JSON."""
    return JsonCodec().encode(kind.FromString(data))


async def to_json_in_slices(message: Message) -> bytes:
    """Turn a large message into JSON, a part at a time. That empties it.

    In a thread, this would take the interpreter's lock from the event loop dozens of times in each move.
    """
    parts: dict[str, object] = {}
    field: Any
    for field, value in message.ListFields() if message.ByteSize() > _SLICE_BYTES else ():
        kind = field.message_type
        # Maps and the well-known types have forms of their own.
        if kind is not None and not kind.GetOptions().map_entry and kind.file.package != "google.protobuf":
            each = [msgspec.Raw(await to_json_in_slices(part)) for part in (value if field.is_repeated else [value])]
            parts[field.json_name] = each if field.is_repeated else each[0]
            message.ClearField(field.name)
    await checkpoint()
    return msgspec.json.encode(_fields(message) | parts)


def _fields(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


def from_json(kind: type[Message], data: bytes) -> bytes:
    """Turn a JSON message into binary."""
    return JsonCodec().decode(data, kind).SerializeToString()


async def read_json(kind: type[Message], data: bytes) -> bytes:
    """As `from_json`. A large message waits for a turn of the lowest priority, and is read in a thread."""
    if len(data) <= INLINE_REQUEST_BYTES:
        return from_json(kind, data)
    await lower_priority()
    return await in_thread(from_json, kind, data)


def _check_before_parsing(text: str) -> None:
    most = _MATCHES_A_VALUE * (MAX_VALUES + 1)
    if len(text) > most and sum(1 for _ in islice(_STRING_OR_START.finditer(text), most + 1)) > most:
        raise _too_many_values()


def _check_size(fields: dict[str, Any]) -> None:
    waiting, count = [fields], 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            count += len(value)
            if count > MAX_VALUES:
                raise _too_many_values()
            waiting.extend(value.values() if isinstance(value, dict) else value)


def _too_many_values() -> Refusal:
    message = f"The request has more than {MAX_VALUES} JSON values. Send it in parts, or in binary."
    return CommonReason.MESSAGE_TOO_LARGE(message, limit=MAX_VALUES)
