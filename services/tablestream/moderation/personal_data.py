"""Chat's share of a player's export, and of their deletion."""

from tablestream.api.v1.moderation_pb2 import PlayerChatData
from tablestream.infra.redis.store import Store
from tablestream.moderation.storage import keys
from tablestream.moderation.storage.mutes import Mutes
from tablestream.moderation.storage.reports import Reports, for_reporter
from tablestream.moderation.storage.silences import Silences
from tablestream.moderation.storage.speakers import Speakers

_MAX_EXPORTED_BYTES = 1 << 20
_MARKED_SECONDS = 3600
"""Longer than any call is under way."""


class ChatData:
    """Implements `PersonalData`."""

    def __init__(self, store: Store, speakers: Speakers, mutes: Mutes, silences: Silences, reports: Reports) -> None:
        self._store = store
        self._speakers = speakers
        self._mutes = mutes
        self._silences = silences
        self._reports = reports

    async def export(self, player_id: str) -> PlayerChatData:
        """Return a player's messages, mutes, blocks and reports, and nothing of who has muted or reported them."""
        messages, size = [], 0
        async for message in self._speakers.messages_of(player_id):
            if (size := size + message.ByteSize()) > _MAX_EXPORTED_BYTES:
                break
            messages.append(message)
        lists = await self._mutes.of(player_id)
        return PlayerChatData(
            messages=sorted(messages, key=lambda each: each.message.time.ToMilliseconds()),
            mutes=lists.mutes,
            blocks=lists.blocks,
            reports=map(for_reporter, await self._reports.made_by(player_id)),
            silenced=await self._silences.holds(player_id),
            messages_truncated=size > _MAX_EXPORTED_BYTES,
        )

    async def erase(self, player_id: str) -> None:
        """Remove every word of a player's, and their mutes and blocks."""
        mark = keys.erased(self._store, player_id)
        await self._store.confirmed(mark, "SET", mark, 1, "EX", _MARKED_SECONDS)
        for part in (self._speakers, self._reports, self._mutes, self._silences):
            await part.erase(player_id)
