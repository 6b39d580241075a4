"""Keeps an index in step with matchmaking's bans, which take players off the leaderboards and the Hall of Fame."""

from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.scoring.domain import rows
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.ledger import BATCH
from tablestream.scoring.storage.pages import Lists


class BanSync:
    """Applies each ban in steps that can be repeated, by any replica, and only then moves the index's place in them."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index
        self._lists = Lists(store, index.keys.lists)

    async def catch_up(self) -> None:
        """Take in every ban, and every lifting of one, that the index hasn't."""
        key = published.bans(self._store)
        while True:
            done = (await self._index.read()).last_ban
            if not (found := await self._store.confirmed(key, "XRANGE", key, b"(" + (done or b"0"), "+", "COUNT", 1)):
                return
            ((ban_id, fields),) = found
            player_id = fields[b"subject"].decode()
            snapshot = await self._index.read(player_ids=[player_id])
            snapshot.set_banned(player_id, fields[b"banned"] == b"1")
            if snapshot.last_ban != done or not await self._index.commit(snapshot):
                continue
            for part in snapshot.career(player_id).titles:
                if not part.places:  # Only a competitive title has places.
                    await self._review_teams(rows.history(player_id, part.title, rated=False))
            while (snapshot := await self._index.read()).last_ban == done:
                snapshot.last_ban = ban_id
                await self._index.commit(snapshot)

    async def _review_teams(self, history: str) -> None:
        token = ""
        while True:
            page = await self._lists.page(history, BATCH, token)
            entries = await self._index.ledger.at([rows.position_in(row) for row in page.rows])
            while True:
                snapshot = await self._index.read_for(entries)
                await sliced_map(snapshot.review_team, entries)
                if await self._index.commit(snapshot):
                    break
            if not (token := page.next_token):
                return
