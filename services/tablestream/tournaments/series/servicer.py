"""The methods of `SeriesService` that change a series."""

from collections.abc import Callable
from typing import TypeAlias

from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1 import series_pb2 as pb
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.idempotency import Receipt, digest, fingerprint, id_for_request
from tablestream.infra.fields import check_id, check_request_id
from tablestream.infra.load.long_work import in_thread
from tablestream.infra.load.priority import Priority
from tablestream.infra.match_setup import known_title, seat_of
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.infra.rpc.server import MAX_UPLOAD_BYTES
from tablestream.tournaments.domain.creation import needs_rating
from tablestream.tournaments.domain.entry import check_roster
from tablestream.tournaments.domain.formats import format_warnings
from tablestream.tournaments.series.domain import members, openings, plan
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.plan import check_organiser
from tablestream.tournaments.series.domain.state import SeriesChange, SeriesState
from tablestream.tournaments.series.queries import SeriesQueries
from tablestream.tournaments.series.reader import TournamentReader
from tablestream.tournaments.series.storage import lists
from tablestream.tournaments.series.storage.log import SeriesLogs

MAX_ACTIVE_SERIES = 20

_SCORING = scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]
_CREATORS = (Role.ORGANISER, Role.OPERATOR, Role.SERVICE)
_DIRECTORS = (*_CREATORS, Role.PLAYER)
"""A player can be a co-organiser."""
_PLAYERS = (Role.PLAYER, Role.APP)
_ON_A_MEMBER = {
    "remove_member_id": members.remove,
    "reinstate_member_id": members.reinstate,
    "reissue_code_member_id": members.reissue_code,
}
_Decision: TypeAlias = Callable[[SeriesChange], None]
_Repeatable: TypeAlias = pb.CreateSeriesRequest | pb.DirectSeriesRequest | pb.AddSeriesMembersRequest


def _receipt(request: _Repeatable, caller: Caller) -> Receipt:
    key = digest(caller.subject, request.request_id)[:16] if check_request_id(request.request_id) else b""
    return Receipt(key, fingerprint(request))


def _once(receipt: Receipt, decide: _Decision) -> _Decision:
    return lambda change: None if change.repeats(receipt) else decide(change)


def _directed(caller: Caller, act: pb.SeriesAct, decide: _Decision) -> _Decision:
    """Return a decision that only an organiser may make, and that goes on the record."""

    def recorded(change: SeriesChange) -> None:
        check_organiser(change.state, caller)  # Their rights may have been taken away meanwhile.
        decide(change)
        if act.kind == "add_members":
            act.member_id = change.state.last_member_id + 1
        change.put_on_record(act, caller.subject)

    return recorded


def _act_of(request: pb.DirectSeriesRequest) -> pb.SeriesAct:
    kind = request.WhichOneof("act") or ""
    act = pb.SeriesAct(
        kind=kind.removesuffix("_member_id").removesuffix("_id"),
        member_id=getattr(request, kind) if kind in _ON_A_MEMBER else request.edit_member.entrant_id,
        number=request.start_next.number,
        fields=request.edit.fields,
    )
    if account_id := request.add_organiser_id or request.remove_organiser_id:
        act.co_organiser.id = account_id
    return act


