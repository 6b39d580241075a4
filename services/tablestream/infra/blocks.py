"""Tells matchmaking which players must be kept apart. The moderation service writes what this reads."""

from collections.abc import Iterable

from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store


class Blocks:
    """Reads who has blocked whom."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def between(self, player_ids: Iterable[str]) -> set[frozenset[str]]:
        """Return the pairs among these players of which either has blocked the other.

        It takes one call to Redis, and a second that reads the lists of only those who have blocked somebody.
        """
        store, players = self._store, {player_id.encode(): player_id for player_id in player_ids}
        if len(players) < 2:
            return set()
        flags = await store.redis.smismember(published.blockers(store), list(players))
        blockers = [player_id for player_id, flag in zip(players.values(), flags, strict=True) if flag]
        async with store.redis.pipeline(transaction=False) as pipeline:
            for blocker in blockers:
                pipeline.zrange(published.blocks(store, blocker), 0, -1)
            lists = await pipeline.execute()
        return {
            frozenset((blocker, players[other]))
            for blocker, blocked in zip(blockers, lists, strict=True)
            for other in players.keys() & blocked
        }
