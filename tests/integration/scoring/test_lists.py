"""Leaderboards, the Hall of Fame, histories, curves and statistics."""

import csv
import random

import pytest

from tablestream.api.v1 import scoring_pb2 as api
from tests.support.stack import refusal
from tests.unit.scoring.matches import ABORTED, AI, RESIGNED, finished, voyage

PLAYERS = [f"p{number}" for number in range(20)]


@pytest.fixture
async def league(scoring):
    chance = random.Random(4)
    await scoring.record(*(finished(chance.sample(PLAYERS, 4)) for _ in range(50)))
    return scoring


async def test_a_leaderboard_pages_through_every_player_once_best_first(league):
    players = await league.pages("GetLeaderboard", "players", title="lanterns", page_size=7)
    ratings = dict(zip(PLAYERS, await league.ratings(" ".join(PLAYERS)), strict=True))
    assert [p.player_id for p in players] == sorted(PLAYERS, key=lambda p: (-ratings[p].value, p))
    assert [p.rating for p in players] == [ratings[p.player_id] for p in players]
    assert [p.rank for p in players] == [1 + sum(r.value > p.rating.value for r in ratings.values()) for p in players]
    assert (await league.totals(players[12].player_id)).rank == players[12].rank
    assert (await league.call("GetLeaderboard", title="lanterns", skip=18)).players == players[18:]
    assert (await league.call("GetLeaderboard", title="lanterns", skip=2**31 - 1)).players == []


async def test_around_me_puts_a_player_in_the_middle_and_pages_on_from_there(league):
    everybody = await league.pages("GetLeaderboard", "players", title="lanterns")
    for index, first in ((0, 0), (1, 0), (10, 8), (19, 17)):
        asked = {"title": "lanterns", "page_size": 5, "around_player_id": everybody[index].player_id}
        assert (await league.call("GetLeaderboard", **asked)).players == everybody[first : first + 5]
        assert await league.pages("GetLeaderboard", "players", **asked) == everybody[first:]
    stranger = await refusal(league.call("GetLeaderboard", title="lanterns", around_player_id="nobody"))
    assert stranger.reason == "PLAYER_NOT_RANKED"


async def test_provisional_ratings_are_marked_and_can_be_left_out(league):
    everybody = await league.pages("GetLeaderboard", "players", title="lanterns")
    established = await league.pages("GetLeaderboard", "players", title="lanterns", established_only=True)
    newcomer = next(p.player_id for p in everybody if p.rating.provisional)
    around = league.call("GetLeaderboard", title="lanterns", established_only=True, around_player_id=newcomer)
    assert [p.player_id for p in established] == [p.player_id for p in everybody if p.rating.match_count >= 10]
    values = [p.rating.value for p in established]
    assert [p.rank for p in established] == [1 + values.index(value) for value in values] != []
    assert (await refusal(around)).reason == "PLAYER_NOT_RANKED"


async def test_equal_ratings_share_a_rank_across_pages_and_a_bot_account_is_marked(scoring):
    await scoring.record(finished("a x"), finished("ab y"), finished("robot z"))
    players = await scoring.pages("GetLeaderboard", "players", title="lanterns", page_size=2)
    assert [(p.player_id, p.rank) for p in players] == [("a", 1), ("ab", 1), ("robot", 1), ("x", 4), ("y", 4), ("z", 4)]
    assert [p.player_id for p in players if p.bot_account] == ["robot"]


async def test_the_unrated_get_the_starting_rating(scoring):
    await scoring.record(finished("ann bob", rated=False))
    assert await scoring.ratings("ann stranger") == [api.SkillRating(mu=25, sigma=25 / 3, provisional=True)] * 2


async def test_a_history_runs_newest_first_over_all_titles_and_doesnt_shift_under_new_results(scoring):
    reports = [finished("ann bob"), voyage("ann cy", 5), finished(["ann", AI]), finished("cy ann"), voyage("ann di", 9)]
    await scoring.record(*reports, finished("anna bob"))
    ids = [report.match.id for report in reversed(reports)]
    for size in (1, 2, 5):
        assert [
            r.match_id for r in await scoring.pages("ListResults", "results", player_id="ann", page_size=size)
        ] == ids
    voyages = await scoring.call("ListResults", player_id="ann", title="voyage")
    first = await scoring.call("ListResults", player_id="ann", page_size=2)
    await scoring.record(finished("ann bob"))
    await scoring.correct(reports[3], scores=[1, 2])
    rest = await scoring.call("ListResults", player_id="ann", page_token=first.next_page_token)
    assert [r.match_id for r in voyages.results] == [ids[0], ids[3]]
    assert ([r.match_id for r in rest.results], first.total_size, rest.next_page_token) == (ids[2:], 5, "")
    assert await scoring.call("ListResults", player_id="stranger") == api.ListResultsResponse()


