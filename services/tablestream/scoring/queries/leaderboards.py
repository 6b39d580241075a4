"""Serves ratings, leaderboards, rating curves and statistics."""

from collections.abc import Sequence

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1 import scoring_pb2 as api
from tablestream.infra.load.long_work import sliced_map
from tablestream.rules.title import Title
from tablestream.scoring.domain import careers, ratings, rows
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.queries.names import Names
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.pages import Lists


class Leaderboards:
    """Answers queries about players' ratings, ranks and statistics."""

    def __init__(self, index: Index, lists: Lists, names: Names) -> None:
        self._index = index
        self._lists = lists
        self._names = names

    async def ratings(self, title: Title, player_ids: Sequence[str], *, named: bool) -> list[api.RatedPlayer]:
        """Return a rating for each player."""
        snapshot = await self._index.read(player_ids=player_ids)

        def rated(player_id: str) -> api.RatedPlayer:
            career = snapshot.career(player_id)
            rating = ratings.shown(careers.skill_in(career, title.id))
            bot_account = any(part.bot_account for part in career.titles)
            return api.RatedPlayer(player_id=player_id, bot_account=bot_account, rating=rating)

        players = await sliced_map(rated, player_ids)
        if named:
            await self._names.fill(players)
        return players

    async def page(self, title: Title, request: api.GetLeaderboardRequest, size: int) -> api.GetLeaderboardResponse:
        """Return a page of a leaderboard."""
        _check_competitive(title)
        name, around = rows.leaderboard(title.id, established_only=request.established_only), ""
        if (player_id := request.around_player_id) and not request.page_token:
            career = careers.in_title((await self._index.read(player_ids=[player_id])).career(player_id), title.id)
            around = rows.rating_row(player_id, career)
            if name + around not in rows.rows_of_rating(player_id, career):
                raise ScoringReason.PLAYER_NOT_RANKED()
        page = await self._lists.page(name, size, request.page_token, around=around, skip=request.skip)
        players = [
            api.RatedPlayer(player_id=player_id, bot_account=bot_account, rating=ratings.shown(skill), rank=rank)
            for (player_id, skill, bot_account), rank in zip(map(rows.rating_in, page.rows), page.ranks, strict=True)
        ]
        await self._names.fill(players)
        return api.GetLeaderboardResponse(players=players, next_page_token=page.next_token, total_size=page.total)

    async def curve(self, title: Title, player_id: str, size: int, token: str) -> api.GetRatingCurveResponse:
        """Return a page of a player's rating after each rated match."""
        _check_competitive(title)
        page = await self._lists.page(rows.history(player_id, title.id, rated=True), size, token)

        def point(entry: LedgerEntry) -> api.RatingPoint:
            change = entry.skill_changes[[seat.player_id for seat in entry.match.seats].index(player_id)]
            return api.RatingPoint(
                match_id=entry.match.id, time=entry.result.end_time, rating=ratings.shown(change.after)
            )

        points = await sliced_map(point, await self._index.ledger.at([rows.position_in(row) for row in page.rows]))
        return api.GetRatingCurveResponse(points=points, next_page_token=page.next_token, total_size=page.total)

    async def statistics(self, player_id: str) -> api.GetPlayerStatisticsResponse:
        """Return a player's totals in each title."""
        titles = []
        for career in (await self._index.read(player_ids=[player_id])).career(player_id).titles:
            titles.append(careers.statistics(career))
            if career.HasField("skill"):
                name = rows.leaderboard(career.title, established_only=False)
                titles[-1].rank = await self._lists.rank(name, rows.rating_row(player_id, career))
        names = await self._names.of([player_id])
        return api.GetPlayerStatisticsResponse(display_name=names.get(player_id, ""), titles=titles)


def _check_competitive(title: Title) -> None:
    if title.traits.cooperative:
        raise ScoringReason.NO_LEADERBOARD(f"{title.name} is co-operative: it has a Hall of Fame, and no ratings.")
