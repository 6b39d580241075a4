"""A seat that plays through the SDK, and behind a stand-in for the proxy."""

import zlib
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from typing import Any

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import Acknowledgement, WatchEnded, WatchRequest
from tablestream.client import AsyncClient
from tablestream.client.transport import AsyncTransport, Headers, Route, SendBuffer
from tablestream.errors import PlainError
from tablestream.rules.title import Title


class _Balancing(AsyncTransport):
    """Takes its address for a list of replicas, and picks each stream's as the proxy does: by a header, or in turn.

    A proxy written in Python would take more of the machine than the engines that it is there to measure.
    """

    _turns = 0

    def stream(
        self, route: Route, requests: bytes | SendBuffer, headers: Headers, timeout: float | None = None
    ) -> AsyncGenerator[bytes]:
        replicas, match_id = route.address.split(","), dict(headers).get("x-match-id")
        _Balancing._turns += 1
        number = zlib.crc32(match_id.encode()) >> 16 if match_id else _Balancing._turns
        return super().stream(replace(route, address=replicas[number % len(replicas)]), requests, headers, timeout)


class _Client(AsyncClient):
    _transport = _Balancing


class SdkLink:
    """A seat with its own client and `play_stream`, which it tells nothing about replicas."""

    def __init__(self, title: Title, replicas: Sequence[str], token: str) -> None:
        self._client = _Client(",".join(replicas), token=token)
        self._stream = self._client.play_stream(title.id)
        self._items = aiter(self._stream)

    async def watch(self, request: WatchRequest) -> None:
        self._stream.watch(request.match_id)

    async def act(self, request: ActRequest) -> None:
        self._stream.act(request.match_id, request.decision_id, request.option_index)

    async def updates(self) -> Sequence[Any]:
        item = await anext(self._items)
        if not isinstance(item, Acknowledgement | WatchEnded):
            return [item]
        if item.HasField("error"):
            raise PlainError(f"The server refused the benchmark: {item.error.message}")
        return []

    async def close(self) -> None:
        await self._items.aclose()
        await self._client.close()
