"""Serves an ASGI application on uvicorn, with the limits on a connection that uvicorn lacks."""

import asyncio
import base64
import json
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from time import perf_counter
from typing import Any, cast
from weakref import WeakValueDictionary

import uvicorn
from google.rpc import error_details_pb2  # type: ignore[import-untyped]
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from tablestream.infra.auth.addresses import network_of
from tablestream.infra.errors import DOMAIN, RETRY_AFTER, CommonReason, Refusal
from tablestream.infra.websocket import SocketApp, WebSocket, handshake

MAX_HEADER_BYTES, MAX_HEADERS = 65_536, 100
"""The first also counts the request line, and trailers."""
HEADER_SECONDS = 10.0
IDLE_SECONDS = 75
"""Longer than a front proxy keeps an idle connection, so that it closes first."""
UNREAD_SECONDS = 30.0
"""For how long a response may make no progress."""
DISCARD_SECONDS = 10.0
"""A request that was answered early may go on for so long. Closing at once could cost its sender the answer."""

_GRACE_SECONDS = 3
_READ_BYTES, _SHORT_READ_BYTES = 16_384, 2048
_QUICK_READ_SECONDS = 0.0005
"""After a read that took longer to parse, its address rests four times as long."""
_UNSENT_BYTES = 131_072
_SPARE_CONNECTIONS = 64
"""Room in a full server for new connections to say what they want, since that may be a health check."""


class _Connections:
    """One server's connections. To make room, it closes the one that has been without a request for longest."""

    def __init__(self, limit: int, idle_per_address: int, sockets: SocketApp | None) -> None:
        self.sockets = sockets
        self.buffer = memoryview(bytearray(_READ_BYTES))
        self.reading: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        """By address."""
        self.open: set[_Http] = set()
        self._limit, self._idle_per_address = limit + _SPARE_CONNECTIONS, idle_per_address
        self._idle: dict[_Http, None] = {}
        self._idle_at: dict[str, dict[_Http, None]] = {}

    def add_idle(self, connection: "_Http") -> None:
        self.open.add(connection)
        neighbours = self._idle_at.setdefault(connection.address, {})
        neighbours[connection] = self._idle[connection] = None
        crowded = len(neighbours) > self._idle_per_address
        if crowded or len(self.open) > self._limit:
            oldest = next(iter(neighbours if crowded else self._idle))
            oldest.refuse(503, CommonReason.CONTENDED("There are too many connections.", **{RETRY_AFTER: 1000}))

    def remove_idle(self, connection: "_Http") -> None:
        if connection in self._idle:
            del self._idle[connection], self._idle_at[connection.address][connection]
            if not self._idle_at[connection.address]:
                del self._idle_at[connection.address]


