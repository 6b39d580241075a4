"""Simultaneous, repeated and interrupted commands, and cut streams."""

import asyncio
from random import Random

import grpc
import pytest

from tablestream.engine.storage.keys import Keys
from tablestream.rules import Asking
from tests.support.matches import EngineClient, kinds
from tests.support.stack import eventually, open_stack, refusal


async def test_five_disks_sent_at_once_through_two_replicas_all_land(stack):
    replicas = [await stack.start("elgrande"), await stack.replica("elgrande")]
    match = await EngineClient(stack, "elgrande").create(5)
    before = await match.to_secret_choice()
    sides = [match.on(replicas[seat % 2]) for seat in range(5)]
    disks = [(await side.get(seat)).decisions[0] for seat, side in enumerate(sides)]
    assert all(disk.options[0].label_id == "set_disk" for disk in disks)

    versions = await asyncio.gather(*(side.act(seat, disks[seat], seat) for seat, side in enumerate(sides)))

    assert sorted(versions) == list(range(before.version + 1, before.version + 6))
    [shown] = [event.disks_shown for event in (await match.get()).events if event.HasField("disks_shown")]
    chosen = {seat: disks[seat].options[seat].action.set_disk.region for seat in range(5)}
    assert {disk.seat: disk.region for disk in shown.disks} == chosen


async def test_a_disk_survives_the_engine_being_killed_after_its_acknowledgement_and_stays_secret(stack):
    engine = await stack.process("engine", "--title", "elgrande")
    match = await EngineClient(stack, "elgrande", engine.channel).create(3)
    await match.to_secret_choice()
    disks = [(await match.get(seat)).decisions[0] for seat in range(3)]

    version = await match.act(0, disks[0], 2, request_id="disk")
    engine.kill()

    match = match.on(await stack.replica("elgrande"))
    own, other = await match.get(0), await match.get(1)
    assert own.version == version
    assert own.view.own.disk == disks[0].options[2].action.set_disk.region
    assert kinds(other.events) == ["disk_set"]
    assert [field.name for field, _ in other.events[0].disk_set.ListFields()] in ([], ["seat"])
    assert not other.view.own.HasField("disk")
    assert await match.act(0, disks[0], 2, request_id="disk") == version
    assert await match.act(1, disks[1]) == version + 1


async def test_preferences_and_an_auto_answer_survive_the_engine_being_killed(stack):
    engine = await stack.process("engine", "--title", "elgrande")
    match = await EngineClient(stack, "elgrande", engine.channel).create(2, clock={"allowance": "86400s"})
    await match.control(0, "preferences", {"asking": "ASKING_NEVER", "auto_answers": {"full_intake": True}})
    await match.control(1, "preferences", {"auto_answers": {"full_intake": True, "only_option": False}})
    await match.step()
    seat, bid = await match.asked()

    version = await match.act(seat, bid, request_id="bid")
    engine.kill()

    match = match.on(await stack.replica("elgrande"))
    found = await match.get()
    assert (found.version, found.auto_answered_seat, kinds(found.events)) == (version + 1, seat, ["caballeros_taken"])
    assert [(each.asking_setting, each.auto_answers) for each in found.seats] == [
        (Asking.NEVER, ["only_option", "full_intake"]),
        (Asking.BEFORE_HARM, ["full_intake"]),
    ]
    assert await match.act(seat, bid, request_id="bid") == version
    later = await match.play_until(lambda update: update.awaited[0].seat != seat)
    assert (later.HasField("auto_answered_seat"), later.auto_answered_seat) == (True, 1 - seat)


async def test_a_command_sent_twice_applies_once_and_gets_the_same_answer_from_any_replica(stack, lanterns):
    match = await lanterns.create()
    other = match.on(await stack.replica("lanterns"))
    await other.get()
    seat, decision = await match.asked()

    at_once = await asyncio.gather(*(side.act(seat, decision, request_id="r") for side in (match, other) * 3))
    await match.step()

    assert at_once == [2] * 6
    assert await other.act(seat, decision, request_id="r") == 2
    assert (await refusal(other.act(seat, decision, 1, request_id="r"))).reason == "REQUEST_ID_REUSED"
    assert (await refusal(other.act(seat, decision, request_id="another"))).reason == "STALE_DECISION"
    assert await match.act(1, (await match.get(1)).decisions[0], request_id="r") == 4


async def test_a_refused_command_is_judged_afresh_under_the_same_request_id(lanterns):
    match = await lanterns.create()
    seat, decision = await match.asked()
    await match.control(match.service, "pause")
    assert (await refusal(match.act(seat, decision, request_id="r"))).reason == "MATCH_PAUSED"

    await match.control(match.service, "resume")

    assert await match.act(seat, decision, request_id="r") == 4


async def test_an_append_that_reaches_redis_twice_is_stored_once_and_acknowledged(stack):
    store = (await stack.start("lanterns")).running.platform.store
    match = await EngineClient(stack, "lanterns").create()
    run = store.run

    async def twice(*call, **how):
        await run(*call, **how)
        return await run(*call, **how)

    store.run = twice

    assert [await match.step(), await match.step(), (await match.get()).version] == [2, 3, 3]


