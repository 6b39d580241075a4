"""The methods about the queue, and who may call them."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from tablestream.api.v1 import queue_pb2 as api
from tablestream.infra.auth.callers import ANYONE, Caller, Role
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.idempotency import check_repeat, id_for_request
from tablestream.infra.fields import check_id
from tablestream.infra.load.priority import Priority
from tablestream.infra.match_setup import seat_of
from tablestream.infra.rpc.handlers import rpc
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.identifiers import check_code
from tablestream.matchmaking.limits import Limits
from tablestream.matchmaking.queue.clocks import CLOCK_CLASSES, DEFAULT_CLOCK_CLASS
from tablestream.matchmaking.queue.requests import wish_of
from tablestream.matchmaking.queue.ticket import as_ticket
from tablestream.matchmaking.queue.tickets import Tickets


class QueueMethods:
    """Implements the methods of `MatchmakingService` that concern the queue."""

    def __init__(self, tickets: Tickets, players: Players, limits: Limits) -> None:
        self._tickets = tickets
        self._players = players
        self._limits = limits

    @rpc(*ANYONE)
    async def list_clock_classes(
        self, request: api.ListClockClassesRequest, caller: Caller
    ) -> api.ListClockClassesResponse:
        return api.ListClockClassesResponse(
            clock_classes=CLOCK_CLASSES.values(), default_clock_class=DEFAULT_CLOCK_CLASS
        )

    @rpc(Role.PLAYER, Role.APP)
    async def create_ticket(self, request: api.CreateTicketRequest, caller: Caller) -> api.CreateTicketResponse:
        party = [await self._players.acting(caller, request.player_id)]
        wish, ticket_id = wish_of(request), id_for_request("q", party[0].id, request.request_id)
        party += [await self._players.acting(caller, each, "party_player_ids") for each in request.party_player_ids]
        if len({player.id for player in party}) < len(party):
            raise invalid("party_player_ids", "must name other players, each once")
        await self._limits.count_change(caller)
        ticket = await self._tickets.create(ticket_id, wish, [seat_of(player) for player in party])
        if ticket.stamp.id == ticket_id:
            check_repeat(ticket.wish.fingerprint, request)
        return api.CreateTicketResponse(ticket=await self._tickets.show(ticket))

    @rpc(Role.PLAYER, Role.APP)
    async def join_party(self, request: api.JoinPartyRequest, caller: Caller) -> api.JoinPartyResponse:
        player = await self._players.acting(caller, request.player_id)
        await self._limits.count_change(caller)
        ticket = await self._tickets.join(check_code("party_code", request.party_code), seat_of(player))
        return api.JoinPartyResponse(ticket=await self._tickets.show(ticket))

    @rpc(Role.PLAYER, Role.APP, priority=Priority.CONNECT)
    async def get_ticket(self, request: api.GetTicketRequest, caller: Caller) -> api.GetTicketResponse:
        player = await self._players.acting(caller, request.player_id)
        ticket = await self._tickets.get(check_id("ticket_id", request.ticket_id), player.id)
        return api.GetTicketResponse(ticket=await self._tickets.show(ticket))

    @rpc(Role.PLAYER, Role.APP)
    async def list_tickets(self, request: api.ListTicketsRequest, caller: Caller) -> api.ListTicketsResponse:
        player = await self._players.acting(caller, request.player_id)
        return api.ListTicketsResponse(tickets=[as_ticket(t, None) for t in await self._tickets.unseated(player.id)])

    @rpc(Role.PLAYER, Role.APP, priority=Priority.CONNECT)
    async def watch_ticket(
        self, request: api.WatchTicketRequest, caller: Caller
    ) -> AsyncIterator[api.WatchTicketResponse]:
        player = await self._players.acting(caller, request.player_id)
        async with aclosing(self._tickets.watch(check_id("ticket_id", request.ticket_id), player.id)) as changes:
            async for ticket in changes:
                yield api.WatchTicketResponse(ticket=ticket)

    @rpc(Role.PLAYER, Role.APP)
    async def cancel_ticket(self, request: api.CancelTicketRequest, caller: Caller) -> api.CancelTicketResponse:
        player = await self._players.acting(caller, request.player_id)
        ticket = await self._tickets.cancel(check_id("ticket_id", request.ticket_id), player.id)
        return api.CancelTicketResponse(ticket=await self._tickets.show(ticket))
