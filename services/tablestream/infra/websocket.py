"""One WebSocket on a connection of `http_server.py`, with limits on all that its peer can make it hold or do."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import Context
from functools import partial
from typing import Protocol, Self

from starlette.types import Scope
from uvicorn.protocols.http.flow_control import FlowControl
from websockets.datastructures import Headers
from websockets.exceptions import PayloadTooBig
from websockets.frames import BINARY, CONT, TEXT, CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import OPEN, SERVER
from websockets.protocol import Protocol as Framing
from websockets.server import ServerProtocol

from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.redis.failures import refusal_for
from tablestream.rules.memo import remembering

FIRST_MESSAGE_BYTES, FIRST_MESSAGE_SECONDS = 16_384, 10.0
ADMISSION_SECONDS = 60.0
HEARTBEAT_SECONDS = 25.0
"""A peer that has sent nothing by the next heartbeat, not even a pong, is gone."""
MAX_SPARE_FRAMES = 32
"""Pings, pongs and small fragments, since the last whole message or heartbeat."""
CLOSING_SECONDS = 2.0
REFUSAL_CLOSE_CODE = 4000
"""The close code of a refusal is this plus its gRPC code."""

_SLICE_BYTES = 512
"""Parsed at a time, and only while no message waits: one read can hold thousands of frames."""


def _frame_head(opcode: Opcode, size: int) -> bytes:
    frame = Frame(opcode, bytes(size)).serialize(mask=False)
    return frame[: len(frame) - size]


_FRAME_HEADS = {False: remembering(partial(_frame_head, BINARY)), True: remembering(partial(_frame_head, TEXT))}
"""By whether the frame is text, and then by its size."""


class SocketApp(Protocol):
    """What serves a server's WebSockets."""

    def check(self, scope: Scope) -> tuple[int, Refusal] | None:
        """Return the HTTP status and the reason with which a handshake is refused, if it is."""

    async def serve(self, socket: "WebSocket") -> None:
        """Use a socket, which is closed afterwards. This is cancelled when the peer goes."""


def handshake(scope: Scope) -> tuple[bytes, bool]:
    """Return the HTTP response to an upgrade request, and whether the request was a valid one."""
    headers = Headers([(name.decode("latin-1"), value.decode("latin-1")) for name, value in _handshake_headers(scope)])
    response = ServerProtocol().accept(Request(scope["path"], headers, method=scope["method"]))
    return response.serialize(), response.status_code == 101


def _handshake_headers(scope: Scope) -> list[tuple[bytes, bytes]]:
    wanted = (b"connection", b"upgrade", b"sec-websocket-key", b"sec-websocket-version")
    return [(name, value) for name, value in scope["headers"] if name in wanted and value.isascii()]


