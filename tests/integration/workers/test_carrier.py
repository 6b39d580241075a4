"""How a worker process plays the seats that it carries, against a real engine. The test gives it its tasks."""

import asyncio
import base64
import json
import threading
import time
from contextlib import aclosing

import msgspec
import pytest
import redis.asyncio

from tablestream.ai import levels
from tablestream.api.v1.engine_pb2 import Acknowledgement
from tablestream.client import ApiError, Memory
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Role
from tablestream.infra.config.settings import Settings
from tablestream.infra.errors import CommonReason
from tablestream.infra.seat_queue import SeatTask
from tablestream.workers import bots, carrier
from tablestream.workers.fair_queue import FairQueue
from tablestream.workers.seats import Seat, Table
from tablestream.workers.settings import WorkerSettings
from tests.support.matches import EngineClient
from tests.support.stack import eventually


class Worker:
    def __init__(self, stack, broker):
        self.handed_back = []
        self.carrier = carrier.Carrier(WorkerSettings(address=stack.address), self.handed_back.append)
        self._broker, self._settings = broker, Settings(**stack.settings)

    async def waiting(self):
        """Return the tasks that the engine has sent, and remove them."""
        queue = tasks.broker_prefix(self._settings) + tasks.BOT_QUEUE
        messages = await self._broker.rpop(queue, 100) or []
        found = [json.loads(base64.b64decode(json.loads(message)["body"]))[1] for message in messages]
        return [msgspec.convert(each, SeatTask) for each in found]

    async def next_task(self):
        [task] = await eventually(self.waiting)
        return task

    async def take(self):
        await self.carrier.carry(task := await self.next_task(), time.time())
        return task

    async def aclose(self):
        await self.carrier.close()


@pytest.fixture
async def engine(stack):
    stack.settings |= {"lease_seconds": 600, "bot_deadline_seconds": 600, "outage_seconds": 600}
    return await stack.start("lanterns")


@pytest.fixture
def lanterns(stack, engine):
    return EngineClient(stack, "lanterns")


@pytest.fixture
async def worker(stack, engine):
    async with redis.asyncio.from_url(stack.settings["broker_url"]) as broker, aclosing(Worker(stack, broker)) as one:
        yield one


def thinking(monkeypatch, choose):
    monkeypatch.setattr(levels.RandomBot, "choose", lambda _, *given: choose(*given))


def recalling(monkeypatch):
    recalled = []
    thinking(monkeypatch, lambda decisions, recall, _: recalled.append(recall()) or decisions[0].options[0])
    return recalled


async def until_asked(match, seat, after=0):
    """Return the first update after a version that awaits a seat alone, or has the result."""
    stream = match.watch(after_version=after)
    return await stream.until(lambda update: [each.seat for each in update.awaited] in ([seat], []))


async def test_one_task_plays_a_whole_match_and_a_chosen_seed_gives_it_again(lanterns, worker):
    results = []
    for _ in range(2):
        match = await lanterns.create(3, bots=range(3), options={"rounds": "2"})
        await worker.take()
        results.append((await match.watch().rest())[-1].view)

    assert results[0] == results[1]
    assert await worker.waiting() == []


async def test_each_seat_recalls_what_it_was_shown_and_no_more(lanterns, worker, monkeypatch):
    recalled = recalling(monkeypatch)
    match = await lanterns.create(2, bots=[0, 1], options={"rounds": "1"})
    await worker.take()
    await match.watch().rest()

    for seat in range(2):
        last = [knowledge for knowledge in recalled if knowledge.seat == seat][-1]
        dealt = [(event.seat, event.card is not None) for event in last.events if hasattr(event, "card")][:6]
        assert dealt == [(0, seat == 0)] * 3 + [(1, seat == 1)] * 3


@pytest.mark.parametrize("fault", [lambda *_: 1 / 0, lambda *_: "no action"])
async def test_a_bot_that_raises_or_errs_gets_the_default_move(lanterns, worker, monkeypatch, fault):
    thinking(monkeypatch, fault)
    match = await lanterns.create(2, bots=[0])
    await worker.take()
    assert (await match.watch(after_version=1).next()).events[0].goal_named.goal == 1


async def test_an_idle_seat_is_let_go_and_comes_back_with_all_that_it_missed(stack, lanterns, worker, monkeypatch):
    recalled = recalling(monkeypatch)
    match = await lanterns.create(2, bots=[0])
    await worker.take()
    await until_asked(match, 1)
    monkeypatch.setattr(carrier, "IDLE_SECONDS", 0)
    worker.carrier.sweep()
    recalled.clear()

    asked = await match.play_until(lambda update: update.awaited[0].seat == 0)
    await worker.take()

    await eventually(lambda: recalled)
    bot = stack.headers(Role.BOT, match.id, generation=1)
    memory = Memory(lanterns.title)
    memory.load(await lanterns.call("GetMatch", bot, match_id=match.id, version=asked.version, history_after_version=0))
    assert recalled[0] == memory.knowledge()


async def test_a_task_whose_table_is_let_go_before_it_has_opened_is_to_be_tried_again(lanterns, worker, monkeypatch):
    await lanterns.create(2, bots=[0])
    carrying = asyncio.create_task(worker.carrier.carry(await worker.next_task(), time.time()))
    await asyncio.sleep(0)
    monkeypatch.setattr(carrier, "IDLE_SECONDS", -1)
    worker.carrier.sweep()

    with pytest.raises(ApiError) as raised:
        await carrying
    assert raised.value.retry.passing


