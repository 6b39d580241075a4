"""The methods of `TournamentService` that change a tournament."""

from collections.abc import Callable
from typing import TypeAlias

from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.eventlog.idempotency import Receipt, digest, fingerprint, id_for_request
from tablestream.infra.fields import check_id, check_request_id, check_text
from tablestream.infra.load.long_work import in_thread, sliced_map
from tablestream.infra.load.priority import Priority
from tablestream.infra.match_setup import known_title, seat_of
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.infra.rpc.server import MAX_UPLOAD_BYTES
from tablestream.tournaments.domain import acts, creation, entry, organisers, progress
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.formats import format_warnings
from tablestream.tournaments.domain.names import MAX_NAME
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import TournamentLogs
from tablestream.tournaments.transport.naming import fill_in_names
from tablestream.tournaments.transport.queries import TournamentQueries, check_organiser

_ORGANISERS = (Role.ORGANISER, Role.OPERATOR, Role.SERVICE)
_SCORING = scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]
_PLAYERS = (Role.PLAYER, Role.APP)
_Repeatable: TypeAlias = (
    api.CreateTournamentRequest
    | api.AddEntrantsRequest
    | api.EnterTournamentRequest
    | api.DirectTournamentRequest
    | api.CallOrganiserRequest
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
        self._peers = platform.peers

    @rpc(*_ORGANISERS)
    async def create_tournament(
        self, request: api.CreateTournamentRequest, caller: Caller
    ) -> api.CreateTournamentResponse:
        title, most = known_title(request.tournament.title), self._settings.max_active_tournaments
        log = self._logs[id_for_request("tour", caller.subject, request.request_id)[:21]]
        active = await lists.count_active(self._store, caller.subject)
        name = await self._name_of(caller)

        def decide(change: Change) -> None:
            if active >= most:
                raise TournamentReason.TOO_MANY_TOURNAMENTS(
                    f"An organiser may have {most} unfinished tournaments. Finish or cancel one first.", limit=most
                )
            creation.create(
                change, request, title, log.id, caller.subject, self._settings.max_entrants, organiser_name=name
            )

        await log.change(_once(request, caller, decide), creating=True)
        created = log.summary()
        return api.CreateTournamentResponse(tournament=created, warnings=format_warnings(created.format))

    @rpc(*_ORGANISERS, Role.PLAYER, max_bytes=MAX_UPLOAD_BYTES, priority=Priority.BULK)
    async def add_entrants(self, request: api.AddEntrantsRequest, caller: Caller) -> api.AddEntrantsResponse:
        log = self._logs[request.tournament_id]
        check_organiser(await log.read(), caller)
        roster = await in_thread(entry.check_roster, request.entrants, self._settings.max_entrants)
        players = await self._players.find(given.player_id for given in roster)
        seats = {player_id: seat_of(player) for player_id, player in players.items() if not player.deleted}
        name = await self._name_of(caller)

        def decide(change: Change) -> None:
            check_organiser(change.state, caller)
            entry.add_roster(change, roster, seats)
            added = pb.OrganiserAct.EntrantsAdded(first_entrant_id=len(change.state.entrants) + 1, count=len(roster))
            acts.put_on_record(change, pb.OrganiserAct(entrants_added=added), caller.subject, name)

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
        state = await self._logs[request.tournament_id].read()
        rating = None if request.claim_code else await self._rating_if_needed(state, player.player_id)

        def decide(change: Change) -> None:
            if request.claim_code:
                entry.claim(change, player, request.claim_code)
            else:
                entry.sign_up(change, player, club, team, rating)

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

    @rpc(*_PLAYERS)
    async def call_organiser(self, request: api.CallOrganiserRequest, caller: Caller) -> api.CallOrganiserResponse:
        player, log = await self._players.acting(caller, request.player_id), self._logs[request.tournament_id]

        def decide(change: Change) -> None:
            organisers.call(change, player.id, request.text, request.match_id)

        state = await log.change(_once(request, caller, decide))
        entrant = state.entrant_of(player.id)
        if not (calls := state.calls_of.get(entrant.id)):  # A repeat, of a call made from another place.
            raise TournamentReason.CALL_NOT_FOUND()
        response = api.CallOrganiserResponse(call=state.open_calls.get(entrant.id, calls[-1]))
        if state.organiser_calls[response.call.id - 1].player_id != player.id:
            response.call.text = ""  # They are the words of the place's former holder.
        await fill_in_names(log, self._players, [(response.call, entrant)])
        return response

    @rpc(*_ORGANISERS, Role.PLAYER)
    async def direct_tournament(
        self, request: api.DirectTournamentRequest, caller: Caller
    ) -> api.DirectTournamentResponse:
        log = self._logs[request.tournament_id]
        check_organiser(await log.read(), caller)
        act, name, account = request.act, await self._name_of(caller), None
        if act.HasField("add_organiser"):
            account_id = check_id("act.add_organiser.account_id", act.add_organiser.account_id)
            account = (await self._players.accounts([account_id])).get(account_id)
        operator, most = caller.role in (Role.OPERATOR, Role.SERVICE), self._settings.max_entrants

        def decide(change: Change) -> None:
            check_organiser(change.state, caller)  # Their rights may have been taken away meanwhile.
            acts.direct(change, act, caller.subject, name=name, operator=operator, account=account, most=most)

        await log.change(progress.end_round_if_played)
        state = await log.change(_once(request, caller, decide))
        response = api.DirectTournamentResponse(tournament=log.summary(), warnings=acts.warnings(state, act))
        if entrant_id := acts.entrant_named(act):
            for entrant in await self._entrants(log, state, [entrant_id], with_codes=True):
                response.entrant.CopyFrom(entrant)
        return response

    async def _name_of(self, caller: Caller) -> str:
        account = (await self._players.accounts([caller.subject])).get(caller.subject)
        return account.display_name if account else caller.role.title()

    async def _rating_if_needed(self, state: State, player_id: str) -> scoring_pb2.SkillRating | None:
        entrant = state.entrants.get(state.by_player.get(player_id, 0))
        if not creation.needs_rating(state.setup.entry_requirements) or (entrant and entrant.admitted):
            return None
        request = scoring_pb2.BatchGetRatingsRequest(title=state.setup.title, player_ids=[player_id])
        kind = scoring_pb2.BatchGetRatingsResponse
        return (await self._peers.call("scoring", _SCORING, "BatchGetRatings", request, kind)).players[0].rating

    async def _change_as(self, tournament_id: str, player_id: str, decide: Callable[[Change], None]) -> pb.Entrant:
        log = self._logs[tournament_id]
        state = await log.change(decide)
        return (await self._entrants(log, state, [state.entrant_of(player_id).id]))[0]
