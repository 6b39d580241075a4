"""Takes a match's chat messages. They aren't in the match's log, and a Redis failover may lose them."""

import secrets

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import ChatMessage, Notice
from tablestream.engine.domain import access
from tablestream.engine.domain.commands import receipt_for
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.channels import CHANNELS_LUA, Channels
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.chat.history import KEPT_MESSAGES, KEPT_SECONDS, SAID, SPOKEN_LUA
from tablestream.infra.errors import CommonReason
from tablestream.infra.fields import check_text
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store
from tablestream.rules.splicing import time_fields

MAX_CHAT_CHARACTERS = 500

_SAY = Script(__file__, CHANNELS_LUA, SPOKEN_LUA, "chat.lua")


class Chat:
    """Decides who may speak, and stores and announces what they say."""

    def __init__(self, store: Store, title_id: str, channels: Channels, settings: EngineSettings) -> None:
        self._store = store
        self._title_id = title_id
        self._channels = channels
        self._limit = RateLimit(store, "chat messages", settings.chat_per_second, settings.chat_burst)
        self._after_end_ms = int(settings.chat_after_end_seconds * 1000)

    def close_time(self, state: MatchState, delay_ms: int) -> int | None:
        """Return when a finished match's chat closes, for somebody who sees the match with this delay."""
        if state.result is None:
            return None
        # Who plays by mail learns of the end as late as of a turn.
        open_ms = self._after_end_ms and max(self._after_end_ms, state.info.clock.allowance.ToMilliseconds())
        return state.result.end_time.ToMilliseconds() + delay_ms + open_ms

    async def say(self, state: MatchState, request: ActRequest, caller: Caller, now: int) -> None:
        """Send a chat message."""
        seat, delay_ms = access.viewpoint(
            state, caller, request.player_id, request.seat if request.HasField("seat") else None
        )
        if caller.role is not Role.PLAYER and (caller.role is not Role.APP or seat is None):
            raise CommonReason.ROLE_NOT_ALLOWED("Only players, and apps for their seated users, may chat.")
        text = check_text("control.chat.text", request.control.chat.text, MAX_CHAT_CHARACTERS)
        if state.info.chat_forbidden:
            raise EngineReason.CHAT_FORBIDDEN()
        if (close_time := self.close_time(state, delay_ms)) is not None and now >= close_time:
            raise EngineReason.MATCH_FINISHED("The match is over, and its chat has closed.")
        player_id = access.acting_player(caller, request.player_id)
        await self._limit.take(player_id)
        if await self._store.redis.exists(published.silencers(self._store, player_id)):
            raise EngineReason.SILENCED()
        receipt = receipt_for(request, caller)
        key, content = receipt.key.hex() or secrets.token_hex(12), receipt.content.hex()
        message = ChatMessage(id=key + content, player_id=player_id, seat=seat, text=text, time=time_fields(now))
        if (earlier := await self._keep(state.info.id, message, key)) is not None:
            receipt.repeats(earlier)

    async def _keep(self, match_id: str, message: ChatMessage, key: str) -> bytes | None:
        """Store and announce a message, or return the content digest of an earlier one whose id starts with `key`."""
        store, title_id, spectators = self._store, self._title_id, not message.HasField("seat")
        keys = [
            published.chat(store, title_id, match_id, spectators=spectators),
            published.removed_chat(store, title_id, match_id, spectators=spectators),
            published.spoken(store, store.partition_of(match_id), message.player_id),
        ]
        arguments = (
            key,
            len(message.id) - len(key),
            message.SerializeToString(),
            KEPT_MESSAGES,
            KEPT_SECONDS,
            SAID + Notice(match_id=match_id, chat=message).SerializeToString(),
            f"{title_id} {match_id}",
            *self._channels.notice_arguments(match_id),
        )
        earlier = await store.run(_SAY, keys, arguments, lasting=False)
        if earlier == 0:
            raise CommonReason.PLAYER_DELETED()
        return None if earlier is None else bytes.fromhex(earlier.decode())
