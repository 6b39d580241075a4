"""More AI seats than the workers can play at once, through real engines and Celery workers."""

import asyncio
import json

import pytest
import redis.asyncio

from tablestream.engine.application import dispatcher
from tablestream.engine.application.watches import Watches
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Role
from tablestream.infra.config.settings import Settings
from tablestream.infra.seat_queue import backlog_key
from tablestream.runtime.embedded.children import Child
from tablestream.workers.carrier import MAX_RESTLESS_TABLES
from tests.integration.matchmaking.club import STARTED, Club
from tests.support.matches import EngineClient, MatchDriver
from tests.support.release import RELEASES, python_on, released_source
from tests.support.stack import eventually

ONE_PROCESS = ("--queue", "bots", "--concurrency", "1")
SHORT = {"rounds": "1"}


class Broker:
    def __init__(self, client, settings):
        self.client = client
        self.prefix = tasks.broker_prefix(settings)
        self._backlog = backlog_key(settings)

    async def backlog(self):
        return [json.loads(task) for task in await self.client.hvals(self._backlog)]

    async def until_backlog(self, size):
        async def reached():
            return len(await self.backlog()) == size

        await eventually(reached)

    async def timeouts(self):
        messages = await self.client.lrange(self.prefix + tasks.TIMEOUT_QUEUE, 0, -1)
        return {json.loads(message)["headers"]["kwargsrepr"] for message in messages}

    async def until_timeout(self, match):
        async def sent():
            return match.id in await self.timeouts()

        await eventually(sent)


@pytest.fixture
async def broker(stack):
    stack.settings |= {"poll_seconds": 0.05, "outage_seconds": 600, "bot_deadline_seconds": 600, "lease_seconds": 600}
    async with redis.asyncio.from_url(stack.settings["broker_url"]) as client:
        yield Broker(client, Settings(**stack.settings))


@pytest.fixture
def lanterns(stack):
    return EngineClient(stack, "lanterns")


async def first_move_ms(match):
    return (await match.watch(after_version=1).next()).time.ToMilliseconds()


async def finish(matches):
    """Wait for the matches' ends, and check that AI seats made every move."""
    for match in matches:
        updates = await match.watch(after_version=0).rest()
        assert updates[-1].HasField("result")
        assert not any(event.HasField("timed_out") for update in updates for event in update.match_events)


async def test_a_person_and_then_another_host_go_before_a_flood(stack, broker, lanterns, monkeypatch):
    # Two processes that send at once may swap their tasks, so only the worker will send.
    monkeypatch.setattr(dispatcher, "_ADVANCE_SECONDS", 600)
    await stack.start("matchmaking", "lanterns")
    club = Club(stack)
    eve, ben = await club.players(2)

    async def start(host, bot_count):
        table = await host.until(await host.table(bot_count=bot_count, options=SHORT), STARTED)
        return MatchDriver(lanterns, (await lanterns.call("GetMatch", host.id, match_id=table.match_id)).match)

    flood = [await start(eve, 2) for _ in range(6)]
    bens = await start(ben, 2)
    anns = await lanterns.create(2, bots=[0])
    await broker.until_backlog(7)
    monkeypatch.setattr(dispatcher.Dispatcher, "send_bot_move", lambda *_: None)
    taken, carrying = {}, Watches._carrying
    monkeypatch.setattr(Watches, "_carrying", lambda *given: taken.setdefault(given[1].id) or carrying(*given))
    stack.worker(*ONE_PROCESS)

    await finish([bens])
    assert list(taken)[:4] == [match.id for match in (flood[0], anns, flood[1], bens)]
    for shown in (await bens.export(), *await bens.history()):
        assert ben.id.encode() not in shown.SerializeToString()


async def test_more_tables_than_a_process_holds_are_played_to_their_end_with_no_lease_running_out(
    stack, broker, lanterns
):
    await stack.start("lanterns")
    flood = [await lanterns.create(2, bots=[0, 1], options=SHORT) for _ in range(MAX_RESTLESS_TABLES + 4)]
    stack.worker(*ONE_PROCESS)
    await finish(flood)


async def test_a_replica_that_loads_a_match_knows_whose_turns_it_uses(stack, broker, lanterns):
    first = await stack.start("lanterns", lease_seconds=0.2)
    request = lanterns.request("CreateMatch", match={"id": "hosted", "seats": [{"bot_level": "random"}] * 2})
    await lanterns.method("CreateMatch")(request, metadata=stack.headers(on_behalf_of="eve"))
    await lanterns.method("CreateMatch")(request, metadata=stack.headers())  # As an older matchmaking would repeat it.
    await lanterns.create(2, bots=[0, 1], tournament_id="cup")
    await lanterns.create(3, bots=[0])
    left = await lanterns.create(2, bots=[0])
    await left.control(1, "resign")
    await first.stop()
    await broker.client.delete(*await broker.client.keys(f"{broker.prefix}*"))

    await stack.replica("lanterns", lease_seconds=0.2)

    async def all_sent_again():
        sent = {(task["people"], *task["accounts"]) for task in await broker.backlog()}
        return sent >= {(False, "eve"), (False, "cup"), (True, "player1", "player2"), (False, "player1")}

    await eventually(all_sent_again)


