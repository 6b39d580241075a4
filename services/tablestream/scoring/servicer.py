"""`ScoringService`: checks each request, and hands it on."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.v1 import scoring_pb2 as api
from tablestream.infra.auth.callers import ACCOUNTS, ANYONE, Caller, Role
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.paging import check_page_size
from tablestream.infra.fields import check_id
from tablestream.infra.load.priority import Priority
from tablestream.infra.match_setup import known_title
from tablestream.infra.rpc.handlers import rpc
from tablestream.rules.registry import title_ids
from tablestream.scoring.domain.corrections import Correction, is_left_to_annul, note_of
from tablestream.scoring.ingest.recomputation import Recomputer
from tablestream.scoring.ingest.recorder import Recorder
from tablestream.scoring.ingest.set_aside import SetAside
from tablestream.scoring.queries.hall_of_fame import HallOfFame
from tablestream.scoring.queries.leaderboards import Leaderboards, check_competitive
from tablestream.scoring.queries.results import Results, public_recomputation
from tablestream.scoring.storage.app_lists import AppLists
from tablestream.scoring.storage.index import Index

MAX_BATCH_PLAYERS = 1000

_MAX_BATCH_BYTES = 128 * MAX_BATCH_PLAYERS


@dataclass(frozen=True)
class ScoringServicer:
    """Implements `ScoringService`. The proto says what each method does."""

    index: Index
    recorder: Recorder
    results: Results
    leaderboards: Leaderboards
    hall_of_fame: HallOfFame
    set_aside: SetAside
    app_lists: AppLists
    max_page_size: int

    @rpc(*ANYONE)
    async def get_result(self, request: api.GetResultRequest, _: Caller) -> api.GetResultResponse:
        match_id, revision = check_id("match_id", request.match_id), _not_negative("revision", request.revision)
        return api.GetResultResponse(result=await self.results.get(match_id, revision))

    @rpc(*ANYONE)
    async def list_results(self, request: api.ListResultsRequest, caller: Caller) -> api.ListResultsResponse:
        size, token = self._size(request.page_size), request.page_token
        if sum(map(bool, (request.player_id, request.tournament_id, request.app_id))) != 1:
            raise invalid("player_id", "must be set, or else `tournament_id` or `app_id`, but only one of them")
        if request.app_id:
            titles = [known_title(request.title).id] if request.title else title_ids()
            await self._check_app(request.app_id, caller)
            return await self.results.of_app(request.app_id, titles, size, token)
        if request.player_id:
            title = request.title and known_title(request.title).id
            return await self.results.of_player(check_id("player_id", request.player_id), title, size, token)
        if request.title:
            raise invalid("title", "goes only with `player_id` or `app_id`")
        return await self.results.of_tournament(check_id("tournament_id", request.tournament_id), size, token)

    @rpc(*ACCOUNTS)
    async def watch_results(
        self, request: api.WatchResultsRequest, caller: Caller
    ) -> AsyncGenerator[api.WatchResultsResponse]:
        await self._check_app(request.app_id, caller)
        responses = self.results.watch(
            _not_negative("after_position", request.after_position) if request.HasField("after_position") else None,
            request.title and known_title(request.title).id,
            request.tournament_id and check_id("tournament_id", request.tournament_id),
            request.epoch if request.HasField("epoch") else None,
            request.app_id,
        )
        async with aclosing(responses):
            async for response in responses:
                yield response

    @rpc(Role.SERVICE, Role.OPERATOR)
    async def correct_result(self, request: api.CorrectResultRequest, caller: Caller) -> api.CorrectResultResponse:
        entry = await self.recorder.correct(Correction(request, caller, _now()))
        return api.CorrectResultResponse(result=(await self.results.shown([entry]))[0])

    @rpc(Role.OPERATOR, priority=Priority.BULK)
    async def annul_results(self, request: api.AnnulResultsRequest, caller: Caller) -> api.AnnulResultsResponse:
        player_id, title = check_id("player_id", request.player_id), request.title and known_title(request.title).id
        note, made = note_of(request.reason, caller.subject, _now()), []
        page = await self.results.history(player_id, title, self._size(request.page_size), request.page_token)
        for entry in await self.results.entries_at(page):
            if is_left_to_annul(entry, player_id) and entry.result.end_time.seconds >= request.since_time.seconds:
                annulment = api.CorrectResultRequest(match_id=entry.match.id, reason=note.reason, aborted=True)
                made.append(await self.recorder.correct(Correction(annulment, caller, note.time, player_id)))
        return api.AnnulResultsResponse(results=await self.results.shown(made), next_page_token=page.next_token)

    @rpc(Role.OPERATOR, priority=Priority.BULK)
    async def recompute_ratings(
        self, request: api.RecomputeRatingsRequest, caller: Caller
    ) -> api.RecomputeRatingsResponse:
        check_competitive(title := known_title(request.title))
        made = await Recomputer(self.index, title.id, note_of(request.reason, caller.subject, _now())).run()
        return api.RecomputeRatingsResponse(recomputations=map(public_recomputation, made))

    @rpc(Role.OPERATOR)
    async def list_repeated_wins(self, request: api.ListRepeatedWinsRequest, _: Caller) -> api.ListRepeatedWinsResponse:
        title, size = known_title(request.title), self._size(request.page_size)
        return await self.leaderboards.repeated_wins(title, size, request.page_token)

    @rpc(*ANYONE, max_bytes=_MAX_BATCH_BYTES)
    async def batch_get_ratings(
        self, request: api.BatchGetRatingsRequest, caller: Caller
    ) -> api.BatchGetRatingsResponse:
        if len(request.player_ids) > MAX_BATCH_PLAYERS:
            raise invalid("player_ids", f"must be at most {MAX_BATCH_PLAYERS} players")
        player_ids = [check_id("player_ids", player_id) for player_id in request.player_ids]
        # Matchmaking asks for every ticket, and has the names itself.
        named = caller.role is not Role.SERVICE
        players = await self.leaderboards.ratings(known_title(request.title), player_ids, named=named)
        return api.BatchGetRatingsResponse(players=players)

    @rpc(*ANYONE)
    async def get_leaderboard(self, request: api.GetLeaderboardRequest, caller: Caller) -> api.GetLeaderboardResponse:
        if request.around_player_id:
            check_id("around_player_id", request.around_player_id)
        _not_negative("skip", request.skip)
        await self._check_app(request.app_id, caller)
        return await self.leaderboards.page(known_title(request.title), request, self._size(request.page_size))

    @rpc(*ANYONE)
    async def get_rating_curve(self, request: api.GetRatingCurveRequest, _: Caller) -> api.GetRatingCurveResponse:
        title, player_id = known_title(request.title), check_id("player_id", request.player_id)
        return await self.leaderboards.curve(
            title,
            player_id,
            self._size(request.page_size),
            request.page_token,
            recomputations=request.include_recomputations,
        )

    @rpc(*ANYONE)
    async def get_player_statistics(
        self, request: api.GetPlayerStatisticsRequest, _: Caller
    ) -> api.GetPlayerStatisticsResponse:
        return await self.leaderboards.statistics(check_id("player_id", request.player_id))

    @rpc(*ANYONE)
    async def list_halls(self, request: api.ListHallsRequest, caller: Caller) -> api.ListHallsResponse:
        await self._check_app(request.app_id, caller)
        return api.ListHallsResponse(halls=await self.hall_of_fame.halls(known_title(request.title), request.app_id))

    @rpc(*ANYONE)
    async def get_hall_of_fame(self, request: api.GetHallOfFameRequest, caller: Caller) -> api.GetHallOfFameResponse:
        await self._check_app(request.app_id, caller)
        return await self.hall_of_fame.page(known_title(request.title), request, self._size(request.page_size))

    @rpc(Role.OPERATOR)
    async def list_set_aside_entries(
        self, request: api.ListSetAsideEntriesRequest, _: Caller
    ) -> api.ListSetAsideEntriesResponse:
        return await self.set_aside.page(self._size(request.page_size), request.page_token)

    @rpc(Role.OPERATOR)
    async def retry_set_aside_entry(
        self, request: api.RetrySetAsideEntryRequest, _: Caller
    ) -> api.RetrySetAsideEntryResponse:
        return api.RetrySetAsideEntryResponse(match_id=await self.set_aside.retry(check_id("id", request.id)))

    @rpc(Role.OPERATOR)
    async def delete_set_aside_entry(
        self, request: api.DeleteSetAsideEntryRequest, _: Caller
    ) -> api.DeleteSetAsideEntryResponse:
        await self.set_aside.delete(check_id("id", request.id))
        return api.DeleteSetAsideEntryResponse()

    async def _check_app(self, app_id: str, caller: Caller) -> None:
        """Refuse a request for an app's lists that can't be served. Who an app's users are is its own business."""
        if not app_id:
            return
        check_id("app_id", app_id)
        if caller.role not in (Role.SERVICE, Role.OPERATOR) and (caller.role, caller.subject) != (Role.APP, app_id):
            raise CommonReason.ROLE_NOT_ALLOWED("`app_id` needs the token of that app, or an operator's.")
        await self.app_lists.check_whole()

    def _size(self, page_size: int) -> int:
        return check_page_size(page_size, self.max_page_size)


def _now() -> Timestamp:
    now = Timestamp()
    now.GetCurrentTime()
    return now


def _not_negative(field: str, value: int) -> int:
    if value < 0:
        raise invalid(field, "must not be negative")
    return value
