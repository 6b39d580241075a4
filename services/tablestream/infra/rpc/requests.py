"""Reads a request, within limits on its size, on the time it takes to arrive, and on what parsing it can cost."""

import asyncio
from collections.abc import Iterator
from time import perf_counter
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from tablestream.infra.errors import CommonReason
from tablestream.infra.load.long_work import checkpoint
from tablestream.infra.load.scheduler import arrived_later

M = TypeVar("M", bound=Message)

ARRIVAL_SECONDS = 60
MAX_FIELDS, MAX_OUTER_FIELDS = 500_000, 60_000
"""In an upload, at any depth and at the top. An empty message takes two bytes to send, and a hundred once parsed."""

_SLICE_BYTES = 65_536
_MAX_DEPTH = 32
_USUAL_READ_SECONDS = 0.1


async def receive(context: grpc.aio.ServicerContext[bytes, bytes]) -> bytes:
    """Return a call's one request. Until this is awaited, gRPC neither takes the whole of it in nor inflates it."""
    started = perf_counter()
    try:
        async with asyncio.timeout(ARRIVAL_SECONDS):
            data: Any = await context.read()
    except TimeoutError:
        raise CommonReason.TOO_SLOW(f"The request didn't arrive within {ARRIVAL_SECONDS} seconds.") from None
    if not isinstance(data, bytes):
        raise CommonReason.MALFORMED_REQUEST("The call has no request.")
    # Or a player could open a call, think, and then send a move that counts from the opening.
    arrived_later(max(0.0, perf_counter() - started - _USUAL_READ_SECONDS))
    return data


class Requests:
    """A stream's requests. Unlike gRPC's own iterator, it doesn't keep one while it waits for the next."""

    def __init__(self, context: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        self._context = context

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        if isinstance(data := await self._context.read(), bytes):
            return data
        raise StopAsyncIteration


def parse(kind: type[M], data: bytes, max_bytes: int) -> M:
    """Read a small request."""
    _check_size(len(data), max_bytes, "bytes")
    try:
        return kind.FromString(data)
    except DecodeError:
        raise CommonReason.MALFORMED_REQUEST() from None


async def parse_upload(kind: type[M], data: bytes, max_bytes: int) -> M:
    """Read a request of any size. A large one has its fields counted first, and is parsed a slice at a time."""
    if not _SLICE_BYTES < len(data) <= max_bytes:
        return parse(kind, data, max_bytes)
    request, cuts, outer = kind(), [0], 0
    try:
        for count, (depth, end) in enumerate(_fields(request.DESCRIPTOR, data, 0, len(data), 0), 1):
            outer += not depth
            if not depth and end - cuts[-1] > _SLICE_BYTES:
                cuts.append(end)
            if count % 250 == 0:
                _check_size(outer, MAX_OUTER_FIELDS, "fields")
                _check_size(count, MAX_FIELDS, "fields")
                await checkpoint()
        for start, end in zip(cuts, [*cuts[1:], len(data)], strict=True):
            request.MergeFromString(data[start:end])
            await checkpoint()
    except (DecodeError, IndexError):
        raise CommonReason.MALFORMED_REQUEST() from None
    return request


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        found = size if unit == "bytes" else "too many"
        raise CommonReason.MESSAGE_TOO_LARGE(f"The request has {found} {unit}; the limit is {limit}.", limit=limit)


def _fields(kind: Any, data: bytes, at: int, end: int, depth: int) -> Iterator[tuple[int, int]]:
    """Yield the depth and the end of each field of a serialised message, and of the messages within it."""
    while at < end:
        tag, at = _varint(data, at)
        match tag & 7:
            case 0:
                at = _varint(data, at)[1]
            case 1 | 5 as fixed:
                at += 8 if fixed == 1 else 4
            case 2 if depth < _MAX_DEPTH:
                size, start = _varint(data, at)
                at, field = start + size, kind.fields_by_number.get(tag >> 3)
                if field is not None and field.message_type is not None:
                    yield from _fields(field.message_type, data, start, min(at, end), depth + 1)
            case _:
                raise DecodeError
        yield depth, at


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(10):
        value |= (data[at + place] & 0x7F) << 7 * place
        if data[at + place] < 0x80:
            return value, at + place + 1
    raise DecodeError
