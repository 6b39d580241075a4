"""AI seats and timeouts, through real Celery workers."""

import asyncio
import os
import signal
import time
from contextlib import suppress
from itertools import pairwise

import grpc
import pytest
import redis.asyncio

from tablestream.api.v1 import match_pb2
from tablestream.engine.storage.heartbeat import RECONNECT_SECONDS
from tablestream.engine.storage.keys import Keys
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Role
from tablestream.infra.config.settings import Settings
from tests.support.matches import EngineClient, kinds
from tests.support.stack import eventually, refusal, refusal_in


@pytest.fixture
async def lanterns(stack):
    stack.settings |= {"lease_seconds": 1, "poll_seconds": 0.05, "outage_seconds": 600}
    await stack.start("lanterns")
    return EngineClient(stack, "lanterns")


def timeouts(updates):
    return [event.timed_out for update in updates for event in update.match_events if event.HasField("timed_out")]


async def test_with_nobody_connected_defaults_are_made_then_bots_take_over_and_the_match_ends(stack, lanterns):
    stack.worker("--concurrency", "1")
    match = await lanterns.create(2, clock={"allowance": "0.1s", "max_strikes": 2})
    store = await stack.store()

    await eventually(lambda: store.redis.xlen(Keys(store, "lanterns").outboxes[store.partition_of(match.id)]), 90)

    history = await match.history()
    assert [ending.occupancy for ending in history[-1].result.endings] == [match_pb2.OCCUPANCY_TIMED_OUT] * 2
    assert sorted(timeout.seat for timeout in timeouts(history) if timeout.strike) == [0, 0, 1, 1]
    assert (await match.export()).entries[-1].actor.bot


async def test_a_match_ends_though_a_worker_is_killed_and_the_broker_emptied_in_mid_turn(stack, lanterns):
    doomed = stack.worker("--queue", "bots", "--concurrency", "1")
    match = await lanterns.create(5, bots=range(5), bot_pace="0.1s")
    stream = match.watch()
    await stream.until(lambda update: update.version >= 4)

    doomed.kill()
    async with redis.asyncio.from_url(stack.settings["broker_url"]) as broker:
        queue = f"{stack.settings['key_prefix']}:broker:{tasks.BOT_QUEUE}"
        await eventually(lambda: broker.llen(queue))
        await broker.delete(*await broker.keys(f"{stack.settings['key_prefix']}:broker:*"))
    stack.worker("--queue", "bots", "--concurrency", "1")

    assert (await stream.rest())[-1].result.end_reason == match_pb2.END_REASON_COMPLETED
    assert not timeouts(await match.history())


async def test_a_timeout_delivered_early_twice_or_late_has_one_effect_at_most(stack, lanterns):
    match = await lanterns.create(2, clock={"allowance": "600s"})
    celery = tasks.celery_app(Settings(**stack.settings))
    stack.worker("--queue", "timeouts", "--concurrency", "1")

    async def deliver(target):
        """Send the task thrice. One process works in order, so a later match's expiry shows that they are done."""
        marker = await lanterns.create(2, clock={"allowance": "0.1s"})
        for each in (target, target, target, marker):
            arguments = {"title_id": "lanterns", "match_id": each.id, "token": stack.token(Role.TIMEKEEPER, each.id)}
            await asyncio.to_thread(celery.send_task, tasks.EXPIRE, kwargs=arguments, queue=tasks.TIMEOUT_QUEUE)
        await marker.watch(after_version=1).next()
        await marker.control(marker.service, "end", {"abort": True})

    await deliver(match)
    assert (await match.get()).version == 1

    due = await lanterns.create(2, clock={"allowance": "600s", "window": "0.1s"})
    for seat in range(2):
        await due.control(seat, "preferences", {"asking": "ASKING_ALWAYS"})
    await due.play_until(lambda update: update.awaited[0].window or timeouts([update]))
    await due.watch(after_version=0).until(lambda update: timeouts([update]))
    await deliver(due)
    assert len(timeouts(await due.history())) == 1


async def test_a_move_races_its_timeout_and_exactly_one_wins(stack, lanterns):
    other = await stack.replica("lanterns")
    winners = set()
    for lead in (-0.2, -0.002, 0, 0, 0.002, 0.2):
        match = await lanterns.create(2, clock={"allowance": "600s", "window": "0.1s"})
        for seat in range(2):
            await match.control(seat, "preferences", {"asking": "ASKING_ALWAYS"})
        before = await match.play_until(lambda update: update.awaited[0].window)
        seat, decision = await match.asked()
        await match.on(other).get()
        await asyncio.sleep(0.11)

        async def after(seconds, call):
            await asyncio.sleep(max(0, seconds))
            try:
                return await call
            except grpc.aio.AioRpcError as error:
                return refusal_in(error).reason

        timeout = match.on(other).control(match.service, "expire")
        answers = await asyncio.gather(
            after(-lead, match.act(seat, decision, decision.default_index)), after(lead, timeout)
        )

        version = before.version + 1
        assert answers in ([version, "NOT_DUE"], ["STALE_DECISION", version])
        assert (await match.get()).version == version
        winners.add(answers[0] == version)
    assert winners == {True, False}


