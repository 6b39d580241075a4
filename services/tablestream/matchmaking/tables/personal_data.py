"""Exports a player's tables, and erases the names that they gave to tables."""

from tablestream.api.store.v1.matchmaking_pb2 import EventStamp, StoredTable, TableEvent
from tablestream.api.v1.personal_data_pb2 import ExportPlayerDataResponse
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import now
from tablestream.matchmaking.tables.table import TABLE, as_table, is_member


def _may_have_named(table: StoredTable, player_id: str) -> bool:
    """Release 0.1.0 didn't record who named a table, so any of its members may have."""
    plan = table.plan
    return bool(plan.display_name) and (plan.named_by == player_id if plan.named_by else is_member(table, player_id))


class PlayersTables:
    """Finds a player's tables by a search, since finished ones are in no index."""

    def __init__(self, store: Store) -> None:
        self._journal = Journal(store, TABLE)

    async def export(self, page: ExportPlayerDataResponse, player_id: str, after: str, size: int) -> str:
        """Add the next tables to a page of an export."""
        ids = [each for each in await self._journal.mentioning(player_id) if each > after]
        for table in await self._journal.get_many(ids[:size]):
            if is_member(table, player_id) or _may_have_named(table, player_id):
                page.tables.append(as_table(table, {}))
                page.tables[-1].invite_code = ""
        return ids[size - 1] if len(ids) > size else ""

    async def erase(self, player_id: str) -> None:
        """Take away the names that a player gave, and the hashes of the requests that held them."""
        for table_id in await self._journal.mentioning(player_id):
            retry = ConflictRetry(MatchmakingReason.CONTENDED)
            while (table := await self._journal.get(table_id)) is not None and _may_have_named(table, player_id):
                if events := await self._journal.events(table_id):
                    plan, commit = events[0].opened, Commit(self._journal.store)
                    plan.display_name, plan.named_by, plan.fingerprint = "", "", b""
                    self._journal.stage_replacement(commit, table, [*events, TableEvent(stamp=EventStamp(time=now()))])
                    if await commit.run():
                        break
                await retry.pause()
