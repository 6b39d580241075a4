"""Takes one call's request in and its responses out, and spends nothing on them that the caller hasn't been allowed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from google.protobuf.message import Message
from starlette import types as asgi
from starlette.datastructures import Headers

from tablestream.gateway.errors import MAX_BODY_BYTES
from tablestream.gateway.json_codec import (
    INLINE_REQUEST_BYTES,
    INLINE_RESPONSE_BYTES,
    read_json,
    to_json,
    to_json_in_slices,
)
from tablestream.gateway.limits import SMALL_BYTES, Allowance
from tablestream.gateway.payloads import Payload, inflate, precompressed
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.load.long_work import in_thread
from tablestream.infra.load.priority import Priority

MAX_OPEN_BODY_BYTES = 512 << 10
"""For a method that needs no token. None of them takes an upload."""
SMALL_BODY_SECONDS, BODY_SECONDS = 10.0, 60.0
"""For a body to arrive: the second holds once a service has admitted its sender."""

_PLAIN_RESPONSE_BYTES = 64
_WRITE_BYTES = 65_536


@dataclass(frozen=True)
class Route:
    """What the gateway knows of one method."""

    request: type[Message]
    response: type[Message]
    needs_token: bool
    is_move: bool
    repeatable: bool
    """Whether an answer may be dropped, and the caller be told to ask again."""
    preflight: Callable[["Exchange"], Awaitable[None]]
    """Raises what the service would say to this caller before it reads a request."""


class Exchange:
    """One call. The order is size, then token and rate, then a turn, and only then inflating and parsing."""

    def __init__(
        self, route: Route, allowance: Allowance, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send
    ) -> None:
        self.headers = Headers(scope=scope)
        self.allowance = allowance
        self._route, self._receive, self._send = route, receive, send
        self._limit = MAX_BODY_BYTES if route.needs_token else MAX_OPEN_BODY_BYTES
        self._started = asyncio.get_running_loop().time()
        self._request_bytes = 0
        self._admitted = self._cleared = self._whole = self._is_json = False

    async def receive(self) -> asgi.Message:
        """Be the protocol library's `receive`. It gives a refusal that is raised here the protocol's form."""
        if self._whole:
            return await self._receive()
        if not self._admitted:
            self._admitted = True
            self.allowance.admit()
            await self._allow(int(self.headers.get("content-length", 0)))
        seconds = BODY_SECONDS if self._cleared and self._route.needs_token else SMALL_BODY_SECONDS
        try:
            async with asyncio.timeout_at(self._started + seconds):
                message = await self._receive()
        except TimeoutError:
            raise CommonReason.TOO_SLOW(f"The request didn't arrive within {seconds:g} seconds.") from None
        self._request_bytes += len(message.get("body", b""))
        await self._allow(self._request_bytes)
        self.allowance.hold(self._request_bytes)
        self._whole = not message.get("more_body")
        return message

    async def read(self, payload: Payload) -> bytes:
        """Return the request in binary. What came in binary isn't parsed."""
        self._is_json = payload.is_json
        is_move = self._route.is_move and len(payload.data) <= INLINE_REQUEST_BYTES
        priority = Priority.COMMAND if is_move and self.allowance.known else Priority.CONNECT
        if not self._cleared:
            # A move is never shed here: only an engine can stop the clock for the time that this would cost.
            request = await self.allowance.in_turn(priority, partial(self._decode, payload), patient=is_move)
            if request is not None:
                return request
            await self._allow(SMALL_BYTES + 1)
        request = await self.allowance.in_turn(Priority.BULK, partial(self._decode, payload))
        if request is None:
            raise self._too_large()
        return request

    async def write(self, response: bytes) -> bytes:
        """Return a service's response as the caller wants it."""
        self._accepted()
        size, refusable = len(response), self._route.repeatable
        # The protocol library keeps the request, and a stream's latest message, even once that has been sent.
        self.allowance.hold(self._request_bytes + size, refusable=refusable)
        if size <= (_PLAIN_RESPONSE_BYTES if self._is_json else SMALL_BYTES):
            return to_json(self._route.response, response) if self._is_json else response
        priority = Priority.CONNECT if size <= INLINE_RESPONSE_BYTES else Priority.BULK
        encoded = await self.allowance.in_turn(priority, partial(self._encode, response), patient=not refusable)
        self.allowance.hold(self._request_bytes + size + len(encoded) * self._is_json, refusable=refusable)
        return encoded

    async def send(self, message: asgi.Message) -> None:
        """Be the protocol library's `send`. A long body goes in parts, so that it counts until it has been taken."""
        body = message.get("body", b"")
        if len(body) > _WRITE_BYTES:
            for start in range(0, len(body), _WRITE_BYTES):
                await self._send({**message, "body": body[start : start + _WRITE_BYTES], "more_body": True})
            message = {**message, "body": b""}
        await self._send(message)

    def sending(self) -> AbstractAsyncContextManager[None]:
        """Return the caller's turn to call the service."""
        return self.allowance.sending(is_move=self._route.is_move)

    def _accepted(self) -> None:
        if self._route.needs_token:
            self.allowance.token_accepted()

    async def _allow(self, size: int) -> None:
        if size > self._limit:
            raise self._too_large()
        if size > SMALL_BYTES and not self._cleared:
            await self.allowance.in_turn(Priority.CONNECT, partial(asyncio.sleep, 0))
            async with self.sending():
                await self._route.preflight(self)
            self._accepted()
            self._cleared = True

    async def _decode(self, payload: Payload) -> bytes | None:
        data: bytes | None = payload.data
        if payload.is_gzip:
            data = await inflate(payload.data, self._limit if self._cleared else SMALL_BYTES)
        if data is None:
            return None
        self._request_bytes += len(data) * payload.is_gzip
        self.allowance.hold(self._request_bytes)
        return await read_json(self._route.request, data) if payload.is_json else data

    async def _encode(self, response: bytes) -> bytes:
        if self._is_json and len(response) <= INLINE_RESPONSE_BYTES:
            return to_json(self._route.response, response)
        if self._is_json:
            response = await to_json_in_slices(self._route.response.FromString(response))
        if len(response) > SMALL_BYTES and self._accepts_gzip():
            return await in_thread(precompressed, response)
        return response

    def _accepts_gzip(self) -> bool:
        kind = self.headers.get("content-type", "").lower()
        prefix = "grpc-" if "/grpc" in kind else "connect-" if "/connect" in kind else ""
        return "gzip" in self.headers.get(f"{prefix}accept-encoding", "")

    def _too_large(self) -> Refusal:
        return CommonReason.MESSAGE_TOO_LARGE(f"The request is larger than {self._limit} bytes.", limit=self._limit)


current_exchange: ContextVar[Exchange] = ContextVar("current_exchange")
"""The protocol library has no way to pass a request's own state to its handler."""
