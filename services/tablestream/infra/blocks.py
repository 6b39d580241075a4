"""Tells matchmaking and the engines who has blocked or muted whom. The moderation service writes what this reads."""

from collections.abc import Callable, Iterable

from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store

_AT_ONCE = 1000


class Blocks:
    """A thousand players take one call to Redis, and a second that reads the lists of only those who have any."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def between(self, player_ids: Iterable[str]) -> set[frozenset[str]]:
        """Return the pairs among these players of which either has blocked the other."""
        players = set(player_ids)
        lists = await self._read(players, published.blocks) if len(players) > 1 else {}
        return {frozenset((blocker, other)) for blocker, blocked in lists.items() for other in blocked & players}

    async def hidden_from(self, player_ids: Iterable[str]) -> dict[str, set[str]]:
        """Return whose chat each of these players doesn't want to see. Those who see everybody's are left out."""
        return await self._read(set(filter(None, player_ids)), published.blocks, published.mutes)

    async def _read(self, players: set[str], *kinds: Callable[[Store, str], str]) -> dict[str, set[str]]:
        ids, lists = list(players), dict[str, set[str]]()
        for start in range(0, len(ids), _AT_ONCE):
            lists |= await self._read_some(ids[start : start + _AT_ONCE], *kinds)
        return lists

    async def _read_some(self, players: list[str], *kinds: Callable[[Store, str], str]) -> dict[str, set[str]]:
        store = self._store
        flags = await store.redis.smismember(published.blockers(store), players)
        if not (owners := [player_id for player_id, flag in zip(players, flags, strict=True) if flag]):
            return {}
        async with store.redis.pipeline(transaction=False) as pipeline:
            for owner in owners:
                for key_of in kinds:
                    pipeline.zrange(key_of(store, owner), 0, -1)
            lists = iter(await pipeline.execute())
        return {owner: {other.decode() for _ in kinds for other in next(lists)} for owner in owners}