class WebSocket:
    """Iterate it for the peer's messages. All of ours are text if the peer's first was, and otherwise binary."""

    def __init__(
        self, app: SocketApp, scope: Scope, transport: asyncio.Transport, flow: FlowControl, busy: Callable[[], None]
    ) -> None:
        """`busy` is called once the peer has been admitted. Until then, its connection counts as an idle one."""
        self.scope = scope
        self.is_text = False
        self.last_words: Callable[[Refusal], bytes] | None = None
        """Makes the message that tells the peer why the socket is closed."""
        self._transport, self._flow, self._busy = transport, flow, busy
        self._framing = Framing(SERVER, max_size=FIRST_MESSAGE_BYTES)
        self._loop = asyncio.get_running_loop()
        self._unparsed = b""
        self._fragments: list[bytes] = []
        self._messages: deque[bytes] = deque()
        self._waiting: asyncio.Future[None] | None = None
        self._spare_frames = 0
        self._begun = self._heard = self._ended = False
        self._keepalive = b""
        self._timer = self._loop.call_later(FIRST_MESSAGE_SECONDS, self._refuse_late)
        self._task = self._loop.create_task(self._run(app), context=Context())

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        while not self._messages:
            if self._unparsed:
                self._parse()
            else:
                self._flow.resume_reading()
                self._waiting = self._loop.create_future()
                await self._waiting
        return self._messages.popleft()

    def admit(self, max_bytes: int, keepalive: bytes) -> None:
        """Let the peer send larger messages. A page can't see pings, so each heartbeat sends `keepalive` too."""
        self._framing.max_message_size, self._keepalive = max_bytes, keepalive
        self._busy()
        if not self._ended:
            self._timer.cancel()
            self._timer = self._loop.call_later(HEARTBEAT_SECONDS, self._beat)

    async def send(self, message: bytes) -> None:
        """Send a message, and wait while the peer doesn't read."""
        if not self._ended:
            self._write(message)
        if self._flow.write_paused:
            await self._flow.drain()

    def end(self, refusal: Refusal | None = None) -> None:
        """Stop serving the socket, say why, and close it."""
        if self._ended:
            return
        if refusal is not None and self.last_words is not None:
            self._write(self.last_words(refusal))
        if self._framing.state is OPEN and refusal is not None:
            self._framing.send_close(REFUSAL_CLOSE_CODE + refusal.code, refusal.reason)
        elif self._framing.state is OPEN:
            self._framing.send_close(CloseCode.NORMAL_CLOSURE)
        self._flush()
        self.connection_lost()
        if not self._transport.is_closing():
            # Closing with something unread would reset the connection, which can cost the peer our last words.
            self._transport.write_eof()
            self._flow.resume_reading()
            self._timer = self._loop.call_later(CLOSING_SECONDS, self._transport.abort)

    def connection_lost(self) -> None:
        """Let go of everything."""
        self._ended, self._unparsed, self.last_words = True, b"", None
        self._messages.clear()
        self._fragments.clear()
        self._timer.cancel()
        self._task.cancel()

    def data_received(self, data: bytes) -> None:
        """Take what has been read from the connection."""
        if self._ended:
            return
        self._heard = True
        self._unparsed += data
        waiting, self._waiting = self._waiting, None
        if waiting is not None and not waiting.done():
            self._parse()
            if not waiting.done():
                waiting.set_result(None)
        if len(self._unparsed) > _SLICE_BYTES:
            self._flow.pause_reading()

    async def _run(self, app: SocketApp) -> None:
        try:
            await app.serve(self)
        except Exception as error:
            self.end(refusal_for(error))
        else:
            self.end()

    def _parse(self) -> None:
        framing = self._framing
        while self._unparsed and not self._messages:
            framing.receive_data(self._unparsed[:_SLICE_BYTES])
            self._unparsed = self._unparsed[_SLICE_BYTES:]
            for frame in framing.events_received():
                assert isinstance(frame, Frame)
                self._take(frame)
            if isinstance(framing.parser_exc, PayloadTooBig):
                limit = framing.max_message_size
                self.end(CommonReason.MESSAGE_TOO_LARGE(f"The message is larger than {limit} bytes.", limit=limit))
            elif framing.state is not OPEN:
                self.end()
            elif self._spare_frames > MAX_SPARE_FRAMES:
                self.end(CommonReason.MALFORMED_REQUEST("There were too many pings, pongs or small fragments."))
            elif framing.writes:
                self._flush()

    def _take(self, frame: Frame) -> None:
        is_data = frame.opcode is BINARY or frame.opcode is TEXT or frame.opcode is CONT
        if is_data and not self._begun:
            self._begun, self.is_text = True, frame.opcode is TEXT
        if is_data:
            self._fragments.append(bytes(frame.data))
        if is_data and frame.fin:
            self._messages.append(b"".join(self._fragments))
            self._fragments.clear()
            self._spare_frames = 0
        elif len(frame.data) < _SLICE_BYTES:
            self._spare_frames += 1

    def _write(self, message: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(_FRAME_HEADS[self.is_text](len(message)) + message)

    def _flush(self) -> None:
        if not self._transport.is_closing():
            self._transport.write(b"".join(self._framing.data_to_send()))

    def _refuse_late(self) -> None:
        if self.last_words is None:
            self.end(CommonReason.TOO_SLOW())
        else:  # The first message has come, and the wait is ours.
            self._timer = self._loop.call_later(ADMISSION_SECONDS, self.end, CommonReason.SERVICE_UNAVAILABLE())

    def _beat(self) -> None:
        if not (self._heard or self._flow.read_paused):
            self._transport.abort()
            return
        self._heard, self._spare_frames = False, 0
        self._write(self._keepalive)
        self._framing.send_ping(b"")
        self._flush()
        self._timer = self._loop.call_later(HEARTBEAT_SECONDS, self._beat)
