"""Stores tables' changes, and carries each full table to its match exactly once."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import structlog

from tablestream.api.store.v1.matchmaking_pb2 import StoredSeat, StoredTable, TableEvent, TablePlan
from tablestream.api.v1.engine_pb2 import CreateMatchRequest
from tablestream.api.v1.match_pb2 import MatchInfo, MatchSeat
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.idempotency import new_id
from tablestream.infra.match_setup import complete_settings, known_title
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.matches.launcher import Launcher
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Cap, Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import now
from tablestream.matchmaking.tables import seating
from tablestream.matchmaking.tables.invitations import Invitations
from tablestream.matchmaking.tables.plan import rematch_plan
from tablestream.matchmaking.tables.table import (
    EXPIRED,
    FINISHED,
    LIVE,
    OPEN,
    STARTED,
    STARTING,
    TABLE,
    has_company,
    holds_upload,
    invited_ids,
    is_rated,
    is_taken,
    seated_ids,
)

Caps: TypeAlias = Mapping[keys.Index, Cap]

_MAX_STARTING = 500
_TURNS_KEPT = 2
"""A player may take one turn to hear that the match is over, and another to offer a rematch."""
_log = structlog.get_logger()


def is_final(refusal: Refusal) -> bool:
    """Return whether the engine has refused a match for good. If it may exist, or may yet, we must keep asking."""
    return not refusal.retry.passing


class Tables:
    """Creates and changes tables, and starts their matches.

    The write that takes a table's last seat also fixes its match's id, and makes the table due until the match exists.
    Any replica may then ask the engine for that match, any number of times.
    """

    def __init__(self, store: Store, settings: MatchmakingSettings, launcher: Launcher) -> None:
        self.journal = Journal(store, TABLE)
        self._store = store
        self._settings = settings
        self._launcher = launcher
        self._starting: dict[str, asyncio.Task[None]] = {}
        launcher.on_finished.append(self._finish)

    async def get(self, table_id: str) -> StoredTable:
        """Return a table."""
        table = await self.journal.get(table_id)
        if table is None:
            raise MatchmakingReason.TABLE_NOT_FOUND()
        return table

    def stage_new(
        self,
        commit: Commit,
        table_id: str,
        plan: TablePlan,
        host_id: str,
        seats: Sequence[StoredSeat],
        caps: Caps | None = None,
    ) -> StoredTable:
        """Add the opening of a table to a commit."""
        events = [TableEvent(opened=plan), TableEvent(host_set=host_id), seating.seated(seats)]
        return self._stage(commit, TABLE.blank(table_id), events, caps)

    async def create(
        self, table_id: str, plan: TablePlan, host_id: str, seats: Sequence[StoredSeat], upload: bytes, caps: Caps
    ) -> StoredTable:
        """Open a table, or return the one that has this id already."""
        commit = Commit(self._store)
        table = self.stage_new(commit, table_id, plan, host_id, seats, caps)
        if upload:
            commit.add("SET", self.journal.keys.upload(table_id), upload)
        return table if await commit.run() else await self.get(table_id)

    async def change(
        self, table_id: str, decide: Callable[[StoredTable], list[TableEvent]], caps: Caps | None = None
    ) -> StoredTable:
        """Store what `decide` makes of the table's latest state."""
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while True:
            table, commit = await self.get(table_id), Commit(self._store)
            if events := decide(table):
                table = self._stage(commit, table, events, caps)
                await self._retract_offer(commit, table)
            if await (commit.run() if events else self.journal.confirm(table)):
                return table
            await retry.pause()

    async def remove(self, account_id: str) -> None:
        """Take somebody away from all their open tables, and decline their invitations."""
        for index in (keys.live_of(account_id), keys.invited(account_id)):
            for table in await self.journal.get_many(await self.journal.ids(index)):
                if table.state == OPEN:
                    await self._leave(table.stamp.id, account_id)

    async def make_room(self, player_id: str, invitations: Invitations) -> None:
        """If a player can get no more invitations, decline those that a block hides, since the player can't."""
        if await self.journal.count(keys.invited(player_id)) >= self._settings.max_invitations:
            newest = await self.journal.newest(keys.invited(player_id), None, 2 * self._settings.max_invitations)
            tables = await self.journal.get_many(table_id for _, table_id in newest)
            blocked = await invitations.blocked_among(player_id, (table.host_id for table in tables))
            for table in tables:
                if table.host_id in blocked and player_id in invited_ids(table):
                    await self._leave(table.stamp.id, player_id)

    async def start(self, table: StoredTable) -> StoredTable:
        """Make a full table's match, or record the engine's refusal. While the engine is down, nothing changes."""
        if table.state != STARTING:
            return table
        host_id = "" if seated_ids(table.seats) else table.host_id
        try:
            event = TableEvent(started=await self._launcher.launch(await self._match_request(table), host_id))
        except Refusal as refusal:
            if not is_final(refusal):
                return table
            event = TableEvent(failed=refusal.error())
        return await self.change(table.stamp.id, lambda latest: [event] * (latest.state == STARTING))

    def start_soon(self, table: StoredTable) -> None:
        """Start a table in the background, so that a slow engine holds up no other. If that fails, it is still due."""

        async def start() -> None:
            try:
                await self.start(table)
            except Exception as error:
                _log.warning("start put off", table_id=table.stamp.id, reason=refusal_for(error).reason)
            finally:
                self._starting.pop(table.stamp.id, None)

        if table.stamp.id not in self._starting and len(self._starting) < _MAX_STARTING:
            self._starting[table.stamp.id] = asyncio.create_task(start())

    async def is_over(self, table: StoredTable) -> bool:
        """Return whether a table is over, asking the engine in case the news hasn't come yet."""
        if table.state == STARTED:
            await self._launcher.check(table.plan.match.title, table.match_id)
        return (await self.get(table.stamp.id)).state not in LIVE

    async def rematch(self, old: StoredTable, player: MatchSeat, caps: Caps, invitations: Invitations) -> StoredTable:
        """Return the rematch table of a finished table. Open one, unless a rematch is already on offer."""
        player_id = player.player_id
        if player_id not in seated_ids(old.seats):
            raise MatchmakingReason.NOT_AT_TABLE()
        if not await self.is_over(old):
            raise MatchmakingReason.TABLE_NOT_FINISHED()
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while True:
            old, commit = await self.get(old.stamp.id), Commit(self._store)
            if old.state != FINISHED:
                raise MatchmakingReason.TABLE_NOT_FINISHED()
            table = await self.journal.get(old.rematch_table_id)
            if table is not None and table.state in (*LIVE, FINISHED):
                return table
            await invitations.invitees([each for each in seated_ids(old.seats) if each != player_id], [player_id])
            plan, seats = rematch_plan(old, player), seating.rematch_seats(old, player_id)
            table = self.stage_new(commit, new_id("t"), plan, player_id, seats, caps)
            self._stage(commit, old, [TableEvent(rematch_offered=table.stamp.id)], None)
            if await commit.run():
                return table
            await retry.pause()

    async def keep_sweeping(self) -> None:
        """Start the tables that a replica left full, expire the idle, and forget those that are long over."""
        try:
            while True:
                await self.journal.sweep(self._attend, self._settings.start_retry_seconds)
                await asyncio.sleep(self._settings.sweep_seconds)
        finally:
            tasks, self._starting = self._starting.values(), {}
            for task in tasks:
                task.cancel()

    def _stage(self, commit: Commit, before: StoredTable, events: list[TableEvent], caps: Caps | None) -> StoredTable:
        after = TABLE.fold(before, events)
        if after.state == OPEN:
            if after.plan.must_be_rated and not is_rated(after):
                raise MatchmakingReason.CANNOT_BE_RATED()
            if all(map(is_taken, after.seats)):
                # Starting early may have left too few seats for the title or an option.
                match = after.plan.match
                complete_settings(known_title(match.title), len(after.seats), MatchInfo(options=match.options))
                events, after.state = [*events, TableEvent(filled=new_id("m"))], STARTING
        events[-1].stamp.due = 0 if after.state == STARTED else now(self._wait(after))
        after = self.journal.stage(commit, before, events, caps)
        if holds_upload(before) and not holds_upload(after):
            commit.add("DEL", self.journal.keys.upload(after.stamp.id))
        return after

    async def _leave(self, table_id: str, account_id: str) -> None:
        await self.change(table_id, lambda table: seating.leave(table, account_id) if table.state == OPEN else [])

    def _wait(self, table: StoredTable) -> float:
        """Return the seconds until a table expires, is started again or is forgotten."""
        settings, turn = self._settings, table.plan.match.clock.allowance.ToMilliseconds() / 1000
        if table.state == STARTING:
            return settings.start_retry_seconds
        if table.state != OPEN:
            return max(settings.table_kept_seconds, _TURNS_KEPT * turn)
        return max(settings.table_idle_seconds, turn or settings.invitation_seconds * bool(invited_ids(table)))

    async def _retract_offer(self, commit: Commit, table: StoredTable) -> None:
        """Have the finished table forget a rematch that has come to nothing, in the write that makes it so."""
        stands = has_company(table.seats) if table.state == OPEN else table.state in (*LIVE, FINISHED)
        if table.plan.rematch_of and not stands:
            old = await self.journal.get(table.plan.rematch_of)
            if old is not None and old.rematch_table_id == table.stamp.id:
                self._stage(commit, old, [TableEvent(rematch_offered="")], None)

    async def _match_request(self, table: StoredTable) -> CreateMatchRequest:
        plan = table.plan
        request = CreateMatchRequest(
            match=plan.match, seed=plan.seed, fork=plan.fork if plan.HasField("fork") else None
        )
        match = request.match
        match.id, match.table_id, match.rated = table.match_id, table.stamp.id, is_rated(table)
        match.seats.extend(seat.holder for seat in table.seats)
        if holds_upload(table):
            redis: Any = self._store.redis
            # It is gone only if another replica has settled the table, and then the engine's answer is ignored.
            request.fork.export = await redis.get(self.journal.keys.upload(table.stamp.id)) or b""
        return request

    async def _attend(self, table: StoredTable) -> None:
        def expire(latest: StoredTable) -> list[TableEvent]:
            return [TableEvent(ended=EXPIRED)] * (latest.state == OPEN and latest.stamp.due <= now())

        if table.state == STARTING:
            self.start_soon(table)
        elif table.state == OPEN:
            await self.change(table.stamp.id, expire)
        else:
            await self.journal.forget(table)

    async def _finish(self, match: MatchInfo) -> None:
        def finish(table: StoredTable) -> list[TableEvent]:
            if table.match_id != match.id or table.state not in LIVE:
                return []
            return [TableEvent(started=match)] * (table.state == STARTING) + [TableEvent(ended=FINISHED)]

        if await self.journal.get(match.table_id) is not None:
            await self.change(match.table_id, finish)
