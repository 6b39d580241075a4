"""Carries out the schedule: each fault is done, held for its time, and healed."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import redis

from tests.chaos.plan import Fault
from tests.chaos.processes import hold, on_process
from tests.chaos.schedule import schedule

_AT_ONCE = 3
_ACKS_BETWEEN = 10
_QUIET_SECONDS = 30


@dataclass
class Struck:
    """A fault that was done. Times are `time.monotonic()`'s; `healed` stays 0 if it never was."""

    fault: Fault
    began: float
    healed: float = 0


async def strike_all(rig, play, say):
    """Spread the faults over the matches, with play between any two. Faults on different targets may overlap."""
    faults, turns, room = schedule(rig.plan), defaultdict(asyncio.Lock), asyncio.Semaphore(_AT_ONCE)
    owners = {name: part for part in rig.parts for name in part.faults}

    async def strike(struck, part, places):
        fault = struck.fault
        try:
            usual = {"redis": _on_redis, "broker": _on_broker}.get(fault.target, on_process)
            await (part.faults[str(fault)] if part else usual)(rig, play, fault)
            struck.healed = time.monotonic()
        finally:
            turns[fault.target].release()
            for _ in range(places):
                room.release()

    async with asyncio.TaskGroup() as tasks:
        acknowledged = 0
        for number, fault in enumerate(faults, 1):
            part = owners.get(str(fault))
            for _ in range(places := _AT_ONCE if part and part.alone else 1):
                await room.acquire()
            await turns[fault.target].acquire()
            while play.started < number * rig.plan.matches // len(faults):  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            with suppress(TimeoutError):  # The report tells if there was no play.
                async with asyncio.timeout(_QUIET_SECONDS):
                    while play.acknowledged < acknowledged + _ACKS_BETWEEN:  # noqa: ASYNC110
                        await asyncio.sleep(0.1)
            acknowledged = play.acknowledged
            say(f"fault {number}: {fault} for {fault.seconds} s; {play.started} matches, {acknowledged} acknowledged")
            play.records.faults.append(Struck(fault, time.monotonic()))
            tasks.create_task(strike(play.records.faults[-1], part, places))
            await asyncio.sleep(0.5)


async def _on_broker(rig, play, fault):
    await hold(fault.kind, fault.seconds, rig.broker, rig.broker_links)
    if fault.kind == "kill":  # Nothing may depend on a task that was queued.
        with redis.Redis.from_url(rig.broker.url) as broker:
            await asyncio.to_thread(broker.flushall)


async def _on_redis(rig, play, fault):
    if not rig.clustered:
        await hold(fault.kind, fault.seconds, rig.redis, [rig.redis_links[urlsplit(rig.redis.url).port]])
        return
    cluster = rig.redis
    await asyncio.to_thread(cluster.wait_until_whole)
    key = f"{{p{fault.which % rig.stack.settings['partitions']}}}"
    primary, replica = [await asyncio.to_thread(find, key) for find in (cluster.primary_of, cluster.replica_of)]
    if fault.kind == "hand-over":
        await asyncio.to_thread(_hand_over, cluster, key)
    elif fault.kind == "strand":
        await asyncio.to_thread(_strand, cluster, key, primary, replica, fault.seconds)
    else:
        node = replica if fault.kind == "kill-replica" else primary
        await hold(fault.kind, fault.seconds, node, [rig.redis_links[node.port]])
    await asyncio.to_thread(cluster.wait_until_whole)
    rig.failovers += await asyncio.to_thread(cluster.primary_of, key) is not primary


def _hand_over(cluster, key):
    with suppress(TimeoutError):  # Redis abandons one that takes over five seconds. It then isn't counted.
        cluster.fail_over(key)


def _strand(cluster, key, primary, replica, seconds):
    """Let a primary take writes that its replica never gets, and then have that replica succeed it."""
    replica.pause()
    primary.ask("CLIENT", "KILL", "TYPE", "replica")
    time.sleep(seconds)
    primary.kill()
    replica.unpause()
    cluster.primary_of(key)
    primary.start()
