"""Makes, keeps alive and ends tickets."""

from collections.abc import AsyncGenerator, Container, Iterable, Sequence
from statistics import fmean

from tablestream.api.store.v1.matchmaking_pb2 import EventStamp, StoredTicket, TicketEvent, TicketWish
from tablestream.api.v1 import queue_pb2, scoring_pb2
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.infra.blocks import Blocks
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.match_setup import known_title
from tablestream.infra.platform import Platform
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.limits import Limits, cap
from tablestream.matchmaking.queue.clocks import CLOCK_CLASSES
from tablestream.matchmaking.queue.requests import is_slow, same_wish
from tablestream.matchmaking.queue.ticket import (
    CANCELLED,
    EXPIRED,
    GATHERING,
    SEATED,
    TICKET,
    UNSEATED,
    as_ticket,
    is_held,
    player_ids,
)
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Cap, Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import due_in, now
from tablestream.matchmaking.storage.news import News
from tablestream.matchmaking.tables.tables import Tables

_SCORING = scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]
_SWEEP_AGAIN_SECONDS = 2


def _for_a_turn(wish: TicketWish, seconds: float) -> float:
    """Lengthen a wait to a whole turn if the clock is slow, since its players look in no more often."""
    return max(seconds, CLOCK_CLASSES[wish.clock_class].clock.allowance.seconds) if is_slow(wish) else seconds


