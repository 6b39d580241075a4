"""Whose call runs next, who is shed, and what a process knows of its own lag. The clock is the test's."""

import asyncio
import itertools
import threading
from types import SimpleNamespace

import pytest

from tablestream.infra.config.settings import LoadSettings
from tablestream.infra.errors import RETRY_AFTER, Refusal
from tablestream.infra.load import budget, lag, long_work, scheduler
from tablestream.infra.load.lag import Backlog, Lag
from tablestream.infra.load.priority import Priority
from tablestream.infra.load.scheduler import (
    IN_FLIGHT,
    IN_FLIGHT_A_CALLER,
    WAITING_A_CALLER,
    CallScheduler,
    Standing,
    arrival,
    lower_priority,
)
from tablestream.infra.telemetry.metrics import Metrics
from tests.support.stack import eventually


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    for module in (budget, lag, long_work, scheduler):
        monkeypatch.setattr(module, "perf_counter", lambda: clock.now)
    return clock


class Calls:
    def __init__(self):
        self.metrics = Metrics()
        self.scheduler = CallScheduler(LoadSettings(), self.metrics)
        self.started = []
        self.release = asyncio.Event()
        self.tasks = []

    def start(self, who, priority, work=None, standing=Standing.PERSON, **options):
        async def run():
            self.started.append(who)
            await (work or self.release.wait)()

        share = self.scheduler.share_of(who, standing)
        self.tasks.append(asyncio.create_task(self.scheduler.run(share, priority, run, **options)))
        return self.tasks[-1]

    async def fill(self, priority):
        for number in range(IN_FLIGHT[priority]):
            self.start(f"filler{number}", priority)
        await eventually(lambda: len(self.started) == IN_FLIGHT[priority])
        self.started.clear()

    def shed(self, priority, cause):
        return self.metrics.registry.get_sample_value("tablestream_shed_total", {"priority": priority, "cause": cause})


@pytest.fixture
async def calls():
    calls = Calls()
    yield calls
    for task in calls.tasks:
        task.cancel()
    await asyncio.gather(*calls.tasks, return_exceptions=True)


async def rounds(count=200):
    for _ in range(count):
        await asyncio.sleep(0)


async def nothing():
    pass


async def refused(task):
    with pytest.raises(Refusal) as raised:
        await asyncio.wait_for(task, 30)
    return raised.value


@pytest.mark.parametrize("priority", Priority)
async def test_a_caller_has_only_so_many_calls_in_flight_and_holds_nobody_up(calls, priority):
    for _ in range(100):
        calls.start("flooder", priority)
    calls.start("bystander", priority)
    await rounds()

    assert calls.started.count("flooder") == IN_FLIGHT_A_CALLER[priority]
    assert "bystander" in calls.started


@pytest.mark.parametrize("priority", Priority)
async def test_a_caller_may_have_only_so_many_calls_waiting(calls, priority):
    for _ in range(IN_FLIGHT_A_CALLER[priority]):
        calls.start("flooder", priority)
    await rounds()
    flood = [calls.start("flooder", priority) for _ in range(WAITING_A_CALLER[priority] + 1)]

    assert (await refused(flood.pop())).reason == "RATE_LIMITED"
    assert not any(task.done() for task in flood)


async def test_callers_take_turns(calls):
    await asyncio.gather(*(calls.start(who, Priority.ORDINARY, nothing) for who in "aaaaaaaabbbbcc"))

    assert "".join(calls.started) == "aabcabcababaaa"


async def test_commands_go_before_reads_which_still_get_a_turn(calls):
    reads = [calls.start(f"read{number}", Priority.BULK, nothing) for number in range(30)]
    await asyncio.gather(*(calls.start(f"move{number}", Priority.COMMAND, nothing) for number in range(300)), *reads)

    assert 2 <= sum(who.startswith("read") for who in calls.started[: calls.started.index("move299")]) <= 6


@pytest.mark.parametrize(("lag_seconds", "most"), [(0, 64), (0.2, 16)])
async def test_rounds_are_short_while_new_calls_wait_in_grpc(calls, clock, lag_seconds, most):
    calls.scheduler.lag.waiting_since["a probe"] = clock.now - lag_seconds
    for number in range(300):
        calls.start(f"move{number}", Priority.COMMAND)
    counts = [0]
    while counts[-1] < 300:
        await rounds(1)
        counts.append(len(calls.started))

    assert max(after - before for before, after in itertools.pairwise(counts)) == most


async def test_a_caller_who_has_used_their_time_waits_but_can_still_move(calls, clock):
    async def dear():
        clock.now += 0.8

    for _ in range(2):
        await calls.start("flooder", Priority.BULK, dear)
    calls.started.clear()
    waiting = calls.start("flooder", Priority.BULK, nothing)
    await calls.start("bystander", Priority.BULK, nothing)
    await calls.start("flooder", Priority.COMMAND, nothing)
    assert not waiting.done()

    clock.now += 6
    refusal = await refused(waiting)
    assert (refusal.reason, calls.shed("bulk", "share")) == ("RATE_LIMITED", 1)
    assert int(refusal.metadata[RETRY_AFTER]) > 0


