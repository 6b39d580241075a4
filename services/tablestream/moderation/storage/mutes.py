"""Keeps each player's mutes and blocks. `infra/blocks.py` reads them for the other services."""

import time

from tablestream.api.v1.moderation_pb2 import ListMutesResponse, Mute
from tablestream.infra.errors import CommonReason
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store
from tablestream.moderation.errors import ModerationReason
from tablestream.moderation.storage import keys
from tablestream.rules.splicing import time_fields

_MUTE = Script(__file__, "mute.lua")
_FORGET = Script(__file__, "forget_mutes.lua")


class Mutes:
    """A player has two separate lists, and no key at all while both are empty."""

    def __init__(self, store: Store, most: int) -> None:
        self._store = store
        self._most = most

    async def set(self, player_id: str, target_id: str, *, block: bool, on: bool) -> None:
        """Add somebody to one of a player's lists, or take them out."""
        mutes, blocks, owners = self._keys(player_id)
        names = [*((blocks, mutes) if block else (mutes, blocks)), owners, keys.erased(self._store, player_id)]
        arguments = (player_id, target_id, self._most if on else 0, int(time.time() * 1000))
        refused = await self._store.run(_MUTE, names, arguments)
        if refused == b"erased":
            raise CommonReason.PLAYER_DELETED()
        if refused:
            message = f"A player may {'block' if block else 'mute'} at most {self._most} others. Undo one first."
            raise ModerationReason.TOO_MANY_MUTES(message, limit=self._most)

    async def of(self, player_id: str) -> ListMutesResponse:
        """Return both of a player's lists."""
        mutes, blocks, _ = self._keys(player_id)
        return ListMutesResponse(mutes=await self._read(mutes), blocks=await self._read(blocks))

    async def erase(self, player_id: str) -> None:
        """Empty both of a player's lists."""
        await self._store.run(_FORGET, self._keys(player_id), [player_id])

    async def _read(self, key: str) -> list[Mute]:
        found = await self._store.redis.zrevrange(key, 0, -1, withscores=True)
        return [Mute(target_id=target.decode(), create_time=time_fields(int(since))) for target, since in found]

    def _keys(self, player_id: str) -> list[str]:
        store = self._store
        return [published.mutes(store, player_id), published.blocks(store, player_id), published.blockers(store)]
