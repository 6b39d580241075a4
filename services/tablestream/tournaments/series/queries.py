"""The methods of `SeriesService` that anyone may call."""

from collections.abc import Sequence

from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.auth.callers import ANYONE, Caller, Role
from tablestream.infra.eventlog.paging import check_page_size, page_of
from tablestream.infra.load.long_work import in_thread
from tablestream.infra.load.priority import Priority
from tablestream.infra.lru import LruCache
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.tournaments.series.domain import league, members, openings
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.plan import check_organiser
from tablestream.tournaments.series.domain.results import Outcome
from tablestream.tournaments.series.domain.season_table import season_table
from tablestream.tournaments.series.domain.state import Member, Season, SeriesState
from tablestream.tournaments.series.naming import fill_in_names, named_organisers
from tablestream.tournaments.series.reader import TournamentReader
from tablestream.tournaments.series.storage import lists
from tablestream.tournaments.series.storage.log import SeriesLogs

_CACHED_TABLES = 32


class SeriesQueries:
    """Implements the methods that read a series. All is public but claim codes."""

    def __init__(self, platform: Platform, logs: SeriesLogs, reader: TournamentReader, players: Players) -> None:
        self._store = platform.store
        self._max_page_size = platform.settings.max_page_size
        self._logs = logs
        self._reader = reader
        self._players = players
        self._tables: LruCache[tuple[str, int], tuple[object, list[pb.SeasonStanding]]] = LruCache(_CACHED_TABLES)

    @rpc(*ANYONE)
    async def get_series(self, request: pb.GetSeriesRequest, caller: Caller) -> pb.GetSeriesResponse:
        state = await self._logs[request.series_id].read()
        response = pb.GetSeriesResponse(series=await self._summary(state))
        if not state.plan.ended:
            response.series.obstacle = openings.obstacle(state, await self._reader.situation(state))
        if member := state.held_by(request.player_id or (caller.subject if caller.role is Role.PLAYER else "")):
            response.member.CopyFrom((await self._members([member]))[0])
        return response

    @rpc(*ANYONE, priority=Priority.BULK)
    async def list_series(self, request: pb.ListSeriesRequest, _: Caller) -> pb.ListSeriesResponse:
        size = check_page_size(request.page_size, self._max_page_size)
        ids, token = await lists.page(self._store, request.active_only, size, request.page_token)
        found = [await self._summary(await self._logs[each].read()) for each in ids]
        return pb.ListSeriesResponse(series=found, next_page_token=token)

    @rpc(*ANYONE)
    async def list_series_members(
        self, request: pb.ListSeriesMembersRequest, caller: Caller
    ) -> pb.ListSeriesMembersResponse:
        state = await self._logs[request.series_id].read()
        if request.claim_codes:
            check_organiser(state, caller)
        size = check_page_size(request.page_size, self._max_page_size)
        page, token = page_of(list(state.members.values()), size, request.page_token)
        shown = await self._members(page, with_codes=request.claim_codes)
        return pb.ListSeriesMembersResponse(members=shown, next_page_token=token)

    @rpc(*ANYONE)
    async def list_series_acts(self, request: pb.ListSeriesActsRequest, _: Caller) -> pb.ListSeriesActsResponse:
        state = await self._logs[request.series_id].read()
        page, token = page_of(state.acts, check_page_size(request.page_size, self._max_page_size), request.page_token)
        response = pb.ListSeriesActsResponse(acts=page, next_page_token=token)
        named = [each for act in response.acts for each in (act.organiser, act.co_organiser) if each.id]
        ids = {each.id for each in named}
        # Only the first has organisers, and only the second has deleted players.
        accounts, players = await self._players.accounts(ids), await self._players.find(ids)
        for each in named:
            each.name = found.display_name if (found := accounts.get(each.id) or players.get(each.id)) else ""
        return response

    @rpc(*ANYONE, priority=Priority.BULK)
    async def get_season(self, request: pb.GetSeasonRequest, _: Caller) -> pb.GetSeasonResponse:
        state = await self._logs[request.series_id].read()
        size = check_page_size(request.page_size, self._max_page_size)
        number = request.season or await self._present_season(state)
        if not 0 <= number <= len(state.seasons):
            raise SeriesReason.SEASON_NOT_FOUND(f"Season {number} hasn't begun.")
        if not number:
            return pb.GetSeasonResponse(best_results=state.plan.recurring.best_results)
        season = state.seasons[number - 1]
        made = [opening for opening in season.openings if opening.version <= state.settled]
        rules, tournaments = season.plan.recurring, await self._reader.summaries(made)
        full = number < len(state.seasons) or state.plan.ended or len(season.openings) >= rules.season_length
        response = pb.GetSeasonResponse(season=number, tournaments=tournaments, best_results=rules.best_results)
        response.finished = full and made == season.openings and all(Outcome(each, ()).over for each in tournaments)
        if state.is_league:
            await self._add_divisions(response, state, season)
            return response
        table = await self._table(state, number, tournaments)
        places, response.next_page_token = page_of(range(len(table)), size, request.page_token)
        response.standings.extend(table[at] for at in places)
        lines = zip(response.standings, places, strict=True)
        numbers = [(line, state.by_player.get(line.player_id, state.last_member_id + at + 1)) for line, at in lines]
        for line in response.standings:
            if member := state.held_by(line.player_id):
                line.name = member.name or line.name
        await fill_in_names(self._players, numbers)
        return response

    async def _present_season(self, state: SeriesState) -> int:
        """The next season's first event can be made before the last of this one has been played."""
        latest = len(state.seasons)
        if latest < 2 or state.is_league:
            return latest
        last = [opening for opening in state.seasons[-2].openings[-1:] if opening.version <= state.settled]
        return latest - any(not Outcome(each, ()).over for each in await self._reader.summaries(last))

    async def _table(
        self, state: SeriesState, number: int, tournaments: Sequence[Tournament]
    ) -> list[pb.SeasonStanding]:
        """Return a season's table. It is worked out again only after a change that can bear on it."""
        finished = [each.version if Outcome(each, ()).finished else 0 for each in tournaments]
        basis, known = (state.version, finished), self._tables.get((state.plan.id, number))
        if known is None or known[0] != basis:
            events = [
                await self._reader.outcome(each) if version else Outcome(each, ())
                for each, version in zip(tournaments, finished, strict=True)
            ]
            successors = {player: state.members[held].player_id for player, held in state.by_player.items()}
            known = basis, await in_thread(season_table, state.seasons[number - 1].plan.recurring, events, successors)
        self._tables.put((state.plan.id, number), known)
        return known[1]

    async def _add_divisions(self, response: pb.GetSeasonResponse, state: SeriesState, season: Season) -> None:
        outcomes = [await self._reader.outcome(each) for each in response.tournaments]
        if not outcomes:
            return
        following: list[Sequence[int]] = []
        if season is not state.seasons[-1]:
            following = [field.member_ids for field in state.openings[response.season].opened.fields]
        elif not state.plan.ended:
            following = [[member.id for member in division] for division in league.draw(state, outcomes).divisions]
        next_division = {member_id: number for number, field in enumerate(following, 1) for member_id in field}
        for number, (field, outcome) in enumerate(zip(season.openings[0].opened.fields, outcomes, strict=True), 1):
            division = response.divisions.add(number=number, tournament_id=field.tournament_id)
            for member, line in league.placings(state, field.member_ids, outcome):
                division.standings.add(
                    rank=line.rank,
                    member=members.show(member),
                    points=line.points,
                    played=line.played,
                    next_division=next_division.get(member.id, 0),
                    absent=line.absent,
                )
        shown = [line.member for division in response.divisions for line in division.standings]
        await fill_in_names(self._players, [(member, member.id) for member in shown])

    async def _summary(self, state: SeriesState) -> pb.Series:
        shown = pb.Series(season=len(state.seasons), event_count=len(state.openings), member_count=state.member_count)
        shown.MergeFrom(state.plan)
        if (start := openings.next_start(state)) is not None:
            shown.next_start_time.FromMilliseconds(start)
        organisers = await named_organisers(self._players, shown)
        shown.ClearField("organisers")
        shown.organisers.extend(organisers)
        return shown

    async def _members(self, held: Sequence[Member], *, with_codes: bool = False) -> list[pb.SeriesMember]:
        shown = [members.show(member, with_code=with_codes) for member in held]
        await fill_in_names(self._players, [(member, member.id) for member in shown])
        return shown
