"""The invitations in one player's stream."""

from tablestream.api.store.v1.matchmaking_pb2 import StoredTable
from tablestream.api.v1 import tables_pb2 as api
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.platform import Platform
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.news import Batch, Inbox, News
from tablestream.matchmaking.tables.invitations import Invitations
from tablestream.matchmaking.tables.table import TABLE, as_table, invited_ids


class FollowedInvitations:
    """Reads a player's invitations, and has an inbox hear of each new one and of every change to those."""

    def __init__(self, platform: Platform, players: Players, news: News, inbox: Inbox, player_id: str) -> None:
        self._tables = Journal(platform.store, TABLE)
        self._invitations = Invitations(platform.store, players)
        self._most = platform.settings.max_page_size
        self._players = players
        self._news = news
        self._inbox = inbox
        self._player_id = player_id
        self._table_ids: set[str] = set()
        self._sent: api.Invitations | None = None
        news.subscribe(inbox, ("invitee", player_id))

    async def after(self, batch: Batch) -> api.Invitations | None:
        """Return the invitations, if some news has changed them."""
        heard = batch.gap or any(isinstance(item, StoredTable) for _, item in batch.latest.values())
        return await self.read() if heard else None

    async def read(self) -> api.Invitations | None:
        """Return the invitations, unless they are as they were last time."""
        table_ids = [each for _, each in await self._tables.newest(keys.invited(self._player_id), None, self._most)]
        # A table from which the player was removed no longer names them, so each is followed by its id.
        for table_id in self._table_ids.difference(table_ids):
            self._news.unsubscribe(self._inbox, ("table", table_id))
        for table_id in table_ids:
            self._news.subscribe(self._inbox, ("table", table_id))
        self._table_ids = set(table_ids)
        tables = [table for table in await self._tables.get_many(table_ids) if self._player_id in invited_ids(table)]
        players = await self._players.find(seat.holder.player_id for table in tables for seat in table.seats)
        shown = await sliced_map(lambda table: as_table(table, players), tables)
        latest = api.Invitations(tables=await self._invitations.unblocked(self._player_id, shown))
        changed, self._sent = latest != self._sent, latest
        return latest if changed else None
