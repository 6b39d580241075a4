import asyncio
import random
from collections import defaultdict
from unittest.mock import AsyncMock

import pytest
from grpc import StatusCode as Code
from structlog.testing import capture_logs

from tablestream.api.store.v1.scoring_pb2 import TitleCareer
from tablestream.api.v1 import match_pb2
from tablestream.infra.auth.callers import Role
from tablestream.infra.eventlog import outboxes
from tablestream.infra.eventlog.streams import FIELD
from tablestream.rules import registry
from tablestream.scoring.domain import rating_changes
from tablestream.scoring.domain.reports import read_report
from tablestream.scoring.ingest.outboxes import GROUP, Outboxes
from tablestream.scoring.ingest.recorder import Recorder
from tablestream.scoring.settings import ScoringSettings
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.index import Index
from tests.integration.scoring.desk import Desk
from tests.support.stack import eventually, open_stack, refusal
from tests.unit.scoring.matches import ABORTED, AI, RESIGNED, finished, titles, voyage


def season(count, seed):
    chance = random.Random(seed)
    return [finished(chance.sample([f"p{number}" for number in range(8)], 4)) for _ in range(count)]


def assert_each_counted_once_in_the_ledgers_order(entries, reports):
    assert sorted(entry.match.id for entry in entries) == sorted(report.match.id for report in reports)
    careers = defaultdict(TitleCareer)
    for entry in entries:
        parts = [careers[seat.player_id] for seat in entry.match.seats]
        assert entry.skill_changes == rating_changes.decide(entry, parts) != []
        rating_changes.apply(entry, entry.skill_changes, parts)


async def test_a_finished_match_is_served_with_its_places_and_ratings(scoring):
    report = finished("ann bob cy", [30, 50, 30], tournament_id="cup", options={"rounds": "2"})
    missing = await refusal(scoring.result(report))
    await scoring.record(report)
    result = await scoring.result(report)
    assert (missing.code, missing.reason) == (Code.NOT_FOUND, "RESULT_NOT_FOUND")
    assert (result.position, result.revision, result.tournament_id, result.options) == (1, 1, "cup", {"rounds": "2"})
    assert (result.scores, result.places, result.winners) == ([30, 50, 30], [2, 1, 2], [1])
    assert result.end_time == report.result.end_time
    assert [seat.rating_before.value for seat in result.seats] == [0, 0, 0]
    assert [seat.rating_after for seat in result.seats] == await scoring.ratings("ann bob cy")
    assert result.seats[1].rating_after.mu > 25 > result.seats[0].rating_after.mu == result.seats[2].rating_after.mu


async def test_a_leaver_whose_bot_won_on_the_board_is_served_and_rated_last(scoring):
    report = finished("ann bob cy", left={0: (RESIGNED, 7)})
    await scoring.record(report)
    result = await scoring.result(report)
    ann, bob, cy = await scoring.ratings("ann bob cy")
    assert (result.board_places, result.places, result.winners) == ([1, 2, 3], [3, 1, 2], [1])
    assert [seat.leaver for seat in result.seats] == [True, False, False]
    assert bob.mu > cy.mu > ann.mu


async def test_an_aborted_match_is_recorded_and_counts_for_nothing(scoring):
    report = finished("ann bob", end_reason=ABORTED)
    await scoring.record(report)
    result = await scoring.result(report)
    assert (result.end_reason, result.winners, result.rated) == (ABORTED, [], False)
    assert (await scoring.totals("ann")).match_count == 0
    assert (await scoring.call("GetLeaderboard", title="lanterns")).total_size == 0


async def test_a_match_that_was_sealed_and_closed_to_spectators_shows_the_same_as_an_open_one(scoring):
    closed = {"sealed": True, "spectating": {"forbidden": True}, "table_id": "table", "seed_hash": b"hash"}
    reports = finished(["ann", AI], id="a", **closed), finished(["ann", AI], id="b")
    reports[0].match.seats[0].app_id = "app"
    await scoring.record(*reports)
    results = [await scoring.result(report) for report in reports]
    for result in results:
        for field in ("match_id", "position", "end_time"):
            result.ClearField(field)
    assert results[0] == results[1]


async def test_a_result_delivered_twice_counts_once(scoring):
    report = finished("ann bob")
    await scoring.record(report, report)
    before = await scoring.everything()
    await scoring.post(report, partition=1)
    await scoring.drained()
    assert await scoring.everything() == before
    assert (await scoring.ledger.end(), (await scoring.totals("ann")).match_count) == (1, 1)


@pytest.mark.parametrize("recorded", [False, True], ids=["before its append", "before its acknowledgement"])
async def test_what_a_dead_consumer_held_is_taken_over_and_counts_once(desk, recorded):
    held, later, outbox = finished("ann bob"), finished("bob ann"), desk.outboxes[0]
    await desk.post(held, partition=0)
    await desk.store.redis.xgroup_create(outbox, GROUP, "0")
    await desk.store.redis.xreadgroup(GROUP, "dead", {outbox: ">"})
    if recorded:
        await Recorder(Index(desk.store, keys.index(desk.store))).record([read_report(held.SerializeToString())])
    await desk.stack.start("scoring", outbox_takeover_seconds=0.05)
    await desk.record(later)
    assert_each_counted_once_in_the_ledgers_order(await desk.entries(), [held, later])
    assert await desk.store.redis.xinfo_consumers(outbox, GROUP) == []


