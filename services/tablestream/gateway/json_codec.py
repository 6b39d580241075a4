"""Messages as JSON."""

import json
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from tablestream.gateway.errors import refused
from tablestream.infra.errors import CommonReason

M = TypeVar("M", bound=Message)

MAX_VALUES = 50_000
"""Reading JSON into a message is slow, and comes before any rate limit."""


class JsonCodec:
    """Writes zeros and empty lists too, so that seat 0 is never `undefined`. Refuses unknown fields, so typos show."""

    def __init__(self, name: str = "json") -> None:
        self._name = name

    def name(self) -> str:
        """Return the end of the content type."""
        return self._name

    def encode(self, message: Message) -> bytes:
        """Write a response."""
        fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()

    def decode(self, data: bytes | bytearray, message_class: type[M]) -> M:
        """Read a request. An empty body is an empty message."""
        try:
            fields = json.loads(data or b"{}")
            if not isinstance(fields, dict):
                raise ValueError("it must be an object")
            _check_size(fields)
            return json_format.ParseDict(fields, message_class())
        except (ValueError, RecursionError, json_format.ParseError) as error:
            problem = str(error).partition("\n")[0][:300].rstrip(".")
            raise refused(CommonReason.MALFORMED_REQUEST(f"The request's JSON is wrong: {problem}.")) from None


def _check_size(fields: dict[str, Any]) -> None:
    waiting, count = [fields], 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            count += len(value)
            if count > MAX_VALUES:
                message = f"The request has more than {MAX_VALUES} JSON values. Send it in parts, or in binary."
                raise refused(CommonReason.MESSAGE_TOO_LARGE(message, limit=MAX_VALUES))
            waiting.extend(value.values() if isinstance(value, dict) else value)
