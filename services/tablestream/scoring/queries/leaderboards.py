"""Serves ratings, leaderboards, rating curves and statistics."""

from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp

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
        check_competitive(title)
        name = rows.of_app(request.app_id, rows.leaderboard(title.id, established_only=request.established_only))
        around = ""
        if (player_id := request.around_player_id) and not request.page_token:
            whole = (await self._index.read(player_ids=[player_id])).career(player_id)
            career = careers.in_title(whole, title.id)
            around = rows.rating_row(player_id, career)
            if whole.banned or name + around not in rows.rows_of_rating(player_id, career, whole.app_id):
                raise ScoringReason.PLAYER_NOT_RANKED()
        page = await self._lists.page(name, size, request.page_token, around=around, skip=request.skip)
        players = [
            api.RatedPlayer(player_id=player_id, bot_account=bot_account, rating=ratings.shown(skill), rank=rank)
            for (player_id, skill, bot_account), rank in zip(map(rows.rating_in, page.rows), page.ranks, strict=True)
        ]
        await self._names.fill(players)
        return api.GetLeaderboardResponse(players=players, next_page_token=page.next_token, total_size=page.total)

    async def curve(
        self, title: Title, player_id: str, size: int, token: str, *, recomputations: bool
    ) -> api.GetRatingCurveResponse:
        """Return a page of a player's rating after each rated match, and if asked each time that it was recomputed."""
        check_competitive(title)
        matches = rows.history(player_id, title.id, rated=True)
        lists = [matches, rows.recomputations(player_id, title.id)] if recomputations else [matches]
        page = await self._lists.merged_page(lists, matches, size, token)
        of_matches = [row for row in page.rows if rows.recomputation_in(row) is None]
        entries = dict(zip(of_matches, await self._index.ledger.at([*map(rows.position_in, of_matches)]), strict=True))

        def point(row: str) -> api.RatingPoint:
            if recomputed := rows.recomputation_in(row):
                return api.RatingPoint(time=Timestamp(seconds=recomputed[1]), rating=ratings.shown(recomputed[0]))
            entry = entries[row]
            change = entry.skill_changes[[seat.player_id for seat in entry.match.seats].index(player_id)]
            return api.RatingPoint(
                match_id=entry.match.id, time=entry.result.end_time, rating=ratings.shown(change.after)
            )

        points = await sliced_map(point, page.rows)
        return api.GetRatingCurveResponse(points=points, next_page_token=page.next_token, total_size=page.total)

    async def repeated_wins(self, title: Title, size: int, token: str) -> api.ListRepeatedWinsResponse:
        """Return a page of the pairs in which one player has a great lead."""
        check_competitive(title)
        page = await self._lists.page(rows.repeated_wins(title.id), size, token)
        leads = [rows.lead_in(row) for row in page.rows]
        players = await self.ratings(title, [each for a, lead in leads for each in (a, lead.opponent_id)], named=True)
        pairs = [
            api.RepeatedWins(
                winner=winner,
                loser=loser,
                wins=lead.wins,
                losses=lead.losses,
                lead=round(lead.size, 2),
                last_time=Timestamp(seconds=lead.time),
            )
            for (_, lead), winner, loser in zip(leads, players[::2], players[1::2], strict=True)
        ]
        return api.ListRepeatedWinsResponse(pairs=pairs, next_page_token=page.next_token, total_size=page.total)

    async def statistics(self, player_id: str) -> api.GetPlayerStatisticsResponse:
        """Return a player's totals in each title."""
        titles, whole = [], (await self._index.read(player_ids=[player_id])).career(player_id)
        for career in whole.titles:
            titles.append(careers.statistics(career))
            if career.HasField("skill") and not whole.banned:
                name = rows.leaderboard(career.title, established_only=False)
                titles[-1].rank = await self._lists.rank(name, rows.rating_row(player_id, career))
        names = await self._names.of([player_id])
        return api.GetPlayerStatisticsResponse(display_name=names.get(player_id, ""), titles=titles)


def check_competitive(title: Title) -> None:
    """Refuse a title that has no ratings."""
    if title.traits.cooperative:
        raise ScoringReason.NO_LEADERBOARD(f"{title.name} is co-operative: it has a Hall of Fame, and no ratings.")
