"""Takes inflating, parsing and compressing out of the protocol library, which would do each in one step of the loop."""

import gzip
import zlib
from typing import Any, NamedTuple

from tablestream.infra.errors import CommonReason
from tablestream.infra.load.long_work import checkpoint

_INPUT_BYTES, _OUTPUT_BYTES = 4096, 65_536
"""Of one step. zlib copies all the input that follows a member's end, so it must never be given much."""


class Payload(NamedTuple):
    """A request's message as it came."""

    data: bytes
    is_json: bool
    is_gzip: bool


class _Gzipped(bytes):
    """A message that has still to be inflated."""


class Precompressed(bytes):
    """A message that brings its gzip form along."""

    gzipped: bytes


class DeferredCodec:
    """Hands requests on as `Payload`s, and takes responses that are bytes already."""

    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        """Return the end of the content type."""
        return self._name

    def encode(self, message: bytes) -> bytes:
        """Return a response as it is."""
        return message

    def decode(self, data: bytes | bytearray, message_class: Any) -> Any:
        """Return a request unread."""
        return Payload(bytes(data), self._name == "json", isinstance(data, _Gzipped))


class DeferredGzip:
    """Only marks a request as compressed."""

    def name(self) -> str:
        """Return the encoding's name."""
        return "gzip"

    def compress(self, data: bytes | bytearray | memoryview) -> bytes:
        """Compress a response, unless that has been done."""
        return data.gzipped if isinstance(data, Precompressed) else gzip.compress(data, 6)

    def decompress(self, data: bytes | bytearray | memoryview, read_max_bytes: int | None = None) -> bytes:
        """Return a request uninflated."""
        return _Gzipped(data)


def precompressed(data: bytes) -> Precompressed:
    """Compress a response ahead of time. This releases the interpreter's lock."""
    message = Precompressed(data)
    message.gzipped = gzip.compress(data, 6)
    return message


async def inflate(data: bytes, limit: int) -> bytes | None:
    """Inflate gzip of any number of members, in linear time and in slices. Return None if it exceeds `limit` bytes."""
    inflated, member, at = bytearray(), None, 0
    while at < len(data) or member is not None:
        member = member or zlib.decompressobj(wbits=31)
        given = data[at : at + _INPUT_BYTES]
        try:
            part = member.decompress(given, min(_OUTPUT_BYTES, limit + 1 - len(inflated)))
        except zlib.error as error:
            raise CommonReason.MALFORMED_REQUEST(f"The request's gzip is wrong: {error}.") from None
        inflated += part
        if len(inflated) > limit:
            return None
        at += len(given) - len(member.unused_data if member.eof else member.unconsumed_tail)
        if member.eof:
            member = None
        elif not given and not part:
            raise CommonReason.MALFORMED_REQUEST("The request's gzip is cut short.")
        await checkpoint()
    return bytes(inflated)
