"""Chat and presence: news from the table that takes no version, and that a lost Redis may lose."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, WatchResponse
from tablestream.api.v1.engine_pb2 import ChatMessage, Notice, Presence
from tablestream.engine.application.commands import receipt_for
from tablestream.engine.domain import access
from tablestream.engine.domain.access import Viewpoint
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.keys import Keys
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.errors import CommonReason
from tablestream.infra.fields import check_text
from tablestream.infra.redis.store import Script, Store
from tablestream.rules.splicing import time_fields

MAX_CHAT_CHARACTERS = 500
KEPT_MESSAGES = 50

_KEPT_SECONDS = 31 * 86_400
_ALIVE_EVERY_SECONDS = 2
_DEAD_AFTER_SECONDS = 6
_ANNOUNCED_AT_ONCE = 32
_CHAT, _PRESENCE = b"c", b"p"
_SAY = Script(__file__, "chat.lua")
_SET_PRESENCE = Script(__file__, "presence.lua")
_ALIVE = Script(__file__, "alive.lua")


@dataclass(eq=False, slots=True)
class _Listener:
    buffer: SendBuffer
    point: Viewpoint
    heard: dict[str, None] = field(default_factory=dict)
    """The latest messages' ids, since one can come both live and with the history."""
    present: list[int] | None = None
    gone: bool = False
    held: dict[str, asyncio.TimerHandle] = field(default_factory=dict)
    """The messages that wait for a spectator's delay, by id."""

    def hear(self, match_id: str, message: ChatMessage, age_ms: int = 0) -> None:
        from_seat = message.HasField("seat")
        if self.gone or message.id in self.heard or not (from_seat or self.point.seat is None):
            return
        if (timer := self.held.pop(message.id, None)) is not None:
            timer.cancel()
        if from_seat and age_ms < (delay := self.point.delay_ms):
            loop = asyncio.get_running_loop()
            self.held[message.id] = loop.call_later((delay - age_ms) / 1000, self.hear, match_id, message, delay)
            return
        self.heard[message.id] = None
        if len(self.heard) > 4 * KEPT_MESSAGES:
            del self.heard[next(iter(self.heard))]
        self._put(Notice(match_id=match_id, chat=message))

    def leave(self) -> None:
        self.gone = True
        for timer in self.held.values():
            timer.cancel()

    def see(self, match_id: str, present: list[int]) -> None:
        if present != self.present:
            self.present = present
            self._put(Notice(match_id=match_id, presence=Presence(seats=present)))

    def _put(self, notice: Notice) -> None:
        self.buffer.put(WatchResponse(notices=[notice]).SerializeToString())


@dataclass(slots=True)
class _Room:
    """One match's streams on this replica."""

    seats: Counter[int] = field(default_factory=Counter)
    listeners: list[_Listener] = field(default_factory=list)
    elsewhere: dict[bytes, int] = field(default_factory=dict)
    """Each other replica's connected seats, as a bit mask."""
    known: bool = False

    @property
    def mask(self) -> int:
        return sum(1 << seat for seat, streams in self.seats.items() if streams)