async def test_an_outbox_is_never_trimmed_past_an_entry_that_another_consumer_holds(desk):
    held, later, outbox = finished("ann bob"), finished("bob ann"), desk.outboxes[0]
    await desk.post(held, later, partition=0)
    await desk.store.redis.xgroup_create(outbox, GROUP, "0")
    await desk.store.redis.xreadgroup(GROUP, "slow", {outbox: ">"}, count=1)
    await desk.stack.start("scoring", outbox_takeover_seconds=3600)

    async def one_is_left():
        return await desk.waiting() == 1

    await eventually(one_is_left)
    assert [fields[FIELD] for _, fields in await desk.store.redis.xrange(outbox)] == [held.SerializeToString()]
    assert [entry.match.id for entry in await desk.entries()] == [later.match.id]


async def test_three_replicas_racing_over_doubled_results_give_the_ratings_of_the_ledgers_order(desk):
    for _ in range(3):
        await desk.stack.replica("scoring")
    reports = season(150, seed=1)
    for start in range(0, len(reports), 10):
        await desk.post(*reports[start : start + 10])
        await desk.post(*reports[start : start + 10], partition=start % 4)
    await desk.drained()
    assert_each_counted_once_in_the_ledgers_order(await desk.entries(), reports)


async def test_a_replica_killed_in_the_middle_of_a_backlog_loses_and_repeats_nothing(desk):
    doomed = await desk.stack.process("scoring")
    reports = season(1200, seed=2)
    posting = asyncio.create_task(desk.post(*reports))
    await desk.store.redis.xread({desk.ledger.key: "0"}, count=1, block=15_000)
    doomed.kill()
    await posting
    assert await desk.ledger.end() > 0
    await desk.stack.start("scoring", outbox_takeover_seconds=0.05)
    await desk.drained()
    assert_each_counted_once_in_the_ledgers_order(await desk.entries(), reports)


async def test_scoring_goes_on_by_itself_after_redis_was_killed(private_redis, tmp_path):
    with titles():
        async with open_stack(private_redis.url, tmp_path) as stack:
            await stack.start("scoring")
            desk, reports = Desk(stack, await stack.store()), season(2, seed=3)
            await desk.record(reports[0])
            stream = desk.call("WatchResults", Role.PLAYER)
            await stream.read()
            await asyncio.to_thread(private_redis.kill)
            away = await refusal(desk.result(reports[0]))
            await asyncio.to_thread(private_redis.start)
            desk = Desk(stack, await stack.store())
            await desk.record(reports[1])
            assert (away.code, away.reason) == (Code.UNAVAILABLE, "STORE_UNAVAILABLE")
            assert [result.position for result in (await stream.read()).results] == [2]
            assert_each_counted_once_in_the_ledgers_order(await desk.entries(), reports)


async def test_unreadable_entries_are_set_aside_and_reported_and_block_nothing(scoring):
    newer, good = finished("ann bob"), finished("ann bob")
    newer.format_version = 2
    with capture_logs() as logs:
        await scoring.store.redis.xadd(scoring.outboxes[0], {"other": "field"})
        await scoring.record(b"\xff\xff", newer, finished("ann bob", title="chess"), good)
    entries = await scoring.pages("ListSetAsideEntries", "entries", Role.OPERATOR, page_size=3)
    problems = sorted(entry.problem for entry in entries)
    assert (await scoring.result(good)).position == await scoring.ledger.end() == 1
    causes = ("format version 2", "isn't a protobuf", "no title 'chess'", "`match.id`")
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))
    assert newer.SerializeToString() in [entry.data for entry in entries]
    assert sorted(log["entry"] for log in logs if log["log_level"] == "error") == [entry.id for entry in entries]


@pytest.mark.parametrize("by", ["an operator", "a new replica"])
async def test_an_entry_that_was_set_aside_is_recorded_once_its_title_is_installed(scoring, by):
    report, point = voyage("ann bob", 40), registry._entry_points().pop("voyage")
    registry.load_title.cache_clear()
    await scoring.record(report)
    (entry,) = await scoring.pages("ListSetAsideEntries", "entries", Role.OPERATOR)
    too_soon = await refusal(scoring.call("RetrySetAsideEntry", Role.OPERATOR, id=entry.id))
    registry._entry_points()["voyage"] = point
    if by == "an operator":
        assert (await scoring.call("RetrySetAsideEntry", Role.OPERATOR, id=entry.id)).match_id == report.match.id
    else:
        await scoring.stack.replica("scoring")

    async def none_is_left():
        return not await scoring.pages("ListSetAsideEntries", "entries", Role.OPERATOR)

    await eventually(none_is_left)
    assert (too_soon.code, too_soon.reason) == (Code.FAILED_PRECONDITION, "ENTRY_UNREADABLE")
    assert (await scoring.result(report)).end_reason == match_pb2.END_REASON_COMPLETED


async def test_an_operator_can_drop_an_entry_that_will_never_be_readable(scoring):
    await scoring.record(b"\xff" * 100_000)
    (entry,) = await scoring.pages("ListSetAsideEntries", "entries", Role.OPERATOR)
    await scoring.call("DeleteSetAsideEntry", Role.OPERATOR, id=entry.id)
    again = await refusal(scoring.call("DeleteSetAsideEntry", Role.OPERATOR, id=entry.id))
    assert (len(entry.data), again.reason) == (4096, "SET_ASIDE_ENTRY_NOT_FOUND")
    assert await scoring.everything() == {}


async def test_an_idle_reader_blocks_and_does_not_look_at_the_outboxes_again(stack, monkeypatch):
    store, lengths = await stack.store(), AsyncMock(wraps=outboxes.lengths)
    if store.clustered:
        pytest.skip("a cluster is polled")
    monkeypatch.setattr(outboxes, "lengths", lengths)
    monkeypatch.setattr(store.redis, "xread", AsyncMock(side_effect=[[], [], [], EOFError]))
    with pytest.raises(EOFError):
        await Outboxes(store, ScoringSettings(), recorder=None, set_aside=None).follow()
    assert lengths.await_count == 1
