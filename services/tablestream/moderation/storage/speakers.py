"""Finds all that a player has said, by an index of who has spoken where.

The engines add to the index with each message. A daily search of Redis renews it, and so also finds the chat that has
no entries: that of release 0.1.0, and that of a restored backup.
"""

import asyncio
from collections.abc import AsyncIterator
from contextvars import Context

from tablestream.api.v1.moderation_pb2 import PlayerChatMessage
from tablestream.infra.chat.history import SPOKEN_LUA, read_history
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store
from tablestream.moderation.storage import keys
from tablestream.moderation.storage.messages import remove_message
from tablestream.rules.registry import title_ids

_NOTE = Script(__file__, SPOKEN_LUA, "note_speakers.lua")
_CLOSE = Script(__file__, SPOKEN_LUA, "close_index.lua")
_DAY_SECONDS = 86_400
_TRUSTED_SECONDS = 2 * _DAY_SECONDS
"""For how long a search keeps the index whole: a day less than its entries last."""
_LOOK_SECONDS = 60


class Speakers:
    """Reads the index, and keeps it whole."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._mark = keys.indexed(store)
        self._search: asyncio.Task[None] | None = None

    async def messages_of(self, player_id: str) -> AsyncIterator[PlayerChatMessage]:
        """Yield every message of a player's that is kept."""
        store = self._store
        await self._renew(0)
        async with store.redis.pipeline(transaction=False) as pipeline:
            for index in self._indexes(player_id):
                pipeline.zrange(index, 0, -1)
            members = [member.decode() for found in await pipeline.execute() for member in found]
        for title_id, match_id in (member.split() for member in members if " " in member):
            for message in (await read_history(store, title_id, match_id)).messages:
                if message.player_id == player_id:
                    yield PlayerChatMessage(title=title_id, match_id=match_id, message=message)

    async def erase(self, player_id: str) -> None:
        """Remove every message of a player's. One that is on its way is either refused or found."""
        for index in self._indexes(player_id):
            await self._store.run(_CLOSE, [index])
        async for found in self.messages_of(player_id):
            await remove_message(self._store, found.title, found.match_id, found.message)

    async def keep_whole(self) -> None:
        """Search again well before the index lapses, for ever, so that no caller has to wait for that."""
        try:
            while True:
                await asyncio.sleep(_LOOK_SECONDS)
                await self._renew(_DAY_SECONDS)
        finally:
            if self._search is not None:
                self._search.cancel()

    async def _renew(self, spare_seconds: int) -> None:
        """Search unless the index is good for longer than this."""
        if await self._release_is_running():
            await self._store.redis.expire(self._mark, _LOOK_SECONDS, lt=True)
        if await self._store.redis.ttl(self._mark) < spare_seconds:
            if self._search is None or self._search.done():
                # It is nobody's own work, and goes on if a caller gives up.
                self._search = asyncio.create_task(self._search_all(), context=Context())
            await asyncio.shield(self._search)

    async def _search_all(self) -> None:
        store = self._store
        trusted_seconds = _LOOK_SECONDS if await self._release_is_running() else _TRUSTED_SECONDS
        async for key in store.redis.scan_iter(match=published.any_chat(store), count=1000, _type="list"):
            if found := published.CHAT_LIST.fullmatch(key.decode()):
                await self._note(found["title"], found["match"])
        await store.redis.set(self._mark, 1, ex=trusted_seconds)

    async def _note(self, title_id: str, match_id: str) -> None:
        store = self._store
        messages = (await read_history(store, title_id, match_id)).messages
        if speakers := list({message.player_id for message in messages}):
            indexes = [published.spoken(store, store.partition_of(match_id), each) for each in speakers]
            flags = await store.run(_NOTE, indexes, [f"{title_id} {match_id}"], lasting=False)
            for message in messages:
                if flags[speakers.index(message.player_id)]:
                    await remove_message(store, title_id, match_id, message)

    async def _release_is_running(self) -> bool:
        """Return whether a replica of release 0.1.0 is running, which may be storing chat with no entries."""
        store = self._store
        channels = [published.match_news(store, title_id) for title_id in title_ids()]
        if not store.clustered:
            return any(count for _, count in await store.redis.pubsub_numsub(*channels))
        asking = (node.execute_command("PUBSUB NUMSUB", *channels) for node in store.redis.get_nodes())
        answers = await asyncio.gather(*(asyncio.wait_for(each, 1) for each in asking), return_exceptions=True)
        return any(count for answer in answers if isinstance(answer, list) for _, count in answer)

    def _indexes(self, player_id: str) -> list[str]:
        return [published.spoken(self._store, partition, player_id) for partition in range(self._store.partitions)]
