import asyncio

import pytest
from grpc import StatusCode as Code

from tablestream.api.v1 import match_pb2
from tablestream.infra.auth.callers import Role
from tablestream.scoring.domain import corrections
from tests.integration.scoring.desk import Desk
from tests.support.stack import refusal
from tests.unit.scoring.matches import ABORTED, RESIGNED, finished, voyage


async def test_a_correction_changes_the_result_and_the_statistics_but_no_rating(scoring):
    report = finished("ann bob cy", [90, 20, 10], tournament_id="cup")
    await scoring.record(report, finished("bob ann cy", [30, 20, 10]))
    first, before = await scoring.result(report), await scoring.ratings("ann bob cy")
    corrected = await scoring.correct(report, Role.SERVICE, scores=[9, 20, 20], author_id="organiser")
    ann = await scoring.totals("ann")
    assert (corrected.revision, corrected.position, corrected.places, corrected.winners) == (2, 3, [3, 1, 1], [1, 2])
    assert (corrected.correction.reason, corrected.correction.author_id) == ("Miscounted", "organiser")
    assert (await scoring.result(report), await scoring.result(report, revision=1)) == (corrected, first)
    assert (await scoring.ratings("ann bob cy"), corrected.seats) == (before, first.seats)
    assert (ann.match_count, ann.win_count, ann.place_counts, ann.best_score) == (2, 0, [0, 1, 1], 20)
    assert (await scoring.call("ListResults", tournament_id="cup")).results == [corrected]
    assert [r.position for r in (await scoring.call("ListResults", player_id="ann")).results] == [2, 3]


async def test_new_scores_keep_a_leaver_last_and_given_places_stand_as_they_are(scoring):
    report = finished("ann bob cy", left={0: (RESIGNED, 4)})
    await scoring.record(report)
    rescored = await scoring.correct(report, scores=[50, 10, 20])
    forgiven = await scoring.correct(report, places=[1, 3, 2])
    assert (rescored.board_places, rescored.places, rescored.winners) == ([1, 3, 2], [3, 2, 1], [2])
    assert (forgiven.scores, forgiven.places, forgiven.winners) == ([50, 10, 20], [1, 3, 2], [0])


@pytest.mark.parametrize("report", [finished("ann bob"), voyage("ann bob", 70, won=True)], ids=["rivals", "a team"])
async def test_an_annulled_result_counts_for_nothing_until_it_is_restored(scoring, report):
    await scoring.record(report)
    first, totals = await scoring.result(report), await scoring.totals("ann")
    annulled, emptied = await scoring.correct(report, aborted=True), await scoring.totals("ann")
    halls = (await scoring.call("ListHalls", title="voyage")).halls
    restored = await scoring.correct(report, aborted=False)
    assert (annulled.end_reason, annulled.winners, halls) == (ABORTED, [], [])
    assert (emptied.match_count, emptied.win_count, emptied.rating) == (0, 0, totals.rating)
    assert (restored.end_reason, restored.winners) == (match_pb2.END_REASON_COMPLETED, first.winners)
    assert await scoring.totals("ann") == totals


async def test_a_correction_moves_a_team_in_the_hall_of_fame(scoring):
    low, high = voyage("ann bob", 30), voyage("cy di", 50)
    await scoring.record(low, high)
    await scoring.correct(low, scores=[70, 70], won=True, outcome="arrived")
    entries = (await scoring.call("GetHallOfFame", title="voyage", seat_count=2)).entries
    assert [(e.match_id, e.score, e.won, e.outcome) for e in entries] == [
        (low.match.id, 70, True, "arrived"),
        (high.match.id, 50, False, "sunk"),
    ]


async def test_a_correction_sent_to_two_replicas_at_once_applies_once(scoring):
    report, other = finished("ann bob"), Desk(scoring.stack, scoring.store)
    other.use(await scoring.stack.replica("scoring"))
    await scoring.record(report)
    answers = await asyncio.gather(*(d.correct(report, scores=[1, 2], request_id="r") for d in (scoring, other) * 2))
    await asyncio.gather(*(d.correct(report, scores=[n, 9]) for n, d in enumerate((scoring, other) * 3)))
    late = await scoring.correct(report, scores=[1, 2], request_id="r")
    reused = await refusal(scoring.correct(report, scores=[2, 1], request_id="r"))
    assert answers == [late] * 4
    assert (late.revision, reused.reason) == (2, "REQUEST_ID_REUSED")
    assert [entry.revision for entry in await scoring.entries()] == list(range(1, 9))
    assert (await scoring.totals("ann")).match_count == 1


async def test_a_late_second_delivery_doesnt_undo_a_correction(scoring):
    report = finished("ann bob")
    await scoring.record(report)
    corrected = await scoring.correct(report, scores=[1, 2])
    await scoring.record(report)
    assert await scoring.result(report) == corrected


async def test_a_bad_correction_is_refused_and_changes_nothing(scoring, monkeypatch):
    rivals, team = finished("ann bob cy"), voyage("ann bob", 30)
    await scoring.record(rivals, team)
    before = await scoring.everything()
    for report, fields, field in [
        (rivals, {}, "scores"),
        (rivals, {"scores": [1, 2]}, "scores"),
        (rivals, {"places": [1, 2]}, "places"),
        (rivals, {"places": [1, 1, 2]}, "places"),
        (rivals, {"places": [0, 1, 2]}, "places"),
        (rivals, {"won": True}, "won"),
        (rivals, {"aborted": True, "reason": ""}, "reason"),
        (rivals, {"aborted": True, "reason": "x" * 501}, "reason"),
        (rivals, {"aborted": True, "reason": "a\x1b[2J"}, "reason"),
        (rivals, {"aborted": True, "request_id": "x" * 129}, "request_id"),
        (rivals, {"aborted": True, "author_id": "another"}, "author_id"),
        (team, {"outcome": "a\nb"}, "outcome"),
        (team, {"scores": [1, 2]}, "scores"),
        (team, {"places": [1, 2]}, "places"),
    ]:
        refused = await refusal(scoring.correct(report, **fields))
        assert (refused.code, refused.metadata) == (Code.INVALID_ARGUMENT, {"field": field}), fields
    unknown = await refusal(scoring.correct(finished("x y"), aborted=True))
    stale = await refusal(scoring.correct(rivals, aborted=True, expected_revision=2))
    monkeypatch.setattr(corrections, "MAX_REVISIONS", 1)
    full = await refusal(scoring.correct(rivals, aborted=True))
    assert (unknown.reason, stale.reason, full.reason) == ("RESULT_NOT_FOUND", "STALE_REVISION", "TOO_MANY_REVISIONS")
    assert await scoring.everything() == before
