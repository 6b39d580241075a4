"""Shows tables: one at a time, in pages, and as they change."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from functools import partial
from itertools import compress

from tablestream.api.store.v1.matchmaking_pb2 import StoredTable
from tablestream.api.v1.tables_pb2 import Table, WatchLobbyResponse
from tablestream.infra.eventlog.paging import cursor_in
from tablestream.infra.load.long_work import sliced_map
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.news import ALL_TABLES, LOBBY, Inbox, News
from tablestream.matchmaking.tables.table import FINISHED, LIVE, OPEN, as_table
from tablestream.matchmaking.tables.tables import Tables

_MAX_EXAMINED = 1000
"""A page ends short after so many tables have been looked at, so that a rare filter costs no more than a common one."""
_CURSOR = re.compile(r"[0-9]{1,18}\.[A-Za-z0-9_-]{1,64}")


class Lobby:
    """Reads tables, and adds their players' names."""

    def __init__(self, tables: Tables, players: Players, news: News, max_page_size: int) -> None:
        self._tables = tables
        self._players = players
        self._news = news
        self.max_page_size = max_page_size

    async def show(self, tables: Sequence[StoredTable]) -> list[Table]:
        """Return tables as callers see them."""
        players = await self._players.find(seat.holder.player_id for table in tables for seat in table.seats)
        return await sliced_map(lambda table: as_table(table, players), tables)

    async def page(
        self, index: keys.Index, wanted: Callable[[StoredTable], bool], size: int, token: str = ""
    ) -> tuple[list[Table], str]:
        """Return the newest wanted tables after a page token, and the next token."""
        created, _, table_id = cursor_in(token, _CURSOR).partition(".")
        journal, place = self._tables.journal, (int(created), table_id) if token else None
        found: list[StoredTable] = []
        step = max(size + 1, 100)
        for _ in range(0, _MAX_EXAMINED, step):
            places = await journal.newest(index, place, step)
            examined = await journal.get_many(identifier for _, identifier in places)
            found += compress(examined, await sliced_map(wanted, examined))
            if len(found) > size:
                del found[size:]
                place = found[-1].stamp.created, found[-1].stamp.id
                break
            place = places[-1] if len(places) == step else None
            if place is None:
                break
        return await self.show(found), f"{place[0]}.{place[1]}" if place else ""

    async def watch_table(self, table_id: str, check: Callable[[StoredTable], None]) -> AsyncGenerator[Table]:
        """Yield a table and its changes, for as long as `check` doesn't refuse it."""
        with self._news.inbox(("table", table_id)) as inbox:
            table, sent = await self._tables.get(table_id), 0
            while True:
                if table.stamp.version > sent:
                    check(table)
                    sent = table.stamp.version
                    yield (await self.show([table]))[0]
                    if table.state not in (*LIVE, FINISHED):
                        return
                batch = await inbox.take()
                doubtful = batch.gap or self._news.unconfirmed
                table = await self._tables.get(table_id) if doubtful else batch.latest[table_id][1]

    async def watch(self, title: str) -> AsyncIterator[WatchLobbyResponse]:
        """Yield the open public tables and their changes. A reader that falls behind is given the whole again."""
        with self._news.inbox(LOBBY) as inbox:
            inbox.put_gap()
            known: dict[str, int] = {}
            while True:
                batch = await inbox.take()
                if batch.gap:
                    tables, _ = await self.page(keys.open_tables(title), lambda _: True, self.max_page_size)
                    known = {}
                else:
                    tables = [
                        table
                        for version, table in batch.latest.values()
                        if title in ("", table.title)
                        and (known[table.id] < version if table.id in known else table.state == OPEN)
                    ]
                for table in tables:
                    known[table.id] = table.version
                    if table.state != OPEN:
                        del known[table.id]
                if tables or batch.gap:
                    yield WatchLobbyResponse(tables=tables, reset=batch.gap)

    async def relay(self) -> None:
        """Look up the names at each changed public table once, for all of this replica's lobby streams."""
        with self._news.inbox(ALL_TABLES) as inbox:
            inbox.put_gap()
            while True:
                batch = await inbox.take()
                if not self._news.readers(LOBBY):
                    continue
                public = [table for _, table in batch.latest.values() if not table.plan.invite_code]
                if self._news.unconfirmed:
                    public = await self._tables.journal.get_many(table.stamp.id for table in public)
                tables = await self.show(public)
                await sliced_map(partial(_pass_on, tables, batch.gap), self._news.readers(LOBBY))


def _pass_on(tables: Sequence[Table], gap: bool, reader: Inbox) -> None:
    if gap:
        reader.put_gap()
    for table in tables:
        reader.put(table.id, table.version, table)