async def test_a_reclaimed_seats_bot_token_dies(stack, lanterns):
    match = await lanterns.create(2, clock={"allowance": "0.1s", "max_strikes": 1})
    await asyncio.sleep(0.11)
    version = await match.control(match.service, "expire")
    bot = stack.headers(Role.BOT, match.id, seat=0, generation=version)
    decision = (await match.get(bot)).decisions[0]
    assert (await refusal(match.act(0, decision))).reason == "SEAT_TAKEN_OVER"

    await match.control(0, "reclaim")

    for call in (match.get(bot), match.act(bot, decision)):
        assert (await refusal(call)).reason == "TOKEN_REVOKED"
    assert await match.act(0, decision) == version + 2


async def test_a_bot_that_never_answers_gets_the_default_move(stack):
    await stack.start("lanterns", bot_deadline_seconds=0.1, outage_seconds=600)
    stack.worker("--queue", "timeouts", "--concurrency", "1")
    match = await EngineClient(stack, "lanterns").create(2, bots=[0], options={"rounds": "1"})

    update = await match.watch(after_version=1).next()

    assert (kinds(update.events), [timeout.strike for timeout in timeouts([update])]) == (["goal_named"], [False])


async def test_an_outage_costs_a_player_no_time(stack):
    stack.settings |= {"outage_seconds": 2}
    engine = await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create(2, clock={"allowance": "2s"})
    before = (await match.get()).awaited[0].deadline.ToMilliseconds()

    await engine.stop()
    await asyncio.sleep(2.5)
    match = match.on(await stack.replica("lanterns"))
    with suppress(grpc.aio.AioRpcError):
        await match.control(match.service, "expire")

    update = await match.get(version=2)
    [extended] = [event.clock_extended for event in update.match_events if event.HasField("clock_extended")]
    assert extended.outage
    assert extended.duration.ToMilliseconds() >= 2500
    assert not update.events
    assert update.awaited[0].deadline.ToMilliseconds() == before + extended.duration.ToMilliseconds()


async def test_a_clock_stands_while_players_cannot_get_in_and_then_runs_on(stack, ingress):
    await stack.start("lanterns", outage_seconds=2, lease_seconds=0.5)
    lanterns = EngineClient(stack, "lanterns")
    stack.worker("--queue", "timeouts", "--concurrency", "1")
    await (await lanterns.create(2, clock={"allowance": "0.1s"})).watch(after_version=1).next()  # The worker is up.

    ingress.open = False
    match = await lanterns.create(2, clock={"allowance": "1s"})
    await asyncio.sleep(3)
    assert (await match.get()).version == 1
    ingress.open, reopened = True, time.time()

    fired = await match.watch(after_version=1).until(lambda update: timeouts([update]))
    first = await match.get(version=2)
    extended = [event.clock_extended for event in first.match_events if event.HasField("clock_extended")]
    assert [each.outage for each in extended] == [True]
    assert fired.time.ToMilliseconds() / 1000 >= reopened + RECONNECT_SECONDS + 0.9


async def test_a_player_who_can_get_in_cannot_run_down_the_clock_of_one_who_cannot(stack, ingress):
    ingress.open = False
    platform = (await stack.start("lanterns", outage_seconds=600)).running.platform
    await eventually(lambda: platform.ingress.closed)
    match = await EngineClient(stack, "lanterns").create(2, clock={"allowance": "60s"})

    for _ in range(15):
        await asyncio.sleep(0.2)
        await match.control(1, "preferences", {"asking": "ASKING_NEVER"})

    update = await match.get()
    assert 59_000 <= update.awaited[0].deadline.ToMilliseconds() - update.time.ToMilliseconds() <= 60_100


async def test_a_timeout_fires_while_every_bot_worker_is_stuck(stack, lanterns):
    bots = stack.worker("--queue", "bots", "--concurrency", "1")
    stack.worker("--queue", "timeouts", "--concurrency", "1")
    await (await lanterns.create(2, bots=[0])).watch(after_version=1).next()
    os.killpg(os.getpgid(bots.pid), signal.SIGSTOP)
    waiting = [await lanterns.create(2, bots=[0]) for _ in range(5)]

    match = await lanterns.create(2, clock={"allowance": "0.1s"})

    assert timeouts([await match.watch(after_version=1).next()])
    assert [(await each.get()).version for each in waiting] == [1] * 5


async def test_a_paced_bot_waits_before_each_move(stack, lanterns):
    stack.worker("--queue", "bots", "--concurrency", "1")
    match = await lanterns.create(2, bots=[0], bot_pace="0.3s")

    await match.watch().until(lambda update: update.version == 4)

    times = [update.time.ToMilliseconds() for update in await match.history()]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 300


async def test_with_no_worker_the_queue_of_timeouts_keeps_only_its_newest_tasks(stack, lanterns, monkeypatch):
    monkeypatch.setattr("tablestream.engine.application.dispatcher.MAX_WAITING_TASKS", 3)
    monkeypatch.setattr("tablestream.engine.application.dispatcher._TRIM_EVERY", 1)
    queue = f"{stack.settings['key_prefix']}:broker:{tasks.TIMEOUT_QUEUE}"
    async with redis.asyncio.from_url(stack.settings["broker_url"]) as broker:
        await broker.lpush(queue, *[b"sent long ago"] * 10)

        match = await lanterns.create(2, clock={"allowance": "0.1s"})

        async def trimmed():
            return await broker.llen(queue) == 3

        await eventually(trimmed)
        assert match.id.encode() in await broker.lindex(queue, 0)
