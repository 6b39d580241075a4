"""Many matches on one stream."""

import asyncio
from collections import Counter, defaultdict
from contextlib import aclosing

import pytest

from tablestream.api.envelope.v1.envelope_pb2 import PlayRequest
from tablestream.api.v1.engine_pb2 import Acknowledgement, WatchEnded
from tablestream.client import AsyncClient
from tablestream.infra.auth.callers import Role
from tests.integration.client.proxy import Proxy
from tests.integration.client.relay import Relay
from tests.support.matches import EngineClient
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


@pytest.mark.parametrize("blocking", [False, True], ids=["async", "blocking"])
async def test_each_match_goes_to_its_home_on_a_shared_stream_and_to_a_new_home_when_that_stops(site, blocking):
    first = await site.start()
    client = await site.player()
    matches = [(await site.seats(client))[0] for _ in range(9)]
    replicas = [first, *[await site.stack.replica("lanterns") for _ in range(2)]]
    engine, headers = EngineClient(site.stack, "lanterns"), site.stack.headers(Role.PLAYER)

    async def has_noticed_its_peers():
        return "x-replica" in await engine.method("Play")(iter(()), metadata=headers).initial_metadata()

    await eventually(has_noticed_its_peers)
    homes = {match.id: replicas[number % 3] for number, match in enumerate(matches)}
    proxy = await Proxy.start(site.stack, homes.get)
    site.stack.settings["service_addresses"] = {"lanterns": proxy.address}
    stream = (site.blocking if blocking else site.client)(credential=client.credential).play_stream("lanterns")
    items = iter(stream) if blocking else aiter(stream)

    async def take(count):
        return [await (asyncio.to_thread(next, items) if blocking else anext(items)) for _ in range(count)]

    def routes():
        requests = [(port, PlayRequest.FromString(data)) for port, data in proxy.carried]
        return {(each.match_id, port) for port, sent in requests for each in (sent.watch, *sent.acts) if each.match_id}

    for match in matches:
        stream.watch(match.id, seat=0)
    decisions = {update.match_id: update.decisions[0] for update in await take(9)}
    assert routes() == {(match_id, home.port) for match_id, home in homes.items()}
    await eventually(lambda: proxy.open.total() <= 4)  # The first stream may be named only after another is opened.

    orphans = [match.id for match in matches[2::3]]
    homes |= dict(zip(orphans, (first, replicas[1], first), strict=True))
    proxy.carried.clear()
    await replicas[2].stop()
    for match_id, decision in decisions.items():
        stream.act(match_id, decision, 0)
    news = Counter((item.match_id, item.version, isinstance(item, Acknowledgement)) for item in await take(18))
    assert news == Counter((match_id, 2, answer) for match_id in homes for answer in (False, True))
    assert {route for route in routes() if route[1] != replicas[2].port} == {(m, h.port) for m, h in homes.items()}

    await (asyncio.to_thread(items.close) if blocking else items.aclose())
    await eventually(lambda: not proxy.open.total())


async def test_with_one_replica_matches_share_one_stream_and_only_one_is_looked_up(site):
    only = await site.start()
    client = await site.player()
    matches = [(await site.seats(client))[0] for _ in range(6)]
    proxy = await Proxy.start(site.stack, lambda _: only)
    site.stack.settings["service_addresses"] = {"lanterns": proxy.address}
    stream = site.client(credential=client.credential).play_stream("lanterns")
    for match in matches:
        stream.watch(match.id, seat=0)
    async with aclosing(aiter(stream)) as items:
        assert {(await anext(items)).match_id for _ in matches} == {match.id for match in matches}
    assert proxy.opened == 2
