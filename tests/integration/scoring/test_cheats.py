"""What an operator can do about a cheat: find them, ban them, annul their results and have ratings worked out again."""

import asyncio
import random

import pytest

from tablestream.infra.auth.callers import Role
from tablestream.infra.auth.revocations import Revocations
from tablestream.infra.eventlog.streams import FIELD
from tablestream.scoring.ingest import recomputation
from tablestream.scoring.storage import bans
from tablestream.scoring.storage.rebuild import rebuild
from tests.integration.scoring.test_stored_formats import LEDGER
from tests.support.stack import eventually, refusal
from tests.unit.scoring.matches import ABORTED, RELIEVED, RESIGNED, finished, voyage


def season(count, players, seed):
    chance = random.Random(seed)
    tables = (chance.sample(players, chance.randint(2, 4)) for _ in range(count))
    return [finished(table, [chance.randrange(9) for _ in table]) for table in tables]


def under_other_names(report):
    """The same match between `a2`, `b2` and so on."""
    twin = type(report)()
    twin.CopyFrom(report)
    twin.match.id += "-twin"
    for seat in twin.match.seats:
        seat.player_id += "2"
    return twin


async def board(desk):
    return [(each.player_id, each.rank) for each in (await desk.call("GetLeaderboard", title="lanterns")).players]


async def hall(desk):
    return [entry.score for entry in (await desk.call("GetHallOfFame", title="voyage", seat_count=2)).entries]


async def annul(desk, player_id, **fields):
    return await desk.pages("AnnulResults", "results", Role.OPERATOR, player_id=player_id, reason="Cheat", **fields)


async def recompute(desk):
    return (await desk.call("RecomputeRatings", Role.OPERATOR, title="lanterns", reason="Cheat")).recomputations


async def assert_a_rebuild_gives_the_same(desk):
    before = await desk.everything()
    await rebuild(desk.store)
    assert await desk.everything() == before


async def test_a_ban_takes_a_player_off_the_leaderboard_and_the_hall_until_it_is_lifted(scoring, monkeypatch):
    monkeypatch.setattr(bans, "BATCH", 2)
    await scoring.stack.replica("scoring")
    teams = [voyage("ann bob", 60), voyage("bob cy", 50), voyage("ann cy", 40), voyage("ann dee", 30)]
    await scoring.record(finished("ann bob cy"), *teams)

    async def set_ban(player_id, banned, due):
        await Revocations(scoring.store).set_banned(player_id, banned)

        async def shown():
            return await hall(scoring) == due

        await eventually(shown)

    await set_ban("ann", True, [50])
    await scoring.record(finished("ann cy"), voyage("ann cy", 70))  # Her running matches still end.
    await scoring.correct(teams[0], scores=[61, 61])
    assert (await board(scoring), await hall(scoring)) == ([("bob", 1), ("cy", 2)], [50])
    assert (await scoring.call("GetPlayerStatistics", player_id="ann")).titles[0].rank == 0
    around = scoring.call("GetLeaderboard", title="lanterns", around_player_id="ann")
    assert (await refusal(around)).reason == "PLAYER_NOT_RANKED"

    await set_ban("bob", True, [])
    await set_ban("ann", False, [70, 40, 30])
    assert await board(scoring) == [("ann", 1), ("cy", 2)]
    await bans.BanSync(scoring.store, scoring.index).catch_up()
    await assert_a_rebuild_gives_the_same(scoring)


async def test_a_ban_from_before_scoring_started_holds_too(desk):
    await Revocations(desk.store).set_banned("ann", True)
    await desk.post(finished("ann bob"))
    await desk.stack.start("scoring")

    async def only_bob():
        return await board(desk) == [("bob", 1)]

    await eventually(only_bob)


