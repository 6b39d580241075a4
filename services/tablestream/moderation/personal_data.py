"""Chat's share of a player's export, and of their deletion."""

from tablestream.api.v1.moderation_pb2 import PlayerChatData
from tablestream.infra.redis.store import Store
from tablestream.moderation.settings import ModerationSettings
from tablestream.moderation.storage import keys
from tablestream.moderation.storage.mutes import Mutes
from tablestream.moderation.storage.reports import Reports, for_reporter
from tablestream.moderation.storage.silences import Silences
from tablestream.moderation.storage.speakers import Speakers

_MAX_EXPORTED_BYTES = 1 << 20
_MARKED_SECONDS = 3600
"""Longer than any call is under way."""


class ChatData:
    """All that moderation keeps or can reach. It implements `PersonalData`."""

    def __init__(self, store: Store, settings: ModerationSettings | None = None) -> None:
        """The settings are only limits on what is added, so a restore needn't give them."""
        settings = settings or ModerationSettings.model_construct()
        self._store = store
        self.speakers = Speakers(store)
        self.mutes = Mutes(store, settings.max_mutes)
        self.silences = Silences(store)
        self.reports = Reports(store, settings)

    async def export(self, player_id: str) -> PlayerChatData:
        """Return a player's messages, mutes, blocks and reports, and nothing of who has muted or reported them."""
        messages, size = [], 0
        async for message in self.speakers.messages_of(player_id):
            if (size := size + message.ByteSize()) > _MAX_EXPORTED_BYTES:
                break
            messages.append(message)
        lists = await self.mutes.of(player_id)
        return PlayerChatData(
            messages=sorted(messages, key=lambda each: each.message.time.ToMilliseconds()),
            mutes=lists.mutes,
            blocks=lists.blocks,
            reports=map(for_reporter, await self.reports.made_by(player_id)),
            silenced=await self.silences.holds(player_id),
            messages_truncated=size > _MAX_EXPORTED_BYTES,
        )

    async def erase(self, player_id: str) -> None:
        """Remove every word of a player's, and their mutes and blocks."""
        mark = keys.erased(self._store, player_id)
        await self._store.confirmed(mark, "SET", mark, 1, "EX", _MARKED_SECONDS)
        for part in (self.speakers, self.reports, self.mutes, self.silences):
            await part.erase(player_id)
