"""The methods of `TournamentService` that anyone may call."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.infra.auth.callers import ANYONE, Caller, Role
from tablestream.infra.errors import Refusal, invalid
from tablestream.infra.eventlog.paging import check_page_size, page_of
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.match_setup import known_title
from tablestream.infra.ports import Players
from tablestream.infra.redis.store import Store
from tablestream.infra.rpc.handlers import rpc
from tablestream.rules.registry import all_titles
from tablestream.tournaments.domain import views
from tablestream.tournaments.domain.competition import Table
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.formats import preset_format
from tablestream.tournaments.domain.points import awards_at, bye_award
from tablestream.tournaments.domain.standings import Line
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.seating.apart import clashes
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import Ranking, TournamentLog, TournamentLogs
from tablestream.tournaments.transport.naming import fill_in_names

T = TypeVar("T")

_WATCH_SECONDS = 0.25
_PAGE_BYTES = 1_000_000
_OVER = (pb.TOURNAMENT_STATUS_FINISHED, pb.TOURNAMENT_STATUS_CANCELLED)


def check_organiser(state: State, caller: Caller) -> None:
    """Refuse anybody but the tournament's own organisers, operators and services."""
    roles = (Role.ORGANISER,) if caller.subject == state.setup.organiser_id else (Role.ORGANISER, Role.PLAYER)
    own = caller.role in roles and caller.subject in state.organisers
    if not own and caller.role not in (Role.OPERATOR, Role.SERVICE):
        raise TournamentReason.NOT_THE_ORGANISER()