async def test_a_rating_curve_has_a_point_for_each_rated_match(scoring):
    won, lost = finished("ann bob"), finished("bob ann")
    await scoring.record(won, finished("ann bob", rated=False), lost)
    points = await scoring.pages("GetRatingCurve", "points", title="lanterns", player_id="ann", page_size=1)
    totals = await scoring.totals("ann")
    assert [(p.match_id, p.time, p.rating.match_count) for p in points] == [
        (lost.match.id, lost.result.end_time, 2),
        (won.match.id, won.result.end_time, 1),
    ]
    assert (totals.rating, totals.peak_rating) == (points[0].rating, points[1].rating.value)


async def test_statistics_count_each_real_match_once(scoring):
    await scoring.record(
        finished("ann bob cy", [50, 50, 10]),
        finished("ann bob cy", [40, 20, 10], left={0: (RESIGNED, 3)}),
        finished("bob ann ann", [30, -6, -9]),
        finished("ann bob", [99, 1], fork={"match_id": "old"}),
        finished("ann bob", [99, 1], end_reason=ABORTED),
        voyage("ann bob", 70, won=True),
        voyage("ann bob", 80, won=True, left={0: (RESIGNED, 3)}),
    )
    rivals, teams = (await scoring.call("GetPlayerStatistics", player_id="ann")).titles
    assert (rivals.match_count, rivals.win_count, rivals.leave_count, rivals.place_counts) == (3, 1, 1, [1, 1, 1])
    assert (rivals.mean_score, rivals.best_score, rivals.rating.match_count) == (28, 50, 2)
    assert teams == api.TitleStatistics(
        title="voyage", match_count=2, win_count=1, leave_count=1, mean_score=75, best_score=80
    )


async def test_the_hall_of_fame_goes_by_score_then_wins_then_who_came_first(scoring):
    scores = [(20, False), (60, False), (60, True), (72, True), (20, False), (-1, False)]
    reports = [voyage(f"a{n} b{n}", score, won=won) for n, (score, won) in enumerate(scores)]
    await scoring.record(*reports)
    entries = await scoring.pages("GetHallOfFame", "entries", title="voyage", seat_count=2, page_size=2)
    assert [(e.rank, e.team[0].player_id) for e in entries] == [
        *((1, "a3"), (2, "a2"), (3, "a1"), (4, "a0"), (4, "a4"), (6, "a5"))
    ]
    best = entries[0]
    assert (best.score, best.won, best.outcome, best.end_time) == (72, True, "arrived", reports[3].result.end_time)


async def test_the_hall_of_fame_keeps_difficulties_sizes_bots_and_chosen_seeds_apart_and_forks_out(scoring):
    await scoring.record(
        voyage("a b", 1),
        voyage("a b", 2, options={"difficulty": "easy", "hands": "open"}),
        voyage("a b c", 3),
        voyage("a b", 4, options={"difficulty": "very hard"}),
        voyage(["a", AI], 5),
        voyage("a b", 6, seed_chosen=True),
        voyage("a b", 7, fork={"match_id": "old"}),
        voyage("a b", 8, end_reason=ABORTED),
    )
    found = []
    for hall in (await scoring.call("ListHalls", title="voyage")).halls:
        asked = {"seat_count": hall.seat_count, "options": hall.options, "category": hall.category}
        page = await scoring.call("GetHallOfFame", title="voyage", **asked)
        assert page.hall == hall
        found.append((hall.category, hall.options, hall.seat_count, [entry.score for entry in page.entries]))
    assert found == [
        (api.HALL_CATEGORY_STANDARD, {"difficulty": "easy"}, 2, [2, 1]),
        (api.HALL_CATEGORY_STANDARD, {"difficulty": "easy"}, 3, [3]),
        (api.HALL_CATEGORY_STANDARD, {"difficulty": "very hard"}, 2, [4]),
        (api.HALL_CATEGORY_WITH_BOTS, {"difficulty": "easy"}, 2, [5]),
        (api.HALL_CATEGORY_CHOSEN_SEED, {"difficulty": "easy"}, 2, [6]),
    ]


async def test_strict_rules_rank_apart_and_standard_ones_share_the_lists_of_older_matches(scoring):
    options = [{"sauron": "12"}, {"sauron": "12", "rules": "standard"}, {"sauron": "12", "rules": "strict"}]
    reports = [voyage("a b", score, options=chosen) for score, chosen in enumerate(options)]
    for report in reports:
        report.match.title = "lotr"
    await scoring.record(*reports)

    halls = (await scoring.call("ListHalls", title="lotr")).halls
    assert [(hall.options, hall.total_size) for hall in halls] == [(options[0], 2), (options[2], 1)]
    for rules, scores in (("standard", ["1", "0"]), ("strict", ["2"])):
        listed = await scoring.command("hall-of-fame", "lotr", "--csv", "--option", f"rules={rules}")
        assert [row["score"] for row in csv.DictReader(listed.splitlines())] == scores


async def test_a_page_is_cut_to_the_limit_and_its_token_fits_no_other_list(league):
    league.use(await league.stack.replica("scoring", max_page_size=3))
    page = await league.call("GetLeaderboard", title="lanterns", page_size=1000)
    other = league.call("GetLeaderboard", title="lanterns", established_only=True, page_token=page.next_page_token)
    assert (len(page.players), page.total_size) == (3, 20)
    assert (await refusal(other)).metadata == {"field": "page_token"}