@pytest.mark.parametrize("standing", [Standing.PERSON, Standing.APP])
async def test_one_callers_own_queue_neither_stops_the_clocks_nor_holds_a_timeout_up(calls, clock, standing):
    flood = [calls.start("flooder", Priority.COMMAND, standing=standing) for _ in range(250)]
    await rounds()
    clock.now += 1
    await asyncio.wait_for(calls.scheduler.after_commands(), 30)
    clock.now += 5

    assert (await refused(flood[-1])).reason == "RATE_LIMITED"
    assert calls.scheduler.lag.latest_stall()[1] < 0


async def test_overload_sheds_players_with_a_time_to_return_and_stops_the_clocks_until_then(calls, clock):
    await calls.fill(Priority.COMMAND)
    joined = clock.now
    players = [calls.start(f"player{number}", Priority.COMMAND) for number in range(3)]
    kept = [calls.start("worker", Priority.COMMAND, standing=Standing.OURS)]
    kept += [calls.start("stream", Priority.COMMAND, patient=True)]
    await rounds()
    clock.now += 6

    refusals = [await refused(task) for task in players]
    assert [(each.reason, int(each.metadata[RETRY_AFTER])) for each in refusals] == [
        ("CONTENDED", ms) for ms in (10, 20, 30)
    ]
    assert calls.shed("command", "overload") == 3
    start, end = calls.scheduler.lag.latest_stall()
    assert start == joined
    assert end > clock.now + 0.03
    calls.release.set()
    await asyncio.gather(*kept)


async def test_a_timeout_waits_for_the_moves_that_wait_for_the_process(calls, clock):
    await calls.fill(Priority.COMMAND)
    calls.start("player", Priority.COMMAND)
    await rounds()
    clock.now += 0.01
    timeout = asyncio.create_task(calls.scheduler.after_commands())
    await rounds()
    assert not timeout.done()

    calls.release.set()
    await timeout
    assert calls.started == ["player"]


async def test_a_call_is_not_credited_with_its_wait_behind_its_callers_own(calls, clock):
    async def arrived():
        return arrival()

    for _ in range(IN_FLIGHT_A_CALLER[Priority.COMMAND]):
        calls.start("player", Priority.COMMAND)
    last = asyncio.create_task(calls.scheduler.run(calls.scheduler.share_of("player"), Priority.COMMAND, arrived))
    await rounds()
    clock.now += 3
    calls.release.set()
    assert await last == clock.now


async def test_a_call_that_waited_inside_grpc_is_shed_sooner_once_that_queue_stands(calls, clock):
    backlog, share = Backlog(), calls.scheduler.share_of("player")
    backlog.since = clock.now
    clock.now += 1
    calls.scheduler.accepted(share, Priority.COMMAND, backlog)

    backlog.standing_since -= 5
    calls.scheduler.accepted(share, Priority.CONNECT, backlog)
    calls.scheduler.accepted(calls.scheduler.share_of("worker", Standing.OURS), Priority.COMMAND, backlog)
    with pytest.raises(Refusal, match="overloaded"):
        calls.scheduler.accepted(share, Priority.COMMAND, backlog)


async def test_a_call_that_proves_dear_gives_up_its_turn_and_waits_with_the_bulk(calls):
    await calls.fill(Priority.BULK)
    dear = [calls.start("reader", Priority.CONNECT, lower_priority) for _ in range(10)]
    await calls.start("reader", Priority.CONNECT, nothing)

    assert not any(task.done() for task in dear)
    calls.release.set()
    await asyncio.gather(*dear)


async def test_cancelled_calls_leave_nothing_behind(calls):
    flood = [calls.start("flooder", Priority.BULK) for _ in range(20)]
    await rounds()
    for task in flood:
        task.cancel()

    await calls.start("flooder", Priority.BULK, nothing)
    assert calls.metrics.registry.get_sample_value("tablestream_calls_waiting", {"priority": "bulk"}) == 0


def test_only_a_long_wait_is_a_stall_and_stalls_close_together_are_one(clock):
    behind, first = Lag(1), clock.now - 2
    behind.waited(clock.now - 0.9)
    assert behind.latest_stall()[1] < 0

    behind.waited(first)
    clock.now += 2
    behind.waited(clock.now - 1)
    assert behind.latest_stall() == (first, clock.now + 0.5)

    clock.now += 30
    behind.waiting_since["a queue"] = clock.now - 3
    assert behind.latest_stall()[0] == clock.now - 3


async def test_long_work_lets_others_run_after_each_slice(clock):
    order = []

    async def work(name):
        async for _ in long_work.sliced(range(3)):
            clock.now += 0.02
            order.append(name)

    await asyncio.gather(work("a"), work("b"))
    assert order == list("ababab")


async def test_a_caller_who_leaves_keeps_their_turn_until_their_thread_ends(calls):
    running, stop = threading.Event(), threading.Event()
    left = calls.start("flooder", Priority.BULK, lambda: long_work.in_thread(lambda: (running.set(), stop.wait(30))))
    following = calls.start("flooder", Priority.BULK, nothing)
    await eventually(running.is_set)
    left.cancel()
    await rounds()

    assert not following.done()
    stop.set()
    await following
