"""Playing and following matches, through restarts too."""

import asyncio
import random
import time

import pytest

from tablestream.api.v1 import engine_pb2, scoring_pb2, tables_pb2
from tablestream.api.v1.control_pb2 import Control
from tablestream.client import ApiError, Memory, counted_result
from tablestream.infra.auth.callers import Role
from tests.integration.client.relay import Relay
from tests.support.stack import eventually
from tests.third_title.install import TITLE, values


def first_option(update, decision):
    return 0


async def test_a_killed_engine_is_invisible_to_both_clients_and_to_the_play_stream(site):
    port = site.stack.place("lanterns")
    await site.stack.start("matchmaking")
    engine = await site.stack.process("engine", "--title", "lanterns", port=port)
    client = await site.player(timeout=150)
    seats = await site.seats(client, 3)
    blocking = site.blocking(credential=client.credential, timeout=150).match("lanterns", seats[0].id, seat=1)
    seen = {"async": [], "blocking": [], "play": []}
    killed = asyncio.Event()

    async def kill_once_under_way(update, decision):
        if update.version > 5 and not killed.is_set():
            engine.kill()
            killed.set()
        return 0

    async def watch():
        seen["async"] = [update.version async for update in seats[0].updates(after=0)]

    def watch_blocking():
        seen["blocking"] = [update.version for update in blocking.updates(after=0)]

    async def play_on_a_stream():
        stream, answered = client.play_stream("lanterns"), set()
        stream.watch(seats[0].id, after=0, seat=2)
        async for item in stream:
            if not isinstance(item, engine_pb2.Acknowledgement | engine_pb2.WatchEnded):
                seen["play"].append(item.version)
                for decision in item.decisions:
                    if decision.required and decision.id not in answered:
                        answered.add(decision.id)
                        stream.act(item.match_id, decision, 0)

    async def restart():
        await killed.wait()
        await site.stack.process("engine", "--title", "lanterns", port=port)

    result, same, *_ = await asyncio.gather(
        seats[0].play(kill_once_under_way),
        asyncio.to_thread(blocking.play, first_option),
        play_on_a_stream(),
        watch(),
        asyncio.to_thread(watch_blocking),
        restart(),
    )
    export = await seats[0].export()
    assert result == same == export.result
    assert list(seen.values()) == [[entry.version for entry in export.entries]] * 3


async def test_a_stream_gives_up_when_the_server_stays_away(site):
    server = await site.start()
    client = await site.player()
    seat, _ = await site.seats(client)
    updates = site.client(token=await client.token(), timeout=1).match("lanterns", seat.id).updates()
    await anext(updates)
    await server.stop()
    with pytest.raises(ApiError) as raised:
        await anext(updates)
    assert raised.value.reason == "UNREACHABLE"


async def test_chat_is_not_repeated_after_a_restart(site):
    server = await site.start()
    seats, said = await site.seats(await site.player()), []

    async def listen():
        async for item in seats[0].updates_and_notices():
            if isinstance(item, engine_pb2.Notice) and item.HasField("chat"):
                said.append(item.chat.text)

    listening = asyncio.create_task(listen())
    await seats[1].chat("before")
    await eventually(lambda: said)
    await server.stop()
    await site.start()
    await seats[1].chat("after")
    await eventually(lambda: "after" in said)
    listening.cancel()
    assert said == ["before", "after"]


async def test_the_stream_of_results_resumes_at_its_position(site):
    server = await site.start()
    client = await site.player()
    relay = await Relay.to(server.port, site.stack)
    site.stack.settings["service_addresses"] = {"scoring": relay.address}
    results = site.client(credential=client.credential).scoring.WatchResults(scoring_pb2.WatchResultsRequest())
    await anext(results)
    relay.mute = True
    seats = await site.seats(client)
    await site.play_out(seats)
    history = scoring_pb2.ListResultsRequest(player_id=client.player_id)

    async def recorded():
        return (await client.scoring.ListResults(history)).results

    await eventually(recorded)
    relay.cut()
    while not (response := await anext(results)).results:
        pass
    assert [result.match_id for result in response.results] == [seats[0].id]
    results.cancel()


async def test_an_answer_is_an_index_a_typed_action_or_an_action_of_the_rules(site):
    await site.start()
    seat, _ = await site.seats(await site.player())
    await seat.act((await seat.get()).update.decisions[0], values.NameGoal(values.Goal(1)))
    decision = (await seat.get()).update.decisions[0]
    with pytest.raises(TypeError, match="not Option"):
        await seat.act(decision, decision.options[2])
    await seat.act(decision.id, decision.options[2].action)
    view = (await seat.get()).update.view
    assert (view.goal, view.stake) == (1, 3)


