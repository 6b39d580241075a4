"""Keeps who may play but not chat. The engines read it."""

from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store
from tablestream.moderation.storage import keys

_SILENCE = Script(__file__, "silence.lua")


class Silences:
    """A moderator is an app's id, or `OPERATORS`. Each one's silences are kept apart, so none lifts another's."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def set(self, moderator: str, player_id: str, *, on: bool) -> bool:
        """Set or lift a silence, and return whether the player is silenced now."""
        names = [published.silencers(self._store, player_id), keys.silences(self._store, moderator)]
        return bool(await self._store.run(_SILENCE, names, [player_id, moderator, int(on)]))

    async def holds(self, player_id: str) -> bool:
        """Return whether anybody has silenced a player."""
        return bool(await self._store.redis.exists(published.silencers(self._store, player_id)))

    async def after(self, moderator: str, player_id: str, count: int) -> list[str]:
        """Return the next players whom a moderator has silenced."""
        found = await self._store.redis.zrangebylex(
            keys.silences(self._store, moderator), f"({player_id}", "+", 0, count
        )
        return [each.decode() for each in found]

    async def erase(self, player_id: str) -> None:
        """Take a deleted player off the lists."""
        for moderator in await self._store.redis.smembers(published.silencers(self._store, player_id)):
            await self.set(moderator.decode(), player_id, on=False)
