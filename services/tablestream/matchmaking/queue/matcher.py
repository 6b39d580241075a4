"""Turns the waiting tickets into tables."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.store.v1.matchmaking_pb2 import StoredSeat, StoredTable, StoredTicket, TablePlan
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.infra.auth.revocations import Revocations
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.idempotency import new_id
from tablestream.infra.load.long_work import checkpoint, in_thread, sliced
from tablestream.matchmaking.queue.clocks import CLOCK_CLASSES
from tablestream.matchmaking.queue.pairing import Group, Policy, Waiter, pair
from tablestream.matchmaking.queue.requests import pool_of
from tablestream.matchmaking.queue.ticket import CANCELLED, WAITING, player_ids
from tablestream.matchmaking.queue.tickets import Tickets
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.kind import now
from tablestream.matchmaking.tables.seating import bot_seat
from tablestream.matchmaking.tables.tables import Tables

_TABLES_AT_ONCE = 32
_PAIRED_IN_PLACE = 50
"""A larger pool is paired in a thread, so that calls are answered meanwhile."""


class Matcher:
    """Forms tables from the waiting tickets.

    Every replica pairs all tickets. One write seats a table's tickets and opens it, if none has changed since it was
    read.
    """

    def __init__(self, settings: MatchmakingSettings, tickets: Tickets, tables: Tables, bans: Revocations) -> None:
        self._policy = Policy(settings.queue_window, settings.queue_window_growth, settings.queue_bot_wait_seconds)
        self._tickets = tickets
        self._tables = tables
        self._bans = bans
        self.on_seated: Callable[[StoredTicket], None] = lambda _: None
        self._waiting: dict[str, StoredTicket] = {}
        """A ticket doesn't change while it waits, so each is read once."""
        self._pools: defaultdict[object, dict[str, Waiter]] = defaultdict(dict)

    async def sweep(self) -> None:
        """Drop the tickets whose clients have gone, seat the others, and start their matches."""
        await self._tickets.sweep()
        for table in await self.form_tables():
            self._tables.start_soon(table)

    async def form_tables(self) -> list[StoredTable]:
        """Make one pass over the queue, and return the tables that this replica opened."""
        await self._catch_up()
        groups: list[Group] = []
        async for pool in sliced(filter(None, self._pools.values())):
            waiters = list(pool.values())
            formed = await self._pair(waiters)
            # Most passes seat nobody, and those needn't read any blocks.
            if formed and (apart := await self._kept_apart(waiters)):
                formed = await self._pair(await self._avoiding(waiters, apart))
            groups += formed
        tables = []
        for start in range(0, len(groups), _TABLES_AT_ONCE):
            tables += await asyncio.gather(*map(self._seat, groups[start : start + _TABLES_AT_ONCE]))
        return [table for table in tables if table is not None]

    async def _pair(self, waiters: list[Waiter]) -> list[Group]:
        arguments = waiters, now() / 1e6, self._policy
        return pair(*arguments) if len(waiters) <= _PAIRED_IN_PLACE else await in_thread(pair, *arguments)

    async def _kept_apart(self, waiters: list[Waiter]) -> dict[str, set[str]]:
        """Return, by id, the tickets with which each has a blocked pair of players."""
        ticket_of = {player: each.id async for each in sliced(waiters) for player in player_ids(self._waiting[each.id])}
        apart = defaultdict(set)
        async for one, other in sliced(await self._tickets.blocks.between(ticket_of)):
            apart[ticket_of[one]].add(ticket_of[other])
            apart[ticket_of[other]].add(ticket_of[one])
        return apart

    async def _avoiding(self, waiters: list[Waiter], apart: dict[str, set[str]]) -> list[Waiter]:
        """Tell waiters whom to avoid. Cancel a party in which one has blocked another: it can never be seated."""
        wary = []
        async for waiter in sliced(waiters):
            avoids = frozenset(apart.get(waiter.id, ()))
            if waiter.id in avoids:
                await self._tickets.end(self._waiting[waiter.id], CANCELLED)
            else:
                wary.append(replace(waiter, avoids=avoids) if avoids else waiter)
        return wary

    async def _catch_up(self) -> None:
        journal = self._tickets.journal
        ids = await journal.scan(keys.WAITING)
        async for gone in sliced(self._waiting.keys() - ids):
            del self._pools[pool_of(self._waiting.pop(gone).wish)][gone]
        async for ticket in sliced(await journal.get_many(ids - self._waiting.keys())):
            if ticket.state == WAITING:
                wish, ticket_id = ticket.wish, ticket.stamp.id
                self._waiting[ticket_id] = ticket
                self._pools[pool_of(wish)][ticket_id] = Waiter(
                    ticket_id,
                    ticket.rating,
                    ticket.queued / 1e6,
                    (*wish.seat_counts,),
                    wish.party_size,
                    wish.allow_bots,
                )

    async def _seat(self, group: Group) -> StoredTable | None:
        await checkpoint()
        tickets = [self._waiting[member.id] for member in group.members]
        if barred := [ticket for ticket in tickets if self._has_banned_player(ticket)]:
            for ticket in barred:
                await self._tickets.end(ticket, CANCELLED)
            return None
        wish = tickets[0].wish
        match = MatchInfo(
            title=wish.title, options=wish.options, clock=CLOCK_CLASSES[wish.clock_class].clock, rated=wish.rated
        )
        seats = [StoredSeat(holder=player) for ticket in tickets for player in ticket.players]
        seats += [bot_seat(DEFAULT_LEVEL)] * (group.seat_count - len(seats))
        random.SystemRandom().shuffle(seats)
        commit = Commit(self._tickets.journal.store)
        table = self._tables.stage_new(commit, new_id("t"), TablePlan(match=match), "", seats)
        await self._tickets.stage_seated(commit, tickets, table.stamp.id)
        if not await commit.run():
            return None
        for ticket in tickets:
            self.on_seated(ticket)
        return table

    def _has_banned_player(self, ticket: StoredTicket) -> bool:
        try:
            for player_id in player_ids(ticket):
                self._bans.check_not_banned(player_id)
        except Refusal:
            return True
        return False