class SeriesServicer(SeriesQueries):
    """Implements `SeriesService`: the methods that change a series, and the queries that it inherits."""

    def __init__(
        self, platform: Platform, logs: SeriesLogs, reader: TournamentReader, players: Players, max_entrants: int
    ) -> None:
        super().__init__(platform, logs, reader, players)
        self._max_entrants = max_entrants
        self._peers = platform.peers

    @rpc(*_CREATORS)
    async def create_series(self, request: pb.CreateSeriesRequest, caller: Caller) -> pb.CreateSeriesResponse:
        title = known_title(request.series.template.title)
        log = self._logs[id_for_request("series", caller.subject, request.request_id)[:23]]
        active = await lists.count_active(self._store, caller.subject)

        def decide(change: SeriesChange) -> None:
            if active >= (most := MAX_ACTIVE_SERIES):
                raise SeriesReason.TOO_MANY_SERIES(f"An organiser may run {most} series. End one first.", limit=most)
            plan.create(change, request, title, log.id, caller.subject, self._max_entrants)
            change.put_on_record(pb.SeriesAct(kind="create"), caller.subject)

        created = await self._summary(await log.change(_once(_receipt(request, caller), decide), creating=True))
        return pb.CreateSeriesResponse(series=created, warnings=format_warnings(created.template.format))

    @rpc(*_DIRECTORS)
    async def direct_series(self, request: pb.DirectSeriesRequest, caller: Caller) -> pb.DirectSeriesResponse:
        log, act = self._logs[request.series_id], _act_of(request)
        check_organiser(state := await log.read(), caller)
        decide = _directed(caller, act, await self._decision(request, state, caller))
        state = await log.change(_once(_receipt(request, caller), decide))
        response = pb.DirectSeriesResponse(series=await self._summary(state))
        if act.kind == "edit":
            response.warnings.extend(format_warnings(state.plan.template.format))
        elif member := state.members.get(act.member_id):
            response.member.CopyFrom((await self._members([member], with_codes=True))[0])
        return response

    @rpc(*_DIRECTORS, max_bytes=MAX_UPLOAD_BYTES, priority=Priority.BULK)
    async def add_series_members(
        self, request: pb.AddSeriesMembersRequest, caller: Caller
    ) -> pb.AddSeriesMembersResponse:
        log, receipt = self._logs[request.series_id], _receipt(request, caller)
        check_organiser(await log.read(), caller)
        roster = await in_thread(check_roster, request.entrants, plan.MAX_MEMBERS)
        act = pb.SeriesAct(kind="add_members", number=len(roster))
        decide = _directed(caller, act, lambda change: members.add_roster(change, roster))
        state = await log.change(_once(receipt, decide))
        end = state.last_member_id + 1
        ids = state.requests[receipt.key].added if receipt.key else range(end - len(roster), end)
        return pb.AddSeriesMembersResponse(members=await self._members([*map(state.member, ids)], with_codes=True))

    @rpc(*_PLAYERS)
    async def join_series(self, request: pb.JoinSeriesRequest, caller: Caller) -> pb.JoinSeriesResponse:
        log, player = self._logs[request.series_id], await self._players.acting(caller, request.player_id)
        seat, state = seat_of(player), await log.read()
        rating = None if request.claim_code else await self._rating_if_needed(state, player.id)

        def decide(change: SeriesChange) -> None:
            if request.claim_code:
                members.claim(change, seat, request.claim_code)
            else:
                members.join(change, seat, rating)

        return pb.JoinSeriesResponse(member=await self._place(await log.change(decide), player.id))

    @rpc(*_PLAYERS)
    async def leave_series(self, request: pb.LeaveSeriesRequest, caller: Caller) -> pb.LeaveSeriesResponse:
        log, player = self._logs[request.series_id], await self._players.acting(caller, request.player_id)
        state = await log.change(lambda change: members.leave(change, player.id))
        return pb.LeaveSeriesResponse(member=await self._place(state, player.id))

    async def _rating_if_needed(self, state: SeriesState, player_id: str) -> scoring_pb2.SkillRating | None:
        template = state.plan.template
        if not needs_rating(template.entry_requirements) or state.held_by(player_id):
            return None
        request = scoring_pb2.BatchGetRatingsRequest(title=template.title, player_ids=[player_id])
        kind = scoring_pb2.BatchGetRatingsResponse
        return (await self._peers.call("scoring", _SCORING, "BatchGetRatings", request, kind)).players[0].rating

    async def _place(self, state: SeriesState, player_id: str) -> pb.SeriesMember:
        return (await self._members([state.member(state.by_player[player_id])]))[0]

    async def _decision(self, request: pb.DirectSeriesRequest, state: SeriesState, caller: Caller) -> _Decision:
        """Look up what an act needs to know, and return its decision."""
        match kind := request.WhichOneof("act"):
            case None:
                raise invalid("act", "must say what to do")
            case "edit":
                title = known_title(state.plan.template.title)
                return lambda change: plan.edit(change, request.edit, title, self._max_entrants)
            case "start_next":
                situation = await self._reader.situation(state)
                return lambda change: openings.start_next(change, request.start_next, situation)
            case "edit_member":
                return lambda change: members.edit(change, request.edit_member)
            case "end":
                return plan.end
            case "add_organiser_id":
                account_id = check_id(kind, request.add_organiser_id)
                account = (await self._players.accounts([account_id])).get(account_id)
                return lambda change: plan.add_organiser(change, account, caller)
            case "remove_organiser_id":
                return lambda change: plan.remove_organiser(change, request.remove_organiser_id, caller)
            case _:
                return lambda change: _ON_A_MEMBER[kind](change, change.state.member(getattr(request, kind)))