async def test_a_stream_cut_at_any_update_resumes_with_no_gap_or_repeat(stack, lanterns):
    match = await lanterns.create()
    sides = [match, match.on(await stack.replica("lanterns"))]
    playing = asyncio.create_task(match.finish(Random(5)))
    seen = []

    while not (seen and seen[-1].HasField("result")):
        stream = sides[len(seen) % 2].watch(1, after_version=len(seen))
        seen.append(await stream.next())
        stream.call.cancel()

    last = await playing
    assert [update.version for update in seen] == list(range(1, last.version + 1))
    assert [update.events for update in seen] == [update.events for update in await match.history(1)]
    for version in range(last.version + 1):
        rest = await match.watch(1, after_version=version).rest()
        assert [update.version for update in rest] == list(range(version + 1, last.version + 1))


async def test_a_watcher_hears_of_moves_that_another_replica_took(stack, lanterns):
    match = await lanterns.create()
    stream = match.on(await stack.replica("lanterns")).watch(0, after_version=0)
    await stream.next()

    last = await match.finish()

    assert [update.version for update in await stream.rest()] == list(range(2, last.version + 1))


async def test_an_answer_to_an_old_list_is_read_against_it_and_accepted_if_still_legal(stack, lanterns):
    match = await lanterns.create(2)
    await match.to_secret_choice()
    bid, swap = (await match.get(0)).decisions
    free = next(n for n, option in enumerate(swap.options) if option.action.swap.price == 0)
    await match.act(1, (await match.get(1)).decisions[1], 0)
    assert (await match.get(0)).decisions[0].id == bid.id
    assert (await match.get(0)).decisions[1].id != swap.id
    cold = match.on(await stack.replica("lanterns"))

    assert (await refusal(cold.act(0, swap, free))).reason == "STALE_DECISION"
    await cold.act(0, swap, len(swap.options) - 1)

    assert (await match.get()).events[0].card_swapped.card == swap.options[-1].action.swap.card
    assert (await refusal(cold.act(0, swap, 1))).reason == "STALE_DECISION"
    await cold.act(0, bid, 0)
    assert (await match.get(0)).events[0].bid_placed.card == bid.options[0].action.bid.card


async def test_an_engine_drops_a_history_that_the_log_no_longer_has(stack, lanterns):
    match = await lanterns.create()
    seat, goal = await match.asked()
    await match.act(seat, goal, 0)
    stream = match.watch(seat)
    stake = (await stream.next()).decisions[0]
    store = await stack.store()
    log = Keys(store, "lanterns").log(match.id)

    [(first, fields)] = await store.redis.xrange(log, count=1)
    await store.redis.delete(log)
    await store.redis.xadd(log, fields, first)
    await match.on(await stack.replica("lanterns")).act(seat, goal, 1)
    await match.act(seat, stake, 0)

    reset, after = await stream.next(), await stream.next()
    assert (reset.reset, reset.version, after.version) == (True, 2, 3)
    assert after.view.goal == goal.options[1].action.name_goal.goal


async def test_a_stalled_watcher_is_cut_off_and_holds_nobody_up(stack):
    await stack.start("elgrande", stream_buffer_bytes=2048)
    match = await EngineClient(stack, "elgrande").create(5)
    small_window = (("grpc.http2.lookahead_bytes", 1024), ("grpc.http2.bdp_probe", 0))
    async with grpc.aio.insecure_channel(stack.address, small_window) as channel:
        engine = EngineClient(stack, "elgrande", channel)
        stalled = engine.call("Watch", 0, match_id=match.id, after_version=0)
        seen = list((await stalled.read()).updates)

        last = await match.finish(Random(1))

        async def drain():
            while True:
                seen.extend((await stalled.read()).updates)

        error = await refusal(drain())
    assert (error.code, error.reason) == (grpc.StatusCode.UNAVAILABLE, "TOO_SLOW")
    seen += await match.watch(0, after_version=seen[-1].version).rest()
    assert [update.version for update in seen] == list(range(1, last.version + 1))


@pytest.mark.parametrize("fault", ["kill", "pause"])
async def test_acknowledged_moves_outlive_redis_and_play_resumes_by_itself(private_redis, tmp_path, fault):
    async with open_stack(private_redis.url, tmp_path) as stack:
        await stack.start("lanterns", redis_timeout_seconds=2)
        match = await EngineClient(stack, "lanterns").create()
        await match.step()
        seat, decision = await match.asked()
        stream = match.watch(seat, after_version=2)

        await asyncio.to_thread(getattr(private_redis, fault))
        error = await refusal(match.act(seat, decision, request_id="r"))
        await asyncio.to_thread(private_redis.start if fault == "kill" else private_redis.unpause)

        async def engine_reads_again():
            """A call that joins a read from before the restart would share its failure."""
            return not isinstance((await asyncio.gather(match.get(seat), return_exceptions=True))[0], Exception)

        await eventually(engine_reads_again)
        assert error.code == grpc.StatusCode.UNAVAILABLE
        assert await match.act(seat, decision, request_id="r") == 3
        assert [update.version for update in await match.history()] == [1, 2, 3]
        stream.call.cancel()


async def test_the_watchers_of_a_match_that_the_log_has_lost_are_told(stack, lanterns):
    match = await lanterns.create(spectating={"delay": "3600s"})
    streams = [match.watch(0), match.watch()]
    for stream in streams:
        await stream.next()
    store = await stack.store()

    await store.redis.delete(Keys(store, "lanterns").log(match.id))
    assert (await refusal(match.get(1))).reason == "MATCH_NOT_FOUND"

    assert [(await refusal(stream.next())).reason for stream in streams] == ["MATCH_NOT_FOUND"] * 2
