"""What one caller can cost an engine, and what a busy engine costs its players."""

import asyncio
import gc
import resource
import socket
import time
from collections import Counter
from random import Random

import grpc
import psutil
import pytest
import uvloop
from google.protobuf.message import Message

from tablestream.engine.application.match_service import MatchService
from tablestream.engine.domain.state import MatchState
from tablestream.engine.storage.history import RECENT_VERSIONS
from tablestream.infra.auth.callers import Role
from tablestream.infra.load.lag import Lag
from tablestream.infra.rpc.event_loop import EventLoop
from tests.support.matches import EngineClient, Stream
from tests.support.stack import eventually, refusal, refusal_in

MB = 1 << 20
SIZED = (bytes, Message)


async def play_fast(match, versions=10_000):
    """Play at random on one stream for each seat, and return the last version."""
    rng, seats = Random(1), range(len(match.info.seats))
    streams = [match.watch(seat) for seat in seats]
    while True:
        updates = [await stream.next() for stream in streams]
        if updates[0].version >= versions or updates[0].HasField("result"):
            return updates[0].version
        decision = updates[seat := updates[0].awaited[0].seat].decisions[0]
        await match.act(seat, decision, rng.randrange(len(decision.options)))


async def test_recent_versions_are_read_without_folding_from_the_first(stack, monkeypatch):
    await stack.start("elgrande")
    match = await EngineClient(stack, "elgrande").create(4)
    last = await play_fast(match, 170)
    cold = match.on(await stack.replica("elgrande"))
    whole, folded, fold = list(await cold.history(0)), [], MatchState.fold
    monkeypatch.setattr(MatchState, "fold", lambda state, record: (folded.append(record), fold(state, record))[1])

    for replica in (match, cold):
        for back in (1, 5, RECENT_VERSIONS - 1):
            past = await replica.get(0, version=last - back)
            answer = await replica.engine.call("GetMatch", 0, match_id=match.id, history_after_version=last - back)
            resumed = await replica.watch(0, after_version=last - back).next()
            assert list(answer.history) == whole[-back:]
            assert (past.events, resumed.events) == (whole[-back - 1].events, whole[-back].events)
    assert min(record.entry.version for record in folded) > last - RECENT_VERSIONS - 32