class Talk:
    """One title's chat and presence, on one replica. A seat is present while a living replica has a stream of it."""

    def __init__(self, store: Store, keys: Keys, settings: EngineSettings) -> None:
        self._store = store
        self._keys = keys
        self._limit = RateLimit(store, "chat messages", settings.chat_per_second, settings.chat_burst)
        self._replica = secrets.token_hex(6).encode()
        self._alive: set[bytes] = set()
        self._rooms: dict[str, _Room] = {}
        self._unannounced: dict[str, None] = {}
        self._changed = asyncio.Event()

    async def say(self, state: MatchState, request: ActRequest, caller: Caller, now: int) -> None:
        """Send a chat message."""
        seat, delay_ms = access.viewpoint(
            state, caller, request.player_id, request.seat if request.HasField("seat") else None
        )
        if caller.role is not Role.PLAYER and (caller.role is not Role.APP or seat is None):
            raise CommonReason.ROLE_NOT_ALLOWED("Only players, and apps for their seated users, may chat.")
        text = check_text("control.chat.text", request.control.chat.text, MAX_CHAT_CHARACTERS)
        if state.result is not None and not (delay_ms and now < state.result.end_time.ToMilliseconds() + delay_ms):
            raise EngineReason.MATCH_FINISHED()
        player_id, match_id = access.acting_player(caller, request.player_id), state.info.id
        await self._limit.take(player_id)
        receipt = receipt_for(request, caller)
        key, content = receipt.key.hex() or secrets.token_hex(12), receipt.content.hex()
        message = ChatMessage(id=key + content, player_id=player_id, seat=seat, text=text, time=time_fields(now))
        announcement = _CHAT + Notice(match_id=match_id, chat=message).SerializeToString()
        arguments = (
            key,
            content,
            message.SerializeToString(),
            KEPT_MESSAGES,
            _KEPT_SECONDS,
            self._keys.talk,
            announcement,
        )
        if not await self._store.run(
            _SAY, [self._keys.chat(match_id, spectators=seat is None)], arguments, lasting=False
        ):
            raise CommonReason.REQUEST_ID_REUSED()

    @asynccontextmanager
    async def joined(self, match_id: str, point: Viewpoint, buffer: SendBuffer | None, now: int) -> AsyncIterator[None]:
        """Count a stream as present. With a `buffer`, send it the notices too."""
        room = self._rooms.setdefault(match_id, _Room())
        listener = None if buffer is None else _Listener(buffer, point)
        self._count(match_id, room, point, 1)
        try:
            if listener is not None:
                room.listeners.append(listener)
                self._announce_soon(match_id)
                await self._tell_history(match_id, [listener], now)
            yield
        finally:
            if listener is not None:
                listener.leave()
                room.listeners.remove(listener)
            self._count(match_id, room, point, -1)
            if not room.listeners and not room.mask and self._rooms.get(match_id) is room:
                del self._rooms[match_id]

    def hear(self, announcement: bytes) -> None:
        """Pass on what a replica, perhaps this one, has published."""
        kind, body = announcement[:1], announcement[1:]
        if kind == _CHAT:
            notice = Notice.FromString(body)
            for listener in self._rooms.get(notice.match_id, _Room()).listeners:
                listener.hear(notice.match_id, notice.chat)
        elif kind == _PRESENCE:
            match_id, *pairs = body.split()
            if (room := self._rooms.get(match_id.decode())) is not None:
                room.elsewhere = dict(zip(pairs[::2], map(int, pairs[1::2]), strict=True))
                room.elsewhere.pop(self._replica, None)
                room.known = True
                self._show(match_id.decode(), room)

    async def recover(self, now: int) -> None:
        """Make up for announcements that were missed."""
        for match_id, room in list(self._rooms.items()):
            self._announce_soon(match_id)
            if room.listeners:
                await self._tell_history(match_id, room.listeners.copy(), now)

    async def announce(self) -> None:
        """Publish changes of presence, for ever."""
        while True:
            while self._unannounced:
                batch = [self._unannounced.popitem()[0] for _ in range(min(len(self._unannounced), _ANNOUNCED_AT_ONCE))]
                try:
                    await asyncio.gather(*map(self._announce, batch))
                except BaseException:
                    self._unannounced.update(dict.fromkeys(batch))
                    raise
            self._changed.clear()
            await self._changed.wait()

    async def stay_alive(self) -> None:
        """Keep track of the living replicas, for ever, so that a dead one's seats stop counting."""
        while True:
            alive = set(
                await self._store.run(
                    _ALIVE, [self._keys.replicas], [self._replica, _DEAD_AFTER_SECONDS], lasting=False
                )
            )
            if alive != self._alive:
                self._alive = alive
                for match_id, room in self._rooms.items():
                    self._show(match_id, room)
            await asyncio.sleep(_ALIVE_EVERY_SECONDS)

    def _count(self, match_id: str, room: _Room, point: Viewpoint, streams: int) -> None:
        if point.seat is not None:
            mask = room.mask
            room.seats[point.seat] += streams
            if room.mask != mask:
                self._announce_soon(match_id)

    def _announce_soon(self, match_id: str) -> None:
        self._unannounced[match_id] = None
        self._changed.set()

    async def _announce(self, match_id: str) -> None:
        mask = self._rooms.get(match_id, _Room()).mask
        arguments = (self._replica, mask, _KEPT_SECONDS, self._keys.talk, _PRESENCE + f"{match_id} ".encode())
        await self._store.run(_SET_PRESENCE, [self._keys.presence(match_id)], arguments, lasting=False)

    def _show(self, match_id: str, room: _Room) -> None:
        if room.known and room.listeners:
            masks = [room.mask, *(mask for replica, mask in room.elsewhere.items() if replica in self._alive)]
            present = [seat for seat in range(max(masks).bit_length()) if any(mask >> seat & 1 for mask in masks)]
            for listener in room.listeners:
                listener.see(match_id, present)

    async def _tell_history(self, match_id: str, listeners: list[_Listener], now: int) -> None:
        redis: Any = self._store.redis
        lists = [await redis.lrange(self._keys.chat(match_id, spectators=side), 0, -1) for side in (False, True)]
        messages = [ChatMessage.FromString(data) for kept in lists for data in kept]
        for message in sorted(messages, key=lambda message: message.time.ToMilliseconds()):
            for listener in listeners:
                listener.hear(match_id, message, max(0, now - message.time.ToMilliseconds()))
