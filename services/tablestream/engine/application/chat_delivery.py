"""Delivers a match's chat to the streams on this replica, and tells them what has been removed."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from contextvars import Context
from dataclasses import dataclass, field
from typing import NamedTuple

import structlog

from tablestream.api.envelope.v1.envelope_pb2 import WatchResponse
from tablestream.api.v1.engine_pb2 import ChatMessage, Notice
from tablestream.engine.domain.access import Viewpoint
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.infra.blocks import Blocks
from tablestream.infra.chat.history import KEPT_MESSAGES, REMOVED, SAID, read_history, wait_ms
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Store

_RETRY_SECONDS = 1
_log = structlog.get_logger()


def as_field(notice: Notice) -> bytes:
    """Return a notice as a `SendBuffer` takes it."""
    return WatchResponse(notices=[notice]).SerializeToString()


@dataclass(eq=False, slots=True)
class _Listener:
    match_id: str
    buffer: SendBuffer
    point: Viewpoint
    player_id: str
    """Whose mutes apply, if anybody's."""
    settled: LruCache[str, bool] = field(default_factory=lambda: LruCache(6 * KEPT_MESSAGES))
    """Whether each of the latest messages is being shown, since one can come both live and with the history."""
    gone: bool = False
    held: dict[str, asyncio.TimerHandle] = field(default_factory=dict)
    """The messages that wait for a spectator's delay, by id."""

    def wait_ms(self, message: ChatMessage, age_ms: int) -> int | None:
        return wait_ms(message, seated=self.point.seat is not None, delay_ms=self.point.delay_ms, age_ms=age_ms)

    def release(self, message_id: str) -> None:
        if (timer := self.held.pop(message_id, None)) is not None:
            timer.cancel()

    def remove(self, message: ChatMessage, now: int) -> None:
        """One who can't have seen the message learns nothing of it, since even an id could carry a signal."""
        self.release(message.id)
        wait, shown = self.wait_ms(message, now - message.time.ToMilliseconds()), self.settled.get(message.id)
        if wait is not None and not self.gone:
            self.settled.put(message.id, False)
            # An earlier stream of the same client may have shown it.
            if shown or (shown is None and not wait):
                self.buffer.put(as_field(Notice(match_id=self.match_id, removed_chat_id=message.id)))

    def leave(self) -> None:
        self.gone = True
        for timer in self.held.values():
            timer.cancel()


class _Delivery(NamedTuple):
    message: ChatMessage
    age_ms: int
    listeners: Sequence[_Listener]


class ChatDelivery:
    """Mutes are read as each message is about to be sent, so a new one holds at once, on every replica."""

    def __init__(self, store: Store, title_id: str) -> None:
        self._store = store
        self._title_id = title_id
        self._blocks = Blocks(store)
        self._listeners: dict[str, list[_Listener]] = {}
        self._queue: list[_Delivery] = []
        self._draining: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def listening(
        self, match_id: str, point: Viewpoint, player_id: str, buffer: SendBuffer, now: int
    ) -> AsyncIterator[None]:
        """Send a stream the latest messages, and then each new one, but for those that `player_id` has muted."""
        listeners = self._listeners.setdefault(match_id, [])
        listeners.append(listener := _Listener(match_id, buffer, point, player_id))
        try:
            await self._tell_history(match_id, [listener], now)
            yield
        finally:
            listener.leave()
            listeners.remove(listener)
            if not listeners:
                del self._listeners[match_id]

    def hear(self, announcement: bytes) -> None:
        """Deliver a message or a removal that has been published, perhaps by this replica."""
        if announcement.startswith((SAID, REMOVED)):
            notice = Notice.FromString(announcement[1:])
            listeners = self._listeners.get(notice.match_id, ())
            if announcement.startswith(REMOVED):
                for listener in listeners:
                    listener.remove(notice.chat, int(time.time() * 1000))
            elif listeners:
                self._enqueue(_Delivery(notice.chat, 0, list(listeners)))

    async def recover(self, match_id: str, now: int) -> None:
        """Deliver what was missed while pub/sub was disconnected."""
        if listeners := self._listeners.get(match_id):
            await self._tell_history(match_id, listeners.copy(), now)

    def close(self) -> None:
        """Stop delivering."""
        if self._draining is not None:
            self._draining.cancel()

    async def _tell_history(self, match_id: str, listeners: list[_Listener], now: int) -> None:
        messages, removed = await read_history(self._store, self._title_id, match_id)
        for message in removed:
            for listener in listeners:
                listener.remove(message, now)
        if messages:
            await self._deliver([_Delivery(each, now - each.time.ToMilliseconds(), listeners) for each in messages])

    def _enqueue(self, delivery: _Delivery) -> None:
        self._queue.append(delivery)
        self._draining = self._draining or asyncio.create_task(self._drain(), context=Context())  # No caller pays.

    async def _drain(self) -> None:
        while self._queue:
            batch, self._queue = self._queue, []
            try:
                await self._deliver(batch)
            except Exception as error:
                _log.warning("chat is held up", reason=refusal_for(error).reason)
                self._queue[:0] = batch
                await asyncio.sleep(_RETRY_SECONDS)
        self._draining = None

    async def _deliver(self, deliveries: list[_Delivery]) -> None:
        hidden = await self._blocks.hidden_from(each.player_id for *_, listeners in deliveries for each in listeners)
        for message, age_ms, listeners in deliveries:
            data = as_field(Notice(match_id=listeners[0].match_id, chat=message))
            for listener in listeners:
                wait = listener.wait_ms(message, age_ms)
                if wait is None or listener.gone or message.id in listener.settled:
                    continue
                listener.release(message.id)
                if wait:
                    later = _Delivery(message, listener.point.delay_ms, [listener])
                    listener.held[message.id] = asyncio.get_running_loop().call_later(wait / 1000, self._enqueue, later)
                elif message.player_id not in hidden.get(listener.player_id, ()):
                    listener.settled.put(message.id, True)
                    listener.buffer.put(data)