class Tickets:
    """Creates, changes and expires tickets.

    For each title a player is on at most one slow ticket and one live one, so no table can have them twice.
    """

    def __init__(
        self, platform: Platform, settings: MatchmakingSettings, tables: Tables, news: News, limits: Limits
    ) -> None:
        self.journal = Journal(platform.store, TICKET)
        self.blocks = Blocks(platform.store)
        self._peers = platform.peers
        self._settings = settings
        self._tables = tables
        self._news = news
        self._limits = limits

    async def create(self, ticket_id: str, wish: TicketWish, party: Sequence[MatchSeat]) -> StoredTicket:
        """Make a ticket. A repeated or identical request gets the earlier one."""
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while True:
            held = await self._held_by(player.player_id for player in party)
            earlier = await self.journal.get(ticket_id)
            for other in held:
                if earlier is None and await self._is_double_tap(other, wish, party):
                    earlier = other
            if earlier is not None:
                if await self.journal.confirm(earlier):
                    return earlier
            elif ticket := await self._enter(TICKET.blank(ticket_id), [TicketEvent(created=wish)], party, held):
                return ticket
            await retry.pause()

    async def join(self, code: str, player: MatchSeat) -> StoredTicket:
        """Add a friend to the party that has this code."""
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while True:
            held = await self._held_by([player.player_id])
            found = await self.journal.get_many(await self.journal.ids(keys.by_code(code)))
            if found and player.player_id in player_ids(found[0]):
                if await self.journal.confirm(found[0]):
                    return found[0]
            elif not found or found[0].state != GATHERING:
                raise MatchmakingReason.TICKET_NOT_FOUND()
            elif ticket := await self._enter(found[0], [], [player], held):
                return ticket
            await retry.pause()

    async def get(self, ticket_id: str, player_id: str) -> StoredTicket:
        """Return one of a player's tickets."""
        ticket = await self.journal.get(ticket_id)
        if ticket is None or player_id not in player_ids(ticket):
            raise MatchmakingReason.TICKET_NOT_FOUND()
        return ticket

    async def unseated(self, player_id: str) -> list[StoredTicket]:
        """Return a player's tickets that are gathering or waiting, oldest first."""
        return [ticket for ticket in await self._held_by([player_id]) if ticket.state in UNSEATED]

    async def show(self, ticket: StoredTicket) -> queue_pb2.Ticket:
        """Return a ticket as its players see it. Reading it also postpones its expiry."""
        if ticket.state in UNSEATED:
            await self.journal.put_off(ticket.stamp.id, _for_a_turn(ticket.wish, self._settings.ticket_idle_seconds))
        return as_ticket(ticket, await self._tables.journal.get(ticket.table_id) if ticket.table_id else None)

    async def cancel(self, ticket_id: str, player_id: str) -> StoredTicket:
        """Take a ticket out of the queue, unless a table has got it first."""
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while True:
            before = await self.get(ticket_id, player_id)
            if before.state == SEATED:
                raise MatchmakingReason.TICKET_SEATED(table_id=before.table_id)
            if (ticket := await self.end(before, CANCELLED)) is not None:
                return ticket
            await retry.pause()

    async def end(self, ticket: StoredTicket, state: queue_pb2.TicketState.ValueType) -> StoredTicket | None:
        """End a ticket that is still unseated. Return None if it has changed since it was read."""
        event = TicketEvent(ended=state, stamp=self._kept(ticket))
        return await self.journal.append(ticket, [event] * (ticket.state in UNSEATED))

    async def remove(self, player_id: str) -> None:
        """Cancel all of a player's tickets."""
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while None in [await self.end(ticket, CANCELLED) for ticket in await self.unseated(player_id)]:
            await retry.pause()

    async def stage_seated(self, commit: Commit, tickets: Sequence[StoredTicket], table_id: str) -> None:
        """Add to a commit that tickets get a table. Live ones end their players' other live tickets."""
        for ticket in tickets:
            self.journal.stage(commit, ticket, [TicketEvent(seated=table_id, stamp=self._kept(ticket))])
        if not is_slow(tickets[0].wish):
            seated = {ticket.stamp.id for ticket in tickets}
            for other in await self._held_by((each for ticket in tickets for each in player_ids(ticket)), seated):
                if other.state in UNSEATED and not is_slow(other.wish):
                    self.journal.stage(commit, other, [TicketEvent(ended=CANCELLED, stamp=self._kept(other))])

    async def watch(self, ticket_id: str, player_id: str) -> AsyncGenerator[queue_pb2.Ticket]:
        """Yield a ticket and its changes, until it has a match or never will."""
        with self._news.inbox(("ticket", ticket_id)) as inbox:
            sent = None
            while True:
                ticket = await self.get(ticket_id, player_id)
                if ticket.table_id:
                    self._news.subscribe(inbox, ("table", ticket.table_id))
                if (shown := await self.show(ticket)) != sent:
                    yield (sent := shown)
                if shown.match_id or shown.HasField("error") or shown.state in (CANCELLED, EXPIRED):
                    return
                await inbox.take(self._settings.ticket_idle_seconds / 4)

    async def sweep(self) -> None:
        """Expire the tickets whose clients have gone, and forget those that are long over."""

        async def attend(ticket: StoredTicket) -> None:
            await (self.end(ticket, EXPIRED) if ticket.state in UNSEATED else self.journal.forget(ticket))

        await self.journal.sweep(attend, _SWEEP_AGAIN_SECONDS)

    async def _held_by(self, players: Iterable[str], but: Container[str] = ()) -> list[StoredTicket]:
        ids = [held for player_id in players for held in await self.journal.ids(keys.live_of(player_id))]
        return list(
            filter(is_held, await self.journal.get_many(each for each in dict.fromkeys(ids) if each not in but))
        )

    async def _is_double_tap(self, held: StoredTicket, wish: TicketWish, party: Sequence[MatchSeat]) -> bool:
        if not (same_wish(held.wish, wish) and {player.player_id for player in party} <= set(player_ids(held))):
            return False
        if held.state != SEATED:
            return held.state in UNSEATED
        table = await self._tables.journal.get(held.table_id)
        if table is None or table.stamp.created < now(-self._settings.double_tap_seconds):
            return False
        return not await self._tables.is_over(table)

    async def _enter(
        self, before: StoredTicket, events: list[TicketEvent], joining: Sequence[MatchSeat], held: list[StoredTicket]
    ) -> StoredTicket | None:
        """Put players on a ticket, given those that they `held`. Return None if anything has changed since."""
        events = [*events, *(TicketEvent(joined=player) for player in joining)]
        after = TICKET.fold(before, events)
        alike = [t for t in held if (t.wish.title, is_slow(t.wish)) == (after.wish.title, is_slow(after.wish))]
        for other in alike:
            if other.state in UNSEATED:
                raise MatchmakingReason.ALREADY_QUEUED(ticket_id=other.stamp.id)
        if await self.blocks.between(player_ids(after)):
            raise MatchmakingReason.JOIN_REFUSED("These players can't be in one party.")
        caps = {keys.UNSEATED: self._limits.tickets}
        for player in joining:
            own = [other for other in held if player.player_id in player_ids(other)]
            await self._check_room(player.player_id, own)
            # With the versions of those held, this shows that the player has got no other ticket meanwhile.
            caps[keys.live_of(player.player_id)] = Cap(len(own) + 1, MatchmakingReason.ALREADY_QUEUED)
        if len(after.players) == after.wish.party_size:
            events.append(TicketEvent(queued=await self._rating(after)))
        events[-1].stamp.CopyFrom(due_in(_for_a_turn(after.wish, self._settings.ticket_idle_seconds)))
        commit = Commit(self.journal.store)
        ticket = self.journal.stage(commit, before, events, caps)
        for other in held:
            if other in alike:
                self.journal.stage(commit, other, [TicketEvent(released=True)])
            else:
                commit.expect_version(self.journal.keys.events(other.stamp.id), other.stamp.version)
        try:
            return ticket if await commit.run() else None
        except Refusal as refusal:
            if refusal.reason != MatchmakingReason.ALREADY_QUEUED.name:
                raise
            return None

    async def _check_room(self, player_id: str, held: Sequence[StoredTicket]) -> None:
        waiting, most = sum(ticket.state in UNSEATED for ticket in held), self._settings.max_tickets_per_player
        if waiting >= most:
            raise cap(MatchmakingReason.TOO_MANY_TICKETS, most, "One may have {} tickets. Cancel one first.").refusal()
        tables = self._limits.live_tables()
        if waiting + await self._tables.journal.count(keys.live_of(player_id)) >= tables.limit:
            raise tables.refusal()

    def _kept(self, ticket: StoredTicket) -> EventStamp:
        return due_in(_for_a_turn(ticket.wish, self._settings.ticket_kept_seconds))

    async def _rating(self, ticket: StoredTicket) -> float:
        if known_title(ticket.wish.title).traits.cooperative:
            return 0
        request = scoring_pb2.BatchGetRatingsRequest(title=ticket.wish.title, player_ids=player_ids(ticket))
        kind = scoring_pb2.BatchGetRatingsResponse
        answer = await self._peers.call("scoring", _SCORING, "BatchGetRatings", request, kind)
        return fmean(player.rating.mu for player in answer.players)