class _Http(HttpToolsProtocol):
    """uvicorn's HTTP/1.1, which takes one request at a time and never waits for its peer without a deadline."""

    def __init__(self, pool: _Connections, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.address = ""
        self.socket: WebSocket | None = None
        """Set once the connection has been upgraded."""
        self._pool = pool
        self._header_bytes = 0
        self._in_body = self._ignoring = self._last = False
        self._read_deadline: asyncio.TimerHandle | None = None
        self._write_deadline: asyncio.TimerHandle | None = None

    def refuse(self, status: int, refusal: Refusal) -> None:
        """Close the connection, with an error in Connect's form unless its request has had an answer."""
        begun = self.cycle and self.cycle.response_started and (self._in_body or not self.cycle.response_complete)
        if self.socket is not None:
            self.socket.end(refusal)
        elif not begun and not self.transport.is_closing():
            body = _connect_error(refusal)
            head = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n" % len(body)
            self.transport.write(STATUS_LINE[status] + head + body)
        self._forget()
        self.transport.abort()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # Any byte that can't be sent starts the deadline.
        with suppress(AttributeError, OSError):  # The kernel would keep megabytes for a peer that doesn't read.
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)
        self.address = network_of(self.client[0] if self.client else "")
        self._await_peer(HEADER_SECONDS)
        self._pool.add_idle(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._forget()
        self._unset_keepalive_if_required()
        self.resume_writing()
        if self.socket is not None:
            self.socket.connection_lost()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        if self.socket is None:
            super().shutdown()
        else:
            self.socket.end(CommonReason.SHUTTING_DOWN())

    def handle_websocket_upgrade(self) -> None:
        if self._ignoring or (app := self._pool.sockets) is None:
            return
        self.cycle, (path, _, query) = None, self.url.partition(b"?")  # type: ignore[assignment]
        scope = {**self.scope, "type": "websocket", "path": path.decode("latin-1"), "query_string": query}
        if refused := app.check(scope):
            self.refuse(*refused)
            return
        response, accepted = handshake(scope)
        self.transport.write(response)
        self._await_peer(None)
        if accepted:
            self.socket = WebSocket(app, scope, self.transport, self.flow, partial(self._pool.remove_idle, self))
        else:
            self.transport.close()

    def data_received(self, data: bytes) -> None:
        if self.socket is not None:
            self.socket.data_received(data)
            return
        if self._read_deadline is None and not self._in_body and self.cycle.response_complete:
            self._await_peer(HEADER_SECONDS)
        # The parser keeps an unfinished header to itself, so count all that is no body.
        self._header_bytes += len(data)
        if not self._ignoring:
            super().data_received(data)
        if self._header_bytes > MAX_HEADER_BYTES and self.socket is None:
            self._refuse_headers()

    def on_message_begin(self) -> None:
        if self.cycle and not self.cycle.response_complete:
            # A client that pipelines must send again what a closed connection left unanswered (RFC 9112, 9.3.2).
            self._ignoring, self.cycle.keep_alive = True, False
        if not self._ignoring:
            super().on_message_begin()
            self._unset_keepalive_if_required()
            if self._read_deadline is None:
                self._await_peer(HEADER_SECONDS)

    def on_url(self, url: bytes) -> None:
        if not self._ignoring:
            super().on_url(url)

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._ignoring:
            return
        super().on_header(name, value)
        if len(self.headers) > MAX_HEADERS:
            self._refuse_headers()

    def on_headers_complete(self) -> None:
        if not self._ignoring:
            super().on_headers_complete()
        if not (self._ignoring or self._upgrades()):
            # uvicorn would close as soon as it has answered, and the rest of the body would reset the connection.
            self._in_body, self._last, self.cycle.keep_alive = True, not self.cycle.keep_alive, True
            self._await_peer(None)  # The time for a body is the application's to set.
            self._pool.remove_idle(self)

    def on_body(self, body: bytes) -> None:
        if not self._ignoring:
            self._header_bytes = 0
            super().on_body(body)

    def on_message_complete(self) -> None:
        if not (self._ignoring or self._upgrades()):
            super().on_message_complete()
            self._header_bytes, self._in_body = 0, False
            if self._last:
                self.shutdown()
            elif self.cycle.response_complete:  # It was answered early, and the connection is idle only now.
                self._await_peer(None)
                self.timeout_keep_alive_task = self.loop.call_later(IDLE_SECONDS, self.timeout_keep_alive_handler)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self in self._pool.open:
            self._await_peer(DISCARD_SECONDS if self._in_body else None)
            self._pool.add_idle(self)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._write_deadline = self.loop.call_later(UNREAD_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._write_deadline is not None:
            self._write_deadline.cancel()

    def _upgrades(self) -> bool:
        return bool(self.parser.should_upgrade()) and self._should_upgrade()

    def _await_peer(self, seconds: float | None) -> None:
        if self._read_deadline is not None:
            self._read_deadline.cancel()
        self._read_deadline = None if seconds is None else self.loop.call_later(seconds, self._refuse_late)

    def _refuse_late(self) -> None:
        message = f"The request's headers didn't arrive within {HEADER_SECONDS:g} seconds."
        self.refuse(408, CommonReason.TOO_SLOW(message))

    def _refuse_headers(self) -> None:
        message = f"A request may have {MAX_HEADERS} headers, of {MAX_HEADER_BYTES} bytes in all."
        self.refuse(431, CommonReason.MESSAGE_TOO_LARGE(message, limit=MAX_HEADER_BYTES))

    def _forget(self) -> None:
        self._ignoring = True
        self._await_peer(None)
        self._pool.remove_idle(self)
        self._pool.open.discard(self)


def _connect_error(refusal: Refusal) -> bytes:
    info = {"reason": refusal.reason, "domain": DOMAIN, "metadata": dict(refusal.error().metadata)}
    packed = base64.b64encode(error_details_pb2.ErrorInfo(**info).SerializeToString()).decode().rstrip("=")
    details = [{"type": "google.rpc.ErrorInfo", "value": packed, "debug": info}]
    return json.dumps({"code": refusal.code.name.lower(), "message": str(refusal), "details": details}).encode()


class _ShortReads(asyncio.BufferedProtocol):
    """Reads a little at a time, and has an address's connections take turns if they send much.

    The event loop would read megabytes of each connection in one round, which can be a million chunks to parse.
    """

    def __init__(self, pool: _Connections, **arguments: Any) -> None:
        self._pool = pool
        self._http = _Http(pool, **arguments)
        self._resuming: asyncio.Task[None] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._http.connection_made(cast(asyncio.Transport, transport))

    def connection_lost(self, exc: Exception | None) -> None:
        if self._resuming is not None:
            self._resuming.cancel()
        self._http.connection_lost(exc)

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._pool.buffer

    def buffer_updated(self, nbytes: int) -> None:
        http, started = self._http, perf_counter()
        http.data_received(bytes(self._pool.buffer[:nbytes]))
        if nbytes > _SHORT_READ_BYTES and not http.transport.is_closing():
            http.transport.pause_reading()
            if self._resuming is None or self._resuming.done():
                self._resuming = http.loop.create_task(self._resume(perf_counter() - started))

    async def _resume(self, spent: float) -> None:
        async with self._pool.reading.setdefault(self._http.address, asyncio.Lock()):
            await asyncio.sleep(min(4 * spent, 0.05) if spent > _QUICK_READ_SECONDS else 0)
        if not self._http.flow.read_paused and not self._http.transport.is_closing():
            self._http.transport.resume_reading()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the command, which may have more to stop."""
        yield


@asynccontextmanager
async def serving_http(
    app: ASGIApp, listener: socket.socket, connections: int, idle_per_address: int, sockets: SocketApp | None = None
) -> AsyncIterator[None]:
    """Serve until the block ends, and then finish open requests. `app` must limit their number and their bodies."""
    protocol: Any = partial(_ShortReads, _Connections(connections, idle_per_address, sockets))
    upgraded: Any = "none" if sockets is None else WebSocket  # uvicorn only looks whether there is a class.
    config = uvicorn.Config(
        app,
        http=protocol,
        interface="asgi3",
        lifespan="off",
        ws=upgraded,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,  # `trusted_proxies` decides what `x-forwarded-for` is worth.
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