async def test_annulling_a_cheat_leaves_the_ratings_of_a_world_without_them(scoring, monkeypatch):
    monkeypatch.setattr(recomputation, "BATCH", 3)
    reports = season(40, [*"abcde", "cheat"], seed=1)
    honest = [report for report in reports if all(seat.player_id != "cheat" for seat in report.match.seats)]
    await scoring.record(*reports, *map(under_other_names, honest))
    stream = scoring.call("WatchResults", Role.PLAYER, title="lanterns")
    await stream.read()

    annulled = await annul(scoring, "cheat", page_size=7)
    assert len(annulled) == len(reports) - len(honest)
    assert {(result.end_reason, seat.player_id) for result in annulled for seat in result.seats if seat.annulled} == {
        (ABORTED, "cheat")
    }
    assert await scoring.ratings("a b c d e") != await scoring.ratings("a2 b2 c2 d2 e2")
    made = await recompute(scoring)
    assert sum(each.player_count for each in made) == 6
    assert await scoring.ratings("a b c d e") == await scoring.ratings("a2 b2 c2 d2 e2")
    assert await scoring.totals("a") == await scoring.totals("a2")
    assert "cheat" not in dict(await board(scoring))

    curve = {"title": "lanterns", "player_id": "a"}
    assert all(point.match_id for point in (await scoring.call("GetRatingCurve", **curve)).points)
    latest = (await scoring.call("GetRatingCurve", **curve, include_recomputations=True)).points[0]
    assert (latest.match_id, [latest.rating]) == ("", await scoring.ratings("a"))
    heard = []
    while len(heard) < len(made):
        response = await stream.read()
        heard += response.recomputations
        assert all(result.match_id for result in response.results)
    assert (heard, heard[0].note.reason) == (list(made), "Cheat")

    assert (await annul(scoring, "cheat"), list(await recompute(scoring))) == ([], [])
    await assert_a_rebuild_gives_the_same(scoring)


async def test_an_annulment_can_be_taken_back(scoring):
    reports = season(12, [*"abc", "wronged"], seed=2)
    await scoring.record(*reports)
    before = await scoring.ratings("a b c wronged")
    annulled = {result.match_id for result in await annul(scoring, "wronged")}
    await recompute(scoring)
    for report in reports:
        if report.match.id in annulled:
            assert not any(seat.annulled for seat in (await scoring.correct(report, aborted=False)).seats)
    await recompute(scoring)
    assert await scoring.ratings("a b c wronged") == before


async def test_matches_that_end_while_ratings_are_recomputed_count_on_top(scoring, monkeypatch):
    monkeypatch.setattr(recomputation, "BATCH", 1)
    await scoring.stack.replica("scoring")
    early, late = season(10, [*"abcde"], seed=3), season(40, [*"abcde"], seed=4)
    await scoring.record(finished("cheat a b c d"), *early, *map(under_other_names, early))
    await annul(scoring, "cheat")

    async def go_on():
        for report in late:
            await scoring.record(report, under_other_names(report))

    await asyncio.gather(go_on(), recompute(scoring), recompute(scoring))
    assert await scoring.ratings("a b c d e") == await scoring.ratings("a2 b2 c2 d2 e2")
    await assert_a_rebuild_gives_the_same(scoring)


async def test_annulling_can_be_narrowed_to_a_title_and_a_time(scoring):
    old, new, team = finished("cheat a"), finished("cheat b"), voyage("cheat a", 9)
    await scoring.record(old, new, team)
    annulled = await annul(scoring, "cheat", title="lanterns", since_time=new.result.end_time)
    assert [result.match_id for result in annulled] == [new.match.id]


async def test_recomputing_leaves_the_first_releases_ratings_as_they_are(scoring):
    for position, line in enumerate(LEDGER.read_text("ascii").split(), 1):
        await scoring.store.redis.xadd(scoring.ledger.key, {FIELD: bytes.fromhex(line)}, f"{position}-0")
    await rebuild(scoring.store)
    before = await scoring.ratings("ann bob cy")
    await scoring.record(finished("cheat dee"))
    await annul(scoring, "cheat")
    assert [each.player_count for each in await recompute(scoring)] == [2]
    assert await scoring.ratings("ann bob cy") == before