async def test_each_control_reaches_the_match(site):
    await site.start()
    seats = await site.seats(await site.player(), undo_allowed=True)
    await site.step(seats)
    await seats[0].undo()
    await seats[0].preferences(asking="ASKING_NEVER")
    with pytest.raises(TypeError, match="maps names to True or False"):
        await seats[0].preferences(auto_answers=["only_option"])
    await seats[1].resign()
    with pytest.raises(ApiError, match="timing out"):
        await seats[1].reclaim()
    history = (await seats[0].get(history_after=2)).history
    kinds = [event.WhichOneof("kind") for update in history for event in update.match_events]
    assert kinds == ["move_undone", "preferences_changed", "occupancy_changed"]


async def test_a_match_is_called_off_before_every_seat_has_moved(site):
    await site.start()
    seats = await site.seats(await site.player())
    assert await seats[1].call_off() == 2
    result = (await seats[0].get()).update.result
    assert ([ending.called_off for ending in result.endings], counted_result(result).winners) == ([False, True], [])


async def test_a_silent_seat_is_taken_over_and_the_last_player_claims_a_walkover(site):
    await site.start(silence_seconds=0.1)
    ada, bo = await site.player("Ada"), await site.player("Bo")
    table = (await ada.matchmaking.CreateTable(tables_pb2.CreateTableRequest(title="lanterns", seat_count=2))).table
    table = (await bo.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id))).table
    match = await bo.wait_for_match(table)
    (silent,) = (await match.get()).update.awaited
    await asyncio.sleep(silent.take_over_time.ToMilliseconds() / 1000 - time.time() + 0.01)
    await match.take_over(silent.seat)
    await match.claim_walkover()
    assert counted_result((await match.get()).update.result) == ([0, 0], [2, 1], [1])


async def test_the_bot_loop_rides_out_a_stale_decision_and_a_pause(site):
    await site.start()
    seats, calls = await site.seats(await site.player()), []
    director = site.client(token=site.stack.token(Role.SERVICE)).match("lanterns", seats[0].id)

    async def resume_after_the_refusal():
        await asyncio.sleep(0.2)
        await director.control(Control(resume={}))

    async def meddle(update, decision):
        calls.append(None)
        if len(calls) == 1:
            await seats[0].act(decision, 1)
        elif len(calls) == 2:
            await director.control(Control(pause={}))
            calls[-1] = asyncio.create_task(resume_after_the_refusal())
        return 0

    result, _ = await asyncio.gather(seats[0].play(meddle), seats[1].play(first_option))
    assert len(result.scores) == 2


async def test_the_bot_loop_raises_on_an_illegal_answer(site):
    await site.start()
    seat, _ = await site.seats(await site.player())
    with pytest.raises(ApiError) as raised:
        await seat.play(lambda update, decision: 99)
    assert raised.value.reason == "OPTION_OUT_OF_RANGE"


async def test_a_memory_fed_by_the_stream_equals_one_that_is_fetched_and_gives_the_same_options(site):
    await site.start()
    seats = await site.seats(await site.player(), 3, undo_allowed=True, seed="memory")
    streamed, updates, rng = Memory(TITLE), seats[0].updates(after=0), random.Random(1)
    await site.step(seats)
    version = await seats[0].undo()
    while version:
        while streamed.version < version:
            streamed.add(await anext(updates))
        knowledge = streamed.knowledge()
        assert knowledge == await seats[0].recall(Memory(TITLE))
        assert streamed.decisions() == TITLE.game.imagine(knowledge, rng).decisions(0)
        version = await site.step(seats)
    assert sum(isinstance(event, values.GoalNamed) for event in knowledge.events) == 3
    await updates.aclose()


async def test_recalling_stops_at_the_update_in_hand_though_the_match_has_moved_on(site):
    await site.start()
    seats, memory = await site.seats(await site.player()), Memory(TITLE)
    await site.step(seats)
    memory.add((await seats[0].get()).update)
    await site.step(seats)
    knowledge = await seats[0].recall(memory)
    assert (knowledge.view.stake, type(knowledge.events[-1])) == (0, values.GoalNamed)
    assert memory.decisions()[0].question == values.WhichStake()


async def test_closing_a_client_ends_its_streams(site):
    await site.start()
    client = await site.player()
    seat, _ = await site.seats(client)
    blocking = site.blocking(credential=client.credential)
    ours, theirs = seat.updates(), blocking.match("lanterns", seat.id).updates()
    await asyncio.gather(anext(ours), asyncio.to_thread(next, theirs))
    waiting = asyncio.gather(anext(ours), asyncio.to_thread(next, theirs), return_exceptions=True)
    await asyncio.sleep(0.1)
    await client.close()
    blocking.close()
    assert [error.reason for error in await waiting] == ["CLIENT_CLOSED"] * 2
