"""Many matches on one stream."""

import asyncio
from collections import defaultdict

import pytest

from tablestream.api.v1.engine_pb2 import Acknowledgement, WatchEnded
from tablestream.client import AsyncClient
from tests.integration.client.relay import Relay
from tests.support.stack import eventually


async def test_a_blocking_stream_plays_every_seat_of_many_matches_under_a_rate_limit(site):
    await site.start()
    client = await site.player()
    matches = [(await site.seats(client))[0] for _ in range(3)]
    tight = await site.stack.replica("lanterns", calls_per_second=60, call_burst=3)
    site.stack.settings["service_addresses"] = {"lanterns": tight.address}
    stream = site.blocking(credential=client.credential).play_stream("lanterns")
    versions, unanswered, refusals = defaultdict(list), set(), set()

    def play():
        answered = set()
        for match in matches:
            for seat in (0, 1):
                stream.watch(match.id, after=0, seat=seat)
        for item in stream:
            if isinstance(item, Acknowledgement):
                unanswered.remove(item.request_id)
            if isinstance(item, Acknowledgement | WatchEnded):
                refusals.add(item.error.reason)
                continue
            versions[item.match_id, item.seat].append(item.version)
            for decision in item.decisions:
                if decision.required and (key := (item.match_id, decision.id)) not in answered:
                    answered.add(key)
                    unanswered.add(stream.act(item.match_id, decision, 0))

    await asyncio.to_thread(play)
    assert not unanswered
    assert refusals <= {"", "STALE_DECISION", "MATCH_FINISHED"}
    for match in matches:
        whole = [entry.version for entry in (await match.export()).entries]
        assert versions[match.id, 0] == versions[match.id, 1] == whole


async def test_a_command_whose_acknowledgement_is_lost_is_sent_again_and_made_once(site):
    relay = await Relay.to((await site.start()).port, site.stack)
    direct = await site.player()
    seat, _ = await site.seats(direct)
    async with AsyncClient(relay.address, credential=direct.credential) as client:
        stream = client.play_stream("lanterns")
        stream.watch(seat.id)
        items = aiter(stream)
        decision = (await anext(items)).decisions[0]
        relay.mute = True
        request_id = stream.act(seat.id, decision, 0)

        async def made():
            return (await seat.get()).update.version == 2

        await eventually(made)
        relay.cut()
        news = {type(item).__name__: item for item in (await anext(items), await anext(items))}
        assert news["Acknowledgement"] == Acknowledgement(match_id=seat.id, request_id=request_id, version=2)
        assert news["Update"].version == 2
        stream.unwatch(seat.id)
        assert [item async for item in items] == [WatchEnded(match_id=seat.id)]


async def test_a_refusal_is_an_item_and_the_stream_can_be_used_again(site):
    await site.start()
    client = await site.player()
    seat, _ = await site.seats(client)
    stream = client.play_stream("lanterns")
    stream.watch("nowhere")
    assert [item.error.reason async for item in stream] == ["MATCH_NOT_FOUND"]
    stream.act(seat.id, (await seat.get()).update.decisions[0], 0)
    assert [item.version async for item in stream] == [2]
    stream.watch(seat.id)
    with pytest.raises(ValueError, match="its own `seat`"):
        stream.watch(seat.id, seat=1)
