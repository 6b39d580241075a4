"""A match's chat. Messages aren't in the match's log, and a Redis failover may lose them."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, WatchResponse
from tablestream.api.v1.engine_pb2 import ChatMessage, Notice
from tablestream.engine.domain import access
from tablestream.engine.domain.access import Viewpoint
from tablestream.engine.domain.commands import receipt_for
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.channels import CHANNELS_LUA, Channels
from tablestream.engine.storage.keys import Keys
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.errors import CommonReason
from tablestream.infra.fields import check_text
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.store import Script, Store
from tablestream.rules.splicing import time_fields

MAX_CHAT_CHARACTERS = 500
KEPT_MESSAGES = 50

_KEPT_SECONDS = 31 * 86_400
_PREFIX = b"c"
"""Starts an announcement of chat, on the channel that it shares with moves and presence."""
_SAY = Script(__file__, CHANNELS_LUA, "chat.lua")


@dataclass(eq=False, slots=True)
class _Listener:
    buffer: SendBuffer
    point: Viewpoint
    heard: LruCache[str, None] = field(default_factory=lambda: LruCache(4 * KEPT_MESSAGES))
    """The latest messages' ids, since one can come both live and with the history."""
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
        self.heard.put(message.id, None)
        self.buffer.put(WatchResponse(notices=[Notice(match_id=match_id, chat=message)]).SerializeToString())

    def leave(self) -> None:
        self.gone = True
        for timer in self.held.values():
            timer.cancel()


class Chat:
    """Sends and delivers chat messages. Players' messages reach everybody, and spectators' only spectators."""

    def __init__(self, store: Store, keys: Keys, channels: Channels, settings: EngineSettings) -> None:
        self._store = store
        self._keys = keys
        self._channels = channels
        self._limit = RateLimit(store, "chat messages", settings.chat_per_second, settings.chat_burst)
        self._listeners: dict[str, list[_Listener]] = {}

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
        announcement = _PREFIX + Notice(match_id=match_id, chat=message).SerializeToString()
        arguments = (
            key,
            len(content),
            message.SerializeToString(),
            KEPT_MESSAGES,
            _KEPT_SECONDS,
            announcement,
            *self._channels.notice_arguments(match_id),
        )
        kept = self._keys.chat(match_id, spectators=seat is None)
        if (earlier := await self._store.run(_SAY, [kept], arguments, lasting=False)) is not None:
            receipt.repeats(bytes.fromhex(earlier.decode()))

    @asynccontextmanager
    async def listening(self, match_id: str, point: Viewpoint, buffer: SendBuffer, now: int) -> AsyncIterator[None]:
        """Send a stream the latest messages, and then each new one."""
        listeners = self._listeners.setdefault(match_id, [])
        listeners.append(listener := _Listener(buffer, point))
        try:
            await self._tell_history(match_id, [listener], now)
            yield
        finally:
            listener.leave()
            listeners.remove(listener)
            if not listeners:
                del self._listeners[match_id]

    def hear(self, announcement: bytes) -> None:
        """Deliver a message that a replica, perhaps this one, has published."""
        if announcement.startswith(_PREFIX):
            notice = Notice.FromString(announcement[1:])
            for listener in self._listeners.get(notice.match_id, ()):
                listener.hear(notice.match_id, notice.chat)

    async def recover(self, match_id: str, now: int) -> None:
        """Deliver the messages that were missed while pub/sub was disconnected."""
        if listeners := self._listeners.get(match_id):
            await self._tell_history(match_id, listeners.copy(), now)

    async def _tell_history(self, match_id: str, listeners: list[_Listener], now: int) -> None:
        lists = [
            await self._store.redis.lrange(self._keys.chat(match_id, spectators=side), 0, -1) for side in (False, True)
        ]
        messages = [ChatMessage.FromString(data) for kept in lists for data in kept]
        for message in sorted(messages, key=lambda message: message.time.ToMilliseconds()):
            for listener in listeners:
                listener.hear(match_id, message, max(0, now - message.time.ToMilliseconds()))