class TournamentQueries:
    """Implements the methods that read a tournament. All is public but claim codes, seeds and deals."""

    def __init__(self, store: Store, logs: TournamentLogs, players: Players, max_page_size: int) -> None:
        self._store = store
        self._logs = logs
        self._players = players
        self._max_page_size = max_page_size

    @rpc(*ANYONE)
    async def list_tournament_presets(
        self, request: api.ListTournamentPresetsRequest, _: Caller
    ) -> api.ListTournamentPresetsResponse:
        presets = [
            api.TournamentPreset(title=title.id, name=name, format=preset_format(title, name))
            for title in ([known_title(request.title)] if request.title else all_titles())
            for name in title.tournament_presets
        ]
        return api.ListTournamentPresetsResponse(presets=presets)

    @rpc(*ANYONE)
    async def get_tournament(self, request: api.GetTournamentRequest, _: Caller) -> api.GetTournamentResponse:
        return api.GetTournamentResponse(tournament=await self._logs.summary(request.tournament_id))

    @rpc(*ANYONE)
    async def list_tournaments(
        self, request: api.ListTournamentsRequest, caller: Caller
    ) -> api.ListTournamentsResponse:
        if request.organised and caller.role is Role.ANONYMOUS:
            raise invalid("organised", "must be left out by a caller who hasn't signed in")
        title = request.title and known_title(request.title).id
        size = check_page_size(request.page_size, self._max_page_size)
        whose = caller.subject if request.organised else ""
        ids, token = await lists.page(self._store, title, request.active_only, size, request.page_token, whose)
        response, room = api.ListTournamentsResponse(next_page_token=token), _PAGE_BYTES
        for tournament_id in ids:
            if room < 0:  # Long descriptions mustn't make a page too large for a client.
                response.next_page_token = lists.token_after(response.tournaments[-1])
                break
            response.tournaments.append(shown := await self._logs.summary(tournament_id))
            room -= shown.ByteSize()
        return response

    @rpc(*ANYONE)
    async def list_entrants(self, request: api.ListEntrantsRequest, caller: Caller) -> api.ListEntrantsResponse:
        log = self._logs[request.tournament_id]
        state = await log.read()
        if request.claim_codes:
            check_organiser(state, caller)
        ids, token = self._page(range(1, len(state.entrants) + 1), request.page_size, request.page_token)
        entrants = await self._entrants(log, state, ids, with_codes=request.claim_codes)
        return api.ListEntrantsResponse(entrants=entrants, next_page_token=token)

    @rpc(*ANYONE)
    async def get_entrant(self, request: api.GetEntrantRequest, caller: Caller) -> api.GetEntrantResponse:
        if not (request.entrant_id or request.player_id or caller.role is Role.PLAYER):
            raise invalid("entrant_id", "must be given, or else `player_id` or a player's token")
        log = self._logs[request.tournament_id]
        state = await log.read()
        entrant_id = state.entrant(request.entrant_id or state.entrant_of(request.player_id or caller.subject).id).id
        return api.GetEntrantResponse(entrant=(await self._entrants(log, state, [entrant_id]))[0])

    @rpc(*ANYONE)
    async def list_organiser_acts(
        self, request: api.ListOrganiserActsRequest, _: Caller
    ) -> api.ListOrganiserActsResponse:
        state = await self._logs[request.tournament_id].read()
        acts, token = self._page(state.acts, request.page_size, request.page_token)
        return api.ListOrganiserActsResponse(acts=acts, next_page_token=token)

    @rpc(*ANYONE)
    async def get_round(self, request: api.GetRoundRequest, caller: Caller) -> api.GetRoundResponse:
        log = self._logs[request.tournament_id]
        state = await log.read()
        played = state.round(request.round or len(state.competition.rounds))
        tables, token = self._page(played.tables, request.page_size, request.page_token)
        given = {bye: bye_award(state.competition, played, bye) for bye in played.byes}

        def show(table: Table) -> pb.TournamentTable:
            return views.table(state, played, table, awards_at(state.competition, played, table))

        response = api.GetRoundResponse(
            round=played.number,
            stage=state.setup.format.stages[played.stage].name,
            tables=await sliced_map(show, tables),
            byes=[views.seat(state.entrants[bye], given) for bye in played.byes if not request.page_token],
            next_page_token=token,
        )
        response.start_time.FromMilliseconds(played.start_time)
        seats = [*(seat for table in response.tables for seat in table.seats), *response.byes]
        await fill_in_names(log, self._players, [(seat, state.entrants[seat.entrant_id]) for seat in seats])
        with suppress(Refusal):
            check_organiser(state, caller)
            response.warnings.extend(_forbidden_meetings(state, response.tables))
        return response

    @rpc(*ANYONE)
    async def get_standings(self, request: api.GetStandingsRequest, _: Caller) -> api.GetStandingsResponse:
        log = self._logs[request.tournament_id]
        if request.stage:
            _check_stage(await log.read(), request.stage)
        ranking = await log.ranking(stage=request.stage)
        lines, token = self._page(ranking.lines, request.page_size, request.page_token)
        standings = await self._standings(log, ranking, lines)
        return api.GetStandingsResponse(tournament=ranking.tournament, standings=standings, next_page_token=token)

    @rpc(*ANYONE)
    async def watch_standings(
        self, request: api.WatchStandingsRequest, _: Caller
    ) -> AsyncGenerator[api.WatchStandingsResponse]:
        """Stream the standings. A slow reader skips to the latest, so nothing queues up for it."""
        if request.top < 0:
            raise invalid("top", "must not be negative")
        top, sent = check_page_size(request.top, self._max_page_size), 0
        while True:
            if (response := await self._top(request.tournament_id, top, sent)) is not None:
                sent = response.tournament.version
                yield response
                if response.tournament.status in _OVER:
                    return
            await asyncio.sleep(_WATCH_SECONDS)

    async def _top(self, tournament_id: str, top: int, sent: int) -> api.WatchStandingsResponse | None:
        """Return a stream's next message, if one is due. The stream keeps only that, and not the whole ranking."""
        log = self._logs[tournament_id]
        ranking = await log.ranking(_WATCH_SECONDS if sent else 0)
        if ranking.tournament.version == sent:
            return None
        standings = await self._standings(log, ranking, ranking.lines[:top])
        return api.WatchStandingsResponse(tournament=ranking.tournament, standings=standings)

    async def _entrants(
        self, log: TournamentLog, state: State, ids: Iterable[int], *, with_codes: bool = False
    ) -> list[pb.Entrant]:
        held = [state.entrant(entrant_id) for entrant_id in ids if entrant_id not in state.merged]
        shown = await sliced_map(partial(views.entrant_now, state, for_organiser=with_codes), held)
        await fill_in_names(log, self._players, list(zip(shown, held, strict=True)))
        return shown

    async def _standings(
        self, log: TournamentLog, ranking: Ranking, lines: Sequence[Line]
    ) -> list[pb.TournamentStanding]:
        shown = await sliced_map(partial(views.standing, ranking.tournament), lines)
        await fill_in_names(log, self._players, list(zip(shown, (line.members[0] for line in lines), strict=True)))
        return shown

    def _page(self, items: Sequence[T], size: int, token: str) -> tuple[Sequence[T], str]:
        return page_of(items, check_page_size(size, self._max_page_size), token)


def _check_stage(state: State, stage: int) -> None:
    stages = state.setup.format.stages
    if not 1 <= stage <= len(stages):
        raise invalid("stage", f"must be from 1 to {len(stages)}, or 0 for the overall standings")
    if stage > max(1, state.stages_begun):
        raise TournamentReason.ROUND_NOT_FOUND(f"Stage {stage}, {stages[stage - 1].name!r}, hasn't begun.")


def _forbidden_meetings(state: State, tables: Iterable[pb.TournamentTable]) -> Iterator[str]:
    for table in tables if state.competition.apart else ():
        names = {seat.entrant_id: seat.name for seat in table.seats if not table.finished}
        for one, other in clashes(list(names), state.competition.apart):
            yield f"{names[one]} and {names[other]} are to be kept apart, but are both at table {table.number}."
