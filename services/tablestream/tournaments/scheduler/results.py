"""Follows scoring's results, and hands each tournament its own."""

import asyncio
from collections import defaultdict
from functools import partial
from typing import Any

import grpc

from tablestream.api.v1 import scoring_pb2, scoring_pb2_grpc
from tablestream.api.v1.match_pb2 import END_REASON_ABORTED
from tablestream.infra.errors import Refusal
from tablestream.infra.match_setup import known_title
from tablestream.infra.platform import Platform
from tablestream.infra.rpc.status import refusal_by
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.progress import awaits_result, record_results
from tablestream.tournaments.scheduler.absence import absent_seats
from tablestream.tournaments.storage import keys, schedule
from tablestream.tournaments.storage.log import TournamentLogs

_SAVE_EVERY = 100
_ASKED_AT_ONCE = 16
_PAUSE_SECONDS = 0.5


class Results:
    """Reads scoring's stream of results, and records each in its tournament.

    The stream's position is saved only now and then, after the results up to it. That is safe, since a result that is
    read twice counts once.
    """

    def __init__(self, platform: Platform, logs: TournamentLogs) -> None:
        self._platform = platform
        self._logs = logs
        self._key = keys.results_position(platform.store)

    async def follow(self) -> None:
        """Take results in, for ever."""
        store = self._platform.store
        redis = store.redis
        while True:
            # A server that has never had a tournament needn't read every result.
            if await redis.exists(keys.lists(store)):
                try:
                    await self._follow_from(int(await redis.get(self._key) or 0))
                except grpc.aio.AioRpcError as error:
                    if refusal_by("scoring", error).reason == "POSITION_AHEAD":
                        await schedule.save_results_position(store, 0)
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _follow_from(self, saved: int) -> None:
        peers = self._platform.peers
        scoring: Any = scoring_pb2_grpc.ScoringServiceStub(peers.channel("scoring"))
        stream = scoring.WatchResults(scoring_pb2.WatchResultsRequest(after_position=saved), metadata=peers.headers())
        try:
            async for response in stream:
                by_tournament: defaultdict[str, list[scoring_pb2.RecordedResult]] = defaultdict(list)
                for result in response.results:
                    if result.tournament_id:
                        by_tournament[result.tournament_id].append(result)
                for tournament_id, results in by_tournament.items():
                    await self._hand_over(tournament_id, results)
                if response.position >= saved + _SAVE_EVERY:
                    saved = response.position
                    await schedule.save_results_position(self._platform.store, saved)
        finally:
            stream.cancel()

    async def _hand_over(self, tournament_id: str, results: list[scoring_pb2.RecordedResult]) -> None:
        try:
            log = self._logs[tournament_id]
            state = await log.read()
            absent = await self._absent([result for result in results if awaits_result(state, result.match_id)])
            await log.change(partial(record_results, results=results, absent=absent))
        except Refusal as refusal:
            if refusal.reason not in (TournamentReason.TOURNAMENT_NOT_FOUND.name, "INVALID_FIELD"):
                raise

    async def _absent(self, results: list[scoring_pb2.RecordedResult]) -> dict[str, set[int]]:
        """Ask the engine which players never came, where a result doesn't say.

        If the engine is unavailable this fails, and the results are read again.
        """
        played = [
            result
            for result in results
            if result.end_reason != END_REASON_ABORTED
            and any(seat.player_id and not seat.HasField("decisions") for seat in result.seats)
        ]
        absent: dict[str, set[int]] = {}
        for start in range(0, len(played), _ASKED_AT_ONCE):
            some = played[start : start + _ASKED_AT_ONCE]
            asked = (absent_seats(self._platform.peers, known_title(each.title), each.match_id) for each in some)
            absent.update(zip((each.match_id for each in some), await asyncio.gather(*asked), strict=True))
        return absent