async def test_a_seat_that_waits_its_turn_gets_no_default_move_until_the_workers_are_gone(stack, broker, lanterns):
    await stack.start("lanterns", bot_deadline_seconds=0.5, lease_seconds=2)
    await lanterns.create(2, bots=[0])
    await eventually(lambda: broker.client.persist(f"{broker.prefix}seats:working"))
    waiting = await lanterns.create(2, bots=[0])
    await broker.until_backlog(1)

    for _ in range(2):  # People's timeouts are sent meanwhile, and show that the earlier deadline has been seen.
        await broker.until_timeout(await lanterns.create(2, clock={"allowance": "0.5s"}))
    assert waiting.id not in await broker.timeouts()
    bot = stack.headers(Role.BOT, waiting.id, generation=1)
    assert await waiting.act(bot, (await waiting.get(bot)).decisions[0]) == 2

    await broker.client.delete(f"{broker.prefix}seats:working")
    await broker.until_timeout(waiting)


async def test_a_persons_timeout_is_sent_though_their_ai_opponent_was_delayed(stack, broker, lanterns):
    await stack.start("lanterns")
    await lanterns.create(2, bots=[0])
    await eventually(lambda: broker.client.persist(f"{broker.prefix}seats:working"))
    match = await lanterns.create(2, bots=[0], clock={"allowance": "0.1s"})
    await broker.until_backlog(1)

    bot = stack.headers(Role.BOT, match.id, generation=1)
    while (update := await match.get(bot)).awaited[0].seat == 0:
        await match.act(bot, update.decisions[0])

    await broker.until_timeout(match)


async def test_a_flood_ends_though_its_worker_is_killed_and_its_backlog_lost(stack, broker, lanterns):
    await stack.start("lanterns", lease_seconds=1)
    flood = [await lanterns.create(2, bots=[0, 1], options=SHORT) for _ in range(6)]
    doomed = stack.worker(*ONE_PROCESS)
    await first_move_ms(flood[0])

    doomed.kill()
    await eventually(broker.backlog)
    await broker.client.delete(*await broker.client.keys(f"{broker.prefix}*"))
    await broker.client.script_flush()
    stack.worker(*ONE_PROCESS)

    await finish(flood)


async def test_a_long_backlogs_tasks_are_repeated_seldom_until_it_is_lost(stack, broker, lanterns, monkeypatch):
    monkeypatch.setattr(dispatcher, "_REPEATS_A_SECOND", 0.01)
    await stack.start("lanterns", lease_seconds=0.2)
    for _ in range(3):
        await lanterns.create(2, bots=[0, 1])

    async def all_resting():
        return [task["lease_seconds"] >= 100 for task in await broker.backlog()] == [True] * 3

    await eventually(all_resting)
    await broker.client.delete(*await broker.client.keys(f"{broker.prefix}*"))
    await eventually(all_resting)


def released(stack, commit, *arguments):
    """Start a release's `tablestream` command."""
    command = python_on(released_source(commit), "tablestream", *arguments, **stack.environment())
    child = Child(arguments[0], command["args"], stack.folder / "released.log", env=command["env"], cwd=stack.folder)
    child.start()
    stack.exits.push_async_callback(asyncio.to_thread, child.kill)


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
@pytest.mark.parametrize("older", ["engine", "one of two engines", "worker"])
async def test_a_releases_engine_or_worker_works_with_todays_other(stack, broker, commit, older):
    engine = EngineClient(stack, "elgrande")
    if older != "worker":
        released(stack, commit, "serve", "engine", "--title", "elgrande", "--port", str(stack.port))
        stack.worker(*ONE_PROCESS)
        await asyncio.wait_for(engine.channel.channel_ready(), 90)
        if older != "engine":  # Today's sends the first tasks, whose streams then reach the older one.
            engine = EngineClient(stack, "elgrande", (await stack.replica("elgrande")).channel)
    else:
        released(stack, commit, "worker", *ONE_PROCESS)
        await stack.start("elgrande")

    for match in [await engine.create(2, bots=[0, 1]) for _ in range(4)]:
        await match.watch().until(lambda update: update.version >= 15)
        assert (await match.get(version=15)).version == 15


async def test_a_worker_that_is_stopped_leaves_its_seats_to_another_with_no_lease_running_out(stack, broker, lanterns):
    await stack.start("lanterns")
    first = stack.worker(*ONE_PROCESS)
    match = await lanterns.create(2, bots=[0, 1], options=SHORT, bot_pace="0.2s")
    await first_move_ms(match)

    first.terminate()
    assert await asyncio.to_thread(first.wait, 60) == 0
    stack.worker(*ONE_PROCESS)

    await finish([match])
