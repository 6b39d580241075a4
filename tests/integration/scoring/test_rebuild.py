import asyncio
import random

import pytest

from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.streams import FIELD
from tablestream.scoring.domain import ratings
from tablestream.scoring.storage import keys, ledger
from tablestream.scoring.storage.rebuild import rebuild
from tests.support.stack import eventually, refusal
from tests.unit.scoring.matches import ABORTED, AI, RESIGNED, finished, voyage


def mixed(count, seed):
    chance, reports = random.Random(seed), []
    extras = [{}, {}, {}, {"left": {0: (RESIGNED, 3)}}, {"end_reason": ABORTED}, {"fork": {}}, {"tournament_id": "cup"}]
    for _ in range(count):
        players, extra = chance.sample([*"abcdefg", "robot", AI], chance.randint(2, 5)), chance.choice(extras)
        if chance.random() < 0.3:
            reports.append(voyage(players, chance.randrange(80), won=chance.random() < 0.5, **extra))
        else:
            reports.append(finished(players, [chance.randrange(9) for _ in players], **extra))
    return reports


@pytest.fixture
async def played(scoring, monkeypatch):
    monkeypatch.setattr(ledger, "BATCH", 16)
    reports = mixed(60, seed=5)
    await scoring.record(*reports, b"\xff")
    for report in reports[:12]:
        await scoring.correct(report, scores=[3] * len(report.match.seats))
    for report in reports[8:16]:
        await scoring.correct(report, aborted=report.result.end_reason != ABORTED)
    return scoring


@pytest.mark.parametrize("damage", ["none", "lost", "tampered"])
async def test_a_rebuild_recreates_every_key_identically(played, damage):
    before, index, redis = await played.everything(), keys.index(played.store), played.store.redis
    if damage == "lost":
        await redis.delete(*index)
    if damage == "tampered":
        await redis.hset(index.records, mapping={"p a": b"", "p intruder": b"x"})
        await redis.zpopmin(index.lists, 5)
        await redis.zadd(index.lists, {"l lanterns 00000000 intruder 99,1,99,0": 0})
    assert (await played.everything() == before) is (damage == "none")
    assert await rebuild(played.store) == 80
    assert await played.everything() == before


async def test_a_rebuild_doesnt_depend_on_the_rating_library(played, monkeypatch):
    before = await played.everything()
    monkeypatch.setattr(ratings, "_MODEL", None)
    await rebuild(played.store)
    assert await played.everything() == before


async def test_rebuilds_beside_replicas_that_record_and_answer_disturb_nothing(played):
    await played.stack.replica("scoring")
    known, reports = (await played.entries())[40], mixed(60, seed=6)

    async def post():
        for start in range(0, len(reports), 3):
            await played.post(*reports[start : start + 3])
            assert (await played.call("GetResult", match_id=known.match.id)).result.position == known.position
            await played.drained()

    async def rebuild_meanwhile():
        reached = set()
        while not posting.done():
            reached.add(await rebuild(played.store))
        return reached

    posting = asyncio.create_task(post())
    _, first, second = await asyncio.gather(posting, rebuild_meanwhile(), rebuild_meanwhile())
    live = await played.everything()
    assert min(first | second) >= 80
    assert await rebuild(played.store) == 140
    assert await played.everything() == live


async def test_a_lost_index_comes_back_by_itself_before_a_repeat_can_count_twice(scoring):
    report = finished("ann bob")
    await scoring.record(report)
    before = await scoring.everything()
    await scoring.store.redis.delete(*keys.index(scoring.store))
    await scoring.record(report)
    assert await scoring.everything() == before
    await scoring.store.redis.delete(*keys.index(scoring.store))
    await scoring.stack.replica("scoring")

    async def back():
        return await scoring.everything() == before

    await eventually(back)


async def test_an_empty_ledger_rebuilds_to_nothing(desk):
    assert (await rebuild(desk.store), await desk.everything()) == (0, {})


@pytest.mark.parametrize(("version", "reason"), [(2, "FORMAT_TOO_NEW"), (None, "LEDGER_DAMAGED")])
async def test_a_ledger_entry_that_cant_be_read_is_refused_clearly_and_the_index_stays(played, version, reason):
    entry = (await played.entries())[0]
    entry.format_version, entry.position = version or 1, 81
    stream = played.call("WatchResults", Role.PLAYER)
    await stream.read()
    await played.store.redis.xadd(played.ledger.key, {FIELD: entry.SerializeToString() if version else b"\xff"}, "81-0")
    before = await played.everything()
    with pytest.raises(Refusal, match="entry 81") as raised:
        await rebuild(played.store)
    after = await played.everything()
    assert raised.value.reason == (await refusal(stream.read())).reason == reason
    assert {key: after.pop(key) for key in before} == before
    assert [lifetime > 0 for _, lifetime in after.values()] == [True, True]


async def test_an_index_of_a_newer_format_is_refused_clearly(scoring):
    report = finished("ann bob")
    await scoring.record(report)
    await scoring.store.redis.hset(keys.index(scoring.store).records, "format", 2)
    assert (await refusal(scoring.result(report))).reason == "FORMAT_TOO_NEW"