@pytest.mark.parametrize(
    ("method", "fields", "reason"),
    [
        ("RecomputeRatings", {"title": "voyage", "reason": "Why"}, "NO_LEADERBOARD"),
        ("RecomputeRatings", {"title": "lanterns"}, "INVALID_FIELD"),
        ("AnnulResults", {"player_id": "a"}, "INVALID_FIELD"),
        ("AnnulResults", {"reason": "Why"}, "INVALID_FIELD"),
        ("ListRepeatedWins", {"title": "voyage"}, "NO_LEADERBOARD"),
    ],
)
async def test_a_bad_request_is_refused(scoring, method, fields, reason):
    assert (await refusal(scoring.call(method, Role.OPERATOR, **fields))).reason == reason


async def test_the_operator_is_shown_who_keeps_beating_whom_and_annuls_it_by_command(scoring):
    fed = [finished("cheat feeder") for _ in range(8)] + [finished("feeder cheat")]
    rivals = [finished(players) for players in ["ann bob", "bob ann"] * 6]
    await scoring.record(
        *fed, *rivals, *(finished("cy dee") for _ in range(5)), *(finished("cy eve") for _ in range(4))
    )
    pairs = await scoring.pages("ListRepeatedWins", "pairs", Role.OPERATOR, title="lanterns", page_size=1)
    assert [(p.winner.player_id, p.loser.player_id, p.wins, p.losses, p.lead) for p in pairs] == [
        ("cheat", "feeder", 8, 1, 7),
        ("cy", "dee", 5, 0, 5),
    ]
    assert (
        (await scoring.admin("repeated-wins", "lanterns", "--csv")).splitlines()[1].startswith(",cheat,,feeder,8,1,9,")
    )
    assert (await scoring.admin("annul", "cheat", "--reason", "Fed wins")).splitlines() == [
        "Annulled 9 results of '' (cheat).",
        "Worked out the ratings in lanterns again: 2 changed.",
    ]
    assert "cheat" not in await scoring.admin("repeated-wins", "lanterns")
    assert "none changed" in await scoring.admin("recompute-ratings", "lanterns", "--reason", "To be sure")


async def test_a_team_has_in_the_hall_only_what_its_players_reached(scoring):
    left = voyage("a b", 70, won=True, left={0: (RESIGNED, 2), 1: (RESIGNED, 3)}, own=[0, 0])
    relieved = voyage("c d", 80, won=True, left=dict.fromkeys((0, 1), (RELIEVED, 9)), own=[9, 9])
    relieved.result.counted_scores[:] = [12, 12]
    await scoring.record(left, relieved)
    teams = await scoring.call("GetHallOfFame", title="voyage", seat_count=2, category="HALL_CATEGORY_WITH_BOTS")
    assert [(entry.score, entry.won, entry.outcome) for entry in teams.entries] == [(12, False, "")]
    assert [((totals := await scoring.totals(who)).win_count, totals.best_score) for who in "ac"] == [(0, 0), (0, 12)]
    corrected = await scoring.correct(relieved, scores=[13, 13])
    assert (corrected.scores, corrected.winners) == ([13, 13], [])


async def test_rulings_add_up(scoring):
    report = finished("a b c", [9, 5, 5], left={0: (RESIGNED, 7)}, own=[9, 9, 9])
    await scoring.record(report)

    async def after(**ruling):
        result = await scoring.correct(report, **ruling)
        return result.places, result.winners, result.seats[0].leaver

    assert await after(places=[3, 2, 1]) == ([3, 2, 1], [2], True)
    assert await after(pardoned_seats=[0]) == ([3, 2, 1], [2], False)
    assert await after(scores=[8, 5, 5]) == ([3, 2, 1], [2], False)
    assert await after(aborted=True) == ([3, 2, 1], [], False)
    assert await after(aborted=False) == ([3, 2, 1], [2], False)
    assert await after(scores=[8, 6, 5]) == ([1, 2, 3], [0], False)
    assert (await refusal(scoring.correct(report, pardoned_seats=[3]))).reason == "INVALID_FIELD"
    assert ((totals := await scoring.totals("a")).leave_count, totals.best_score) == (0, 8)
