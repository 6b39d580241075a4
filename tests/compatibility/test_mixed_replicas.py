"""During a rolling upgrade, a release's replicas and today's share one Redis, and hear one another."""

import asyncio
from functools import partial

import pytest

from tablestream.api.v1.engine_pb2 import WatchEnded
from tablestream.api.v1.tables_pb2 import MyMatch
from tablestream.client import AsyncClient
from tablestream.engine.storage.keys import Keys
from tablestream.runtime.embedded.children import Child
from tests.integration.archive.matches import reaches
from tests.integration.backup.stores import command
from tests.integration.matchmaking.club import Club
from tests.support.matches import EngineClient, MatchDriver
from tests.support.ports import free_port
from tests.support.release import RELEASES, python_on, released_source
from tests.support.stack import Replica, bearer, eventually, refusal

TITLE = "elgrande"


async def released(stack, commit, *service):
    port = free_port()
    command = python_on(released_source(commit), "tablestream", "serve", *service, "--port", str(port))
    log, env = stack.folder / f"{service[0]}.log", stack.environment() | command["env"]
    child = Child(service[0], command["args"], log, env=env, cwd=stack.folder)
    child.start()
    stack.exits.push_async_callback(asyncio.to_thread, child.kill)
    await (channel := stack.channel(port)).channel_ready()
    return Replica(port, channel, child=child)


async def test_no_match_is_archived_while_a_replica_runs_that_could_not_read_it(stack):
    stack.settings |= {"retry_period_seconds": 0, "lease_seconds": 0.5, "poll_seconds": 0.02}
    old = await released(stack, RELEASES[0], "engine", "--title", TITLE)
    stack.settings["archive_url"] = stack.folder.as_uri()
    store = await stack.store()
    nodes, channel = store.redis.get_nodes() if store.clustered else [store.redis], Keys(store, TITLE).legacy_news

    async def subscribed():
        return sum([(await node.execute_command("PUBSUB NUMSUB", channel))[0][1] for node in nodes])

    await eventually(subscribed)
    await stack.start(TITLE, archive_after_seconds=0)
    match = await EngineClient(stack, TITLE, old.channel).create()
    await match.control(match.service, "end", {"abort": True})
    await reaches(stack, "compacted", match)
    score = partial(store.redis.zscore, Keys(store, TITLE).archive_queue, "*")
    for _ in range(2):  # Each time that the new replica holds back, it puts the search off.
        await eventually(partial(has_changed, score, await score()))
    assert "release 0.1.0 is running" in (await command(stack, "archive")).stderr
    assert (await match.get()).HasField("result")
    engine = EngineClient(stack, TITLE)
    assert (await engine.create()).info.rules_version == 1
    strict = await engine.create(options={"rules": "strict"})
    assert (await refusal(strict.on(old).get())).reason == "FORMAT_TOO_NEW"

    old.kill()
    await reaches(stack, "archive", match)
    assert (await engine.create()).info.rules_version == 2
    again = await released(stack, RELEASES[0], "engine", "--title", TITLE)
    assert (await refusal(match.on(again).get())).reason == "FORMAT_TOO_NEW"


async def has_changed(read, before):
    return await read() != before


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
async def test_released_and_new_replicas_hear_one_anothers_moves_chat_and_endings(stack, commit):
    new, club, store = await stack.start("matchmaking", TITLE), Club(stack), await stack.store()
    old_engine, old_matchmaking = await asyncio.gather(
        released(stack, commit, "engine", "--title", TITLE), released(stack, commit, "matchmaking")
    )

    async def both_subscribed():
        nodes, channel = store.redis.get_nodes() if store.clustered else [store.redis], Keys(store, TITLE).legacy_news
        return sum([(await node.execute_command("PUBSUB NUMSUB", channel))[0][1] for node in nodes]) == 2

    await eventually(both_subscribed)
    ada, played = await club.player(), []
    for writer, reader, matchmaking in ((new, old_engine, old_matchmaking), (old_engine, new, new)):
        table, who = await ada.table(title=TITLE, player_ids=[ada.id] * 2), bearer(ada.token)
        match = MatchDriver(EngineClient(stack, TITLE), (await club.match(table.match_id, title=TITLE)).match)
        watched, mine = match.on(reader).watch(who, seat=0, notices=True), ada.via(matchmaking).WatchMyMatches()
        await asyncio.gather(watched.next(), mine.read())

        async with asyncio.timeout(30):  # Before a sweep could make up for lost news.
            await match.on(writer).control(match.service, "pause")
            assert (await watched.next()).version == 2
            await match.on(writer).control(who, "chat", {"text": "hello"}, seat=1)
            assert (await watched.until(lambda notice: notice.HasField("chat"), "notices")).chat.text == "hello"
            await match.on(writer).control(match.service, "end", {"abort": True})
            while not (ended := [m for m in (await mine.read()).matches if m.change == MyMatch.CHANGE_FINISHED]):
                pass
        assert [each.match_id for each in ended] == [match.id]
        played.append(match.id)

    async with AsyncClient(old_engine.address, token=ada.token) as client:
        stream = client.play_stream(TITLE)  # It looks the second match's home up, and is told of none.
        for match_id in played:
            stream.watch(match_id, seat=0)
        assert [item.match_id async for item in stream if isinstance(item, WatchEnded)] in (played, played[::-1])