async def test_thousands_of_calls_at_once_are_served_or_told_when_to_come_back(stack):
    server = await stack.process("engine", "--title", "elgrande", max_wait_seconds=None)
    match = await EngineClient(stack, "elgrande", server.channel).create()
    headers = stack.headers(Role.PLAYER, "flooder")

    async def outcome():
        try:
            await match.get(headers)
        except grpc.aio.AioRpcError as error:
            return "told" if "retry_after_ms" in refusal_in(error).metadata else error.code().name
        return "served"

    outcomes = Counter(await asyncio.gather(*(outcome() for _ in range(2500))))
    assert set(outcomes) <= {"served", "told"}
    assert outcomes["served"] >= 100


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux caps another process's memory")
async def test_unread_streams_and_requests_without_a_token_fit_under_a_memory_cap(stack):
    server = await stack.process("engine", "--title", "elgrande", cpu_share=100)
    engine = EngineClient(stack, "elgrande", server.channel)
    match = await engine.create(4)
    await play_fast(match)
    options = [("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1)]
    async with grpc.aio.insecure_channel(server.address, options) as channel:
        deaf = EngineClient(stack, "elgrande", channel)

        async def watch_all():
            stream = deaf.play(stack.headers(Role.APP))
            for number in range(100):
                watch = {"match_id": match.id, "after_version": 0, "narrate": True, "player_id": f"user{number}"}
                await stream.write(deaf.request("Play", watch=watch))
            return stream

        history = await match.watch(after_version=0, narrate=True).rest()
        assert 100 * sum(update.ByteSize() for update in history) > 8 * MB
        process = psutil.Process(server.child.pid)
        before = process.memory_info()
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (before.data + 150 * MB,) * 2)

        streams = [await watch_all() for _ in range(10)]
        packed = {"compression": grpc.Compression.Gzip}
        idle = [Stream(deaf.method("Play")(metadata=deaf.headers("flooder"), **packed)) for _ in range(20)]
        for stream in idle:
            await stream.call.write(bytes(4 * MB - 9))
            assert (await stream.next("acknowledgements")).error.reason == "MESSAGE_TOO_LARGE"
        calls = [deaf.method(name)(bytes(4 * MB - 9), **packed) for name in ("CreateMatch", "GetCatalogue") * 20]
        reasons = {(await refusal(call)).reason for call in calls}
        await eventually(lambda: process.cpu_percent(0.3) < 20)

        assert reasons == {"TOKEN_MISSING", "MESSAGE_TOO_LARGE"}
        assert process.memory_info().rss - before.rss < 4 * MB * len(streams)
        assert (await Stream(streams[0]).next()).version == 1


async def test_calls_that_are_refused_or_cancelled_are_freed_without_the_garbage_collector(stack):
    await stack.start("elgrande", cpu_share=100)
    engine = EngineClient(stack, "elgrande")
    match = await engine.create(4)
    await play_fast(match, 100)
    large = engine.request("CreateMatch", seed=bytes(MB)).SerializeToString()
    padded = engine.request("Play", act={"match_id": "x" * 60_000, "option_index": 0})
    app, outcomes = stack.headers(Role.APP), Counter()

    async def misbehave():
        for name in ("GetCatalogue", "CreateMatch", "Watch"):
            call = engine.method(name)(large, metadata=match.service)
            outcomes[(await refusal(call.read() if name == "Watch" else call)).reason] += 1
        stream = engine.play(app)
        await stream.write(padded)
        for number in range(30):
            watch = {"match_id": match.id, "after_version": 0, "narrate": True, "player_id": f"user{number}"}
            await stream.write(engine.request("Play", watch=watch))
        await Stream(stream).until(lambda update: update.version == 100)
        stream.cancel()

    await misbehave()
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        for _ in range(3):
            await misbehave()
        await match.get()
        gc.collect()
        held = [each for cycle in gc.garbage for each in gc.get_referents(cycle) if each is not large]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()

    sizes = [each.ByteSize() if isinstance(each, Message) else len(each) for each in held if isinstance(each, SIZED)]
    assert outcomes == {"MESSAGE_TOO_LARGE": 8, "INVALID_FIELD": 4}
    assert sum(sizes) < 100_000


async def test_a_move_counts_from_when_it_arrived(stack, monkeypatch):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create(2, clock={"allowance": "1s", "bank": "60s"})
    seat, decision = await match.asked()
    act, asked = MatchService.act, (await match.get()).time.ToMilliseconds() / 1000
    arrivals = []

    async def slowly(service, request, caller):
        arrivals.append(time.time())
        await asyncio.sleep(1.5)
        return await act(service, request, caller)

    monkeypatch.setattr(MatchService, "act", slowly)
    await match.act(seat, decision)

    lost = 60 - (await match.get()).seats[seat].bank.ToMilliseconds() / 1000
    assert lost <= max(0, arrivals[0] - asked - 1) + 0.25


async def test_a_move_whose_request_comes_late_counts_from_then(stack):
    await stack.start("lanterns")
    engine = EngineClient(stack, "lanterns")
    match = await engine.create(2, clock={"allowance": "0.1s", "bank": "60s"})
    seat, decision = await match.asked()
    call = engine.channel.stream_unary(f"/{engine.title.wire.service.full_name}/Act")(metadata=engine.headers(seat))

    await asyncio.sleep(1.5)
    move = engine.request("Act", match_id=match.id, decision_id=decision.id, option_index=0)
    await call.write(move.SerializeToString())
    await call.done_writing()
    await call

    assert (await match.get()).seats[seat].bank.ToMilliseconds() < 59_300


async def test_the_time_for_which_an_engine_is_frozen_is_given_back(stack):
    server = await stack.process("engine", "--title", "elgrande", max_wait_seconds=0.25, outage_seconds=600)
    match = await EngineClient(stack, "elgrande", server.channel).create(2, clock={"allowance": "1s", "bank": "1s"})
    process = psutil.Process(server.child.pid)

    process.suspend()
    await asyncio.sleep(2.5)
    process.resume()
    await asyncio.gather(match.control(match.service, "expire"), return_exceptions=True)
    await match.control(match.service, "pause")

    events = [event for update in await match.history(match.service) for event in update.match_events]
    given = [event.clock_extended.duration.ToMilliseconds() for event in events if event.clock_extended.outage]
    assert sum(given) >= 2000
    assert not any(event.HasField("timed_out") for event in events)


def test_a_loop_that_is_behind_takes_all_of_grpcs_events_at_once(monkeypatch):
    """This fails if a release of gRPC changes how it wakes the loop."""
    sizes, recv = [], socket.socket.recv
    monkeypatch.setattr(socket.socket, "recv", lambda self, size: (sizes.append(size), recv(self, size))[1])

    async def call():
        server, loop = grpc.aio.server(), asyncio.get_running_loop()
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            loop.lag = Lag(1)
            await refusal(channel.unary_unary("/no/Method")(b""))
            usual = set(sizes)
            loop.lag.waiting_since["a queue"] = time.perf_counter() - 1
            for _ in range(10):
                await refusal(channel.unary_unary("/no/Method")(b""))
        await server.stop(0)
        return usual

    assert uvloop.run(call(), loop_factory=EventLoop) == {1}
    assert max(sizes) > 1000
