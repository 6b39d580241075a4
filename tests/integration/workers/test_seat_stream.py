"""What an engine sends on a worker's `Play` stream. The test is the worker."""

import asyncio

import pytest
import redis.asyncio

from tablestream.api.envelope.v1.envelope_pb2 import PlayRequest
from tablestream.engine.application.watches import Watches
from tablestream.engine.transport import seats
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Role
from tablestream.infra.config.settings import Settings
from tests.support.matches import EngineClient, Stream
from tests.support.stack import eventually


class Carried(Stream):
    def __init__(self, engine, seconds=600):
        super().__init__(engine.play(engine.stack.headers(Role.BOT, "another", seconds=seconds)))
        self.stack = engine.stack

    async def send(self, **fields):
        await self.call.write(PlayRequest(**fields).SerializeToString())

    async def watch(self, match, seat=0, token=None, **claims):
        token = token or self.stack.token(Role.BOT, match.id, seat=seat, **{"generation": 1} | claims)
        await self.send(token=token, watch={"match_id": match.id, "seat": seat, "after_version": 0, "notices": True})

    async def question(self):
        return await self.until(lambda update: update.decisions)

    async def answer(self, update):
        act = {"match_id": update.match_id, "seat": update.seat, "decision_id": update.decisions[0].id}
        await self.send(act=act | {"option_index": 0})
        return await self.next("acknowledgements")

    async def why_ended(self):
        return (await self.next("ended")).error.reason


@pytest.fixture
async def lanterns(stack):
    stack.settings |= {"lease_seconds": 600, "bot_deadline_seconds": 600, "outage_seconds": 600}
    await stack.start("lanterns")
    return EngineClient(stack, "lanterns")


async def test_a_seat_is_sent_every_version_but_only_when_asked_and_needs_no_task_until_let_go(stack, lanterns):
    match, stream = await lanterns.create(2, bots=[1]), Carried(lanterns)
    await stream.watch(match, 1)
    assert (await stream.next()).version == 1

    asked = await match.play_until(lambda update: any(each.seat == 1 for each in update.awaited))

    updates = [await stream.next() for _ in range(asked.version - 1)]
    assert [(each.version, each.HasField("view"), bool(each.decisions)) for each in updates] == [
        (version, version == asked.version, version == asked.version) for version in range(2, asked.version + 1)
    ]
    person = match.watch(0, notices=True)
    assert list((await person.until(lambda notice: notice.presence.seats, "notices")).presence.seats) == [0]
    await match.control(0, "chat", {"text": "Hello"})
    await person.until(lambda notice: notice.HasField("chat"), "notices")
    queue = tasks.broker_prefix(Settings(**stack.settings)) + tasks.BOT_QUEUE
    async with redis.asyncio.from_url(stack.settings["broker_url"]) as broker:
        assert not await broker.llen(queue)
        await stream.send(unwatch={"match_id": match.id, "seat": 1})
        assert (await stream.why_ended(), stream.received["notices"]) == ("", [])
        await eventually(lambda: broker.llen(queue))


async def test_a_seat_that_is_let_go_while_it_catches_up_gets_a_task(stack, lanterns, monkeypatch):
    opened = asyncio.Event()

    async def endless(*_):
        opened.set()
        await asyncio.Future()

    monkeypatch.setattr(Watches, "_catch_up", endless)
    match, stream = await lanterns.create(2, bots=[1]), Carried(lanterns)
    await stream.watch(match, 1)
    await opened.wait()
    await match.play_until(lambda update: any(each.seat == 1 for each in update.awaited))

    await stream.send(unwatch={"match_id": match.id, "seat": 1})

    async with redis.asyncio.from_url(stack.settings["broker_url"]) as broker:
        await eventually(lambda: broker.llen(tasks.broker_prefix(Settings(**stack.settings)) + tasks.BOT_QUEUE))


async def test_a_paced_seat_waits_after_an_optional_move_too(lanterns):
    match, stream = await lanterns.create(2, bots=[0], bot_pace="0.05s"), Carried(lanterns)
    await stream.watch(match)
    while len((question := await stream.question()).decisions) < 2:
        await stream.answer(question)

    del question.decisions[0]
    await stream.answer(question)
    await stream.answer(await stream.question())

    optional, required = [update.time.ToMilliseconds() for update in await match.history()][-2:]
    assert required - optional >= 40


async def test_a_token_is_good_for_its_own_seat_and_a_bad_one_harms_no_other(stack, lanterns):
    match, stream = await lanterns.create(3, bots=[0, 1]), Carried(lanterns)
    await stream.watch(match, 0)
    question = await stream.question()
    of_seat_0, expired = (
        stack.token(Role.BOT, match.id, seconds, generation=1, seat=n) for n, seconds in ((0, 60), (1, -9))
    )

    for token in (of_seat_0, expired, "nonsense", stack.token(Role.PLAYER, match.id), stack.token(Role.SERVICE)):
        await stream.watch(match, 1, token)
        assert await stream.why_ended() == "TOKEN_INVALID"
    await stream.watch(match, 2)
    assert await stream.why_ended() == "TOKEN_REVOKED"
    await stream.watch(match, 1)
    posing = type(question)(match_id=match.id, seat=1, decisions=question.decisions)

    assert (await stream.answer(posing)).error.reason == "NOT_YOUR_DECISION"
    assert (await stream.answer(question)).version == 2


async def test_a_watch_ends_before_the_version_at_which_its_seat_is_reclaimed(lanterns):
    match, stream = await lanterns.create(2, clock={"allowance": "0.1s", "max_strikes": 1}), Carried(lanterns)
    await asyncio.sleep(0.11)
    taken = await match.control(match.service, "expire")
    await stream.watch(match, generation=taken)
    question = await stream.question()

    await match.control(0, "reclaim")

    assert (await stream.why_ended(), stream.received["updates"]) == ("TOKEN_REVOKED", [])
    assert (await stream.answer(question)).error.reason == "TOKEN_REVOKED"


async def test_a_watch_ends_with_its_token_and_the_stream_lasts_as_long_as_the_newest(lanterns):
    brief, lasting = [await lanterns.create(2, bots=[0]) for _ in range(2)]
    stream = Carried(lanterns, seconds=2)
    await stream.watch(lasting)
    question = await stream.question()
    await stream.watch(brief, seconds=2)
    late = await stream.question()

    assert await stream.why_ended() == "TOKEN_EXPIRED"
    await asyncio.sleep(0.01)
    assert (await stream.answer(late)).error.reason == "TOKEN_EXPIRED"
    assert (await stream.answer(question)).version == 2


async def test_a_seat_goes_to_another_worker_only_if_the_first_has_stopped_answering(stack, lanterns):
    impatient = EngineClient(stack, "lanterns", (await stack.replica("lanterns", lease_seconds=0.1)).channel)
    for engine, refused in ((lanterns, 1), (impatient, 0)):
        match, streams = await engine.create(2, bots=[0]), [Carried(engine), Carried(engine)]
        await streams[0].watch(match)
        await streams[0].question()
        await asyncio.sleep(0.06)

        await streams[1].watch(match)

        assert await streams[refused].why_ended() == "ALREADY_WATCHING"


async def test_a_stream_carries_only_so_many_seats(lanterns, monkeypatch):
    monkeypatch.setattr(seats, "MAX_SEATS", 1)
    match, stream = await lanterns.create(4, bots=range(4)), Carried(lanterns)
    for seat in range(4):
        await stream.watch(match, seat)

    assert [await stream.why_ended() for _ in range(3)] == ["TOO_MANY_WATCHES"] * 3
    assert (await stream.answer(await stream.question())).version == 2
