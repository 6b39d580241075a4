"""The methods of `TournamentService` that change a tournament."""

from collections.abc import Callable
from typing import TypeAlias

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.eventlog.idempotency import Receipt, digest, fingerprint, id_for_request
from tablestream.infra.fields import check_request_id, check_text
from tablestream.infra.load.long_work import in_thread, sliced_map
from tablestream.infra.load.priority import Priority
from tablestream.infra.match_setup import known_title, seat_of
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.infra.rpc.server import MAX_UPLOAD_BYTES
from tablestream.tournaments.domain import acts, creation, entry, progress
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.formats import format_warnings
from tablestream.tournaments.domain.names import MAX_NAME
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import TournamentLogs
from tablestream.tournaments.transport.queries import TournamentQueries, check_organiser

_ORGANISERS = (Role.ORGANISER, Role.OPERATOR, Role.SERVICE)
_PLAYERS = (Role.PLAYER, Role.APP)
_Repeatable: TypeAlias = (
    api.CreateTournamentRequest | api.AddEntrantsRequest | api.EnterTournamentRequest | api.DirectTournamentRequest
)


def _request_key(request: _Repeatable, caller: Caller) -> bytes:
    return digest(caller.subject, request.request_id)[:16] if check_request_id(request.request_id) else b""


def _once(request: _Repeatable, caller: Caller, decide: Callable[[Change], None]) -> Callable[[Change], None]:
    """Return a decision that does nothing if the request has been carried out before."""
    receipt = Receipt(_request_key(request, caller), fingerprint(request))
    return lambda change: None if change.repeats(receipt) else decide(change)


class TournamentServicer(TournamentQueries):
    """Implements `TournamentService`: the methods that change a tournament, and the queries that it inherits."""

    def __init__(
        self, platform: Platform, settings: TournamentSettings, logs: TournamentLogs, players: Players
    ) -> None:
        super().__init__(platform.store, logs, players, platform.settings.max_page_size)
        self._settings = settings

    @rpc(*_ORGANISERS)
    async def create_tournament(
        self, request: api.CreateTournamentRequest, caller: Caller
    ) -> api.CreateTournamentResponse:
        title, most = known_title(request.tournament.title), self._settings.max_active_tournaments
        log = self._logs[id_for_request("tour", caller.subject, request.request_id)[:21]]
        active = await lists.count_active(self._store, caller.subject)

        def decide(change: Change) -> None:
            if active >= most:
                raise TournamentReason.TOO_MANY_TOURNAMENTS(
                    f"An organiser may have {most} unfinished tournaments. Finish or cancel one first.", limit=most
                )
            creation.create(change, request, title, log.id, caller.subject, self._settings.max_entrants)

        await log.change(_once(request, caller, decide), creating=True)
        created = log.summary()
        return api.CreateTournamentResponse(tournament=created, warnings=format_warnings(created.format))

    @rpc(*_ORGANISERS, max_bytes=MAX_UPLOAD_BYTES, priority=Priority.BULK)
    async def add_entrants(self, request: api.AddEntrantsRequest, caller: Caller) -> api.AddEntrantsResponse:
        log = self._logs[request.tournament_id]
        check_organiser(await log.read(), caller)
        roster = await in_thread(entry.check_roster, request.entrants, self._settings.max_entrants)
        players = await self._players.find(given.player_id for given in roster)
        seats = {player_id: seat_of(player) for player_id, player in players.items() if not player.deleted}

        def decide(change: Change) -> None:
            entry.add_roster(change, roster, seats)
            added = pb.OrganiserAct.EntrantsAdded(first_entrant_id=len(change.state.entrants) + 1, count=len(roster))
            acts.put_on_record(change, pb.OrganiserAct(entrants_added=added), caller.subject)

        state = await log.change(_once(request, caller, decide))
        end = len(state.entrants) + 1
        ids = state.requests[key].added if (key := _request_key(request, caller)) else range(end - len(roster), end)
        response = api.AddEntrantsResponse()
        await sliced_map(response.entrants.append, await self._entrants(log, state, ids, with_codes=True))
        return response

    @rpc(*_PLAYERS)
    async def enter_tournament(
        self, request: api.EnterTournamentRequest, caller: Caller
    ) -> api.EnterTournamentResponse:
        club = request.club and check_text("club", request.club, MAX_NAME)
        team = request.team and check_text("team", request.team, MAX_NAME)
        player = seat_of(await self._players.acting(caller, request.player_id))

        def decide(change: Change) -> None:
            if request.claim_code:
                entry.claim(change, player, request.claim_code)
            else:
                entry.sign_up(change, player, club, team)

        entrant = await self._change_as(request.tournament_id, player.player_id, _once(request, caller, decide))
        return api.EnterTournamentResponse(entrant=entrant)

    @rpc(*_PLAYERS)
    async def check_in(self, request: api.CheckInRequest, caller: Caller) -> api.CheckInResponse:
        player = await self._players.acting(caller, request.player_id)

        def decide(change: Change) -> None:
            entry.check_in(change, change.state.entrant_of(player.id))

        return api.CheckInResponse(entrant=await self._change_as(request.tournament_id, player.id, decide))

    @rpc(*_PLAYERS)
    async def withdraw(self, request: api.WithdrawRequest, caller: Caller) -> api.WithdrawResponse:
        player = await self._players.acting(caller, request.player_id)

        def decide(change: Change) -> None:
            entry.withdraw(change, change.state.entrant_of(player.id), after_round=request.after_round)

        return api.WithdrawResponse(entrant=await self._change_as(request.tournament_id, player.id, decide))

    @rpc(*_ORGANISERS)
    async def direct_tournament(
        self, request: api.DirectTournamentRequest, caller: Caller
    ) -> api.DirectTournamentResponse:
        log = self._logs[request.tournament_id]
        check_organiser(await log.read(), caller)
        await log.change(progress.end_round_if_played)
        await log.change(_once(request, caller, lambda change: acts.direct(change, request.act, caller.subject)))
        return api.DirectTournamentResponse(tournament=log.summary())

    async def _change_as(self, tournament_id: str, player_id: str, decide: Callable[[Change], None]) -> pb.Entrant:
        log = self._logs[tournament_id]
        state = await log.change(decide)
        return (await self._entrants(log, state, [state.entrant_of(player_id).id]))[0]