@pytest.mark.parametrize(("refusal", "repeated"), [(CommonReason.STORE_UNAVAILABLE, 1), (CommonReason.INTERNAL, 0)])
async def test_a_move_is_repeated_soon_only_if_its_refusal_will_pass(lanterns, worker, monkeypatch, refusal, repeated):
    answered = []
    monkeypatch.setattr(carrier, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(carrier, "_LONG_PAUSE_SECONDS", 600)
    monkeypatch.setattr(carrier.SeatStream, "act", lambda _, seat, __: answered.append(seat))
    match = await lanterns.create(2, bots=[0])
    await worker.take()
    await eventually(lambda: answered)

    worker.carrier.acknowledged(answered[0], Acknowledgement(error=refusal().error()))

    await match.get()
    await eventually(lambda: len(answered) == 1 + repeated)


async def test_a_seat_that_cant_read_its_history_plays_on_after_an_undo(lanterns, worker, monkeypatch):
    answered = []
    monkeypatch.setattr(carrier.SeatStream, "act", lambda _, seat, __: answered.append(seat))
    monkeypatch.setattr(Memory, "_note", lambda _, update: update.version > 1 or int("an event of a later release"))
    monkeypatch.setattr("tablestream.workers.thinker.choose", lambda *_: None)
    await lanterns.create(2, bots=[0])
    await worker.take()
    seat = (await eventually(lambda: answered))[0]
    undone = type(seat.question)(version=2, reset=True, match_events=[{"move_undone": {"to_version": 1}}])
    undone.MergeFrom(type(undone)(seats=seat.question.seats, awaited=seat.question.awaited))
    undone.decisions.extend(seat.question.decisions)

    worker.carrier.told(seat, undone)

    assert seat.carried


async def test_in_a_full_process_the_account_with_most_tables_makes_way(lanterns, worker, monkeypatch):
    monkeypatch.setattr(carrier, "MAX_RESTLESS_TABLES", 3)
    monkeypatch.setattr(carrier.SeatStream, "act", lambda _, seat, __: setattr(seat.table, "moved", True))
    matches = []
    for account in ("ann", "eve", "eve", "ben"):
        matches.append(await lanterns.create(2, bots=[0, 1], tournament_id=account))
        task = await worker.next_task()
        assert await worker.carrier.has_room(task) == (account != "ben")
        await worker.carrier.carry(task, time.time())

    assert (await worker.next_task()).match_id == matches[1].id


async def test_a_search_holds_up_no_quicker_seat_and_others_soon_stop_waiting_for_it(lanterns, worker, monkeypatch):
    done = threading.Event()

    class Endless(levels.RandomBot):
        def choose(self, decisions, *_):
            done.wait()
            return decisions[0].options[0]

    monkeypatch.setattr("tablestream.workers.thinker.BEHIND_SECONDS", 0.1)
    monkeypatch.setattr(
        bots, "make_bot", lambda _, title, effort, **__: (Endless if effort else levels.RandomBot)(title)
    )
    try:
        matches = []
        for level in ("search", "search", "random"):
            matches.append(await lanterns.create(2, bots=[0], level=level))
            await worker.take()
        for match in matches[1:]:
            await until_asked(match, 1)
        assert (await matches[0].get()).version == 1
    finally:
        done.set()
    await until_asked(matches[0], 1)


async def test_a_search_recalls_the_match_as_it_was_when_asked(lanterns, worker, monkeypatch):
    moved_on, searches, recalled = threading.Event(), [], []

    class Late(levels.RandomBot):
        def choose(self, decisions, recall, _):
            searches.append(decisions)
            moved_on.wait()
            recalled.append(recall())
            return decisions[0].options[0]

    monkeypatch.setattr("tablestream.workers.thinker.BEHIND_SECONDS", 600)
    monkeypatch.setattr(bots, "make_bot", lambda _, title, **__: Late(title))
    match = await lanterns.create(2, bots=[0], level="search")
    try:
        await worker.take()
        await eventually(lambda: searches)
        seat = worker.carrier._tables["lanterns", match.id].seats[0]
        worker.carrier.told(seat, type(seat.question)(version=2, seat=0))
    finally:
        moved_on.set()

    assert (await eventually(lambda: recalled))[0].awaited == (0,)


async def test_when_its_engine_goes_a_table_that_was_playing_is_handed_back(lanterns, engine, worker, monkeypatch):
    monkeypatch.setattr(carrier.SeatStream, "act", lambda *_: None)
    await lanterns.create(2, bots=[0, 1])
    task = await worker.take()

    await engine.stop()

    assert await eventually(lambda: worker.handed_back) == [task]
    with pytest.raises(ApiError):
        await worker.carrier.carry(task, time.time())


def test_a_process_thinks_for_people_first_and_for_accounts_in_turn():
    queue, usual = FairQueue(), {"title_id": "", "token": "", "asked_version": 1, "carry_on": True, "salt": ""}
    for name in ("ai1", "ai2", *(f"eve{number}" for number in range(7)), "ann0"):
        task = SeatTask(**usual, match_id=name, people=name[:2] != "ai", accounts=(name[:-1],))
        queue.add(Seat(Table(task, 0, None), 0, "", None))

    order = [queue.pop().table.task.match_id for _ in range(10)]

    assert order == ["eve0", "ann0", "eve1", "eve2", "eve3", "eve4", "eve5", "ai1", "eve6", "ai2"]


def test_search_thinks_less_the_longer_its_seat_has_waited():
    assert [bots.effort_after(seconds) for seconds in (-3, 0.25, 1.125, 2, 60)] == [1, 1, 0.5, 0, 0]
