"""With replica acknowledgement on, scoring, matchmaking and revocations act on nothing that a failover could undo.

Most tests pause Redis's one replica, so that the primary takes writes that nobody may yet rely on.
"""

import asyncio
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest
from redis import ResponseError

from tablestream.infra.auth.callers import Role
from tablestream.infra.auth.revocations import Revocations
from tablestream.infra.config.settings import Settings
from tablestream.infra.errors import Refusal
from tablestream.infra.redis import published
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.published import MatchNews
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.storage import news
from tablestream.scoring.domain.reports import read_report
from tablestream.scoring.ingest.recorder import Recorder
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.index import Index
from tests.integration.matchmaking.club import FINISHED, STARTED, TITLE, Club
from tests.integration.scoring.desk import Desk
from tests.support.redis_cluster import Node
from tests.support.redis_servers import EmbeddedServer
from tests.support.stack import eventually, open_stack, refusal
from tests.unit.scoring.matches import finished, titles


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with EmbeddedServer(tmp_path_factory.mktemp("primary")) as primary:
        place = urlsplit(primary.url)
        Node(primary, place.port, 0).ask("CONFIG", "SET", "repl-diskless-sync-delay", 0)
        following = {"replicaof": f"127.0.0.1 {place.port}", "masterauth": place.password}
        with EmbeddedServer(tmp_path_factory.mktemp("replica"), following) as replica:
            yield Node(primary, place.port, 0), replica


@pytest.fixture
async def stack(pair, tmp_path):
    primary, _ = pair
    await eventually(lambda: "state=online" in primary.ask("INFO", "replication"))
    with titles():
        async with open_stack(primary.url, tmp_path) as stack:
            stack.settings |= {"replica_acks": 1, "redis_timeout_seconds": 16}
            yield stack


@pytest.fixture
def replica_away(pair):
    @asynccontextmanager
    async def away():
        pair[1].pause()
        try:
            yield
        finally:
            pair[1].unpause()

    return away


async def unconfirmed(call):
    with pytest.raises(Refusal) as raised:
        await call
    return raised.value.reason == "OUTCOME_UNKNOWN"


async def test_a_result_that_the_replica_lacks_is_not_taken_for_recorded(stack, replica_away):
    store = await stack.store()
    index, draft = Index(store, keys.index(store)), read_report(finished("ada bo").SerializeToString())
    recorder, hasty = Recorder(index), Recorder(await hasty_index(stack))
    async with replica_away():
        await hasty.record([draft])
        # If this returned, the result would be deleted from its outbox, and be in one place only.
        assert await unconfirmed(recorder.record([draft]))
    await recorder.record([draft])
    assert await index.ledger.end() == 1


async def test_a_result_that_the_replica_lacks_is_not_streamed_or_read(stack, replica_away):
    desk, report = Desk(stack, await stack.store()), finished("ada bo")
    await stack.start("scoring")
    stream = desk.call("WatchResults", Role.OPERATOR, after_position=0)
    await stream.read()
    async with replica_away():
        await Recorder(await hasty_index(stack)).record([read_report(report.SerializeToString())])
        waiting = asyncio.ensure_future(stream.read())
        assert (await refusal(desk.result(report))).reason == "OUTCOME_UNKNOWN"
        assert not waiting.done()
    assert (await desk.result(report)).position == 1


async def test_a_table_that_the_replica_lacks_is_not_streamed_or_read(stack, replica_away):
    club = Club(stack)
    await club.open()
    hasty = await stack.replica("matchmaking", replica_acks=0)
    host, guest = await club.players(2)
    table = await host.table(seat_count=3)
    streams = host.WatchTable(table_id=table.id), host.WatchLobby()
    for stream in streams:
        await stream.read()
    async with replica_away():
        await guest.via(hasty).join(table)
        waiting = [asyncio.ensure_future(stream.read()) for stream in streams]
        assert (await refusal(host.read(table))).reason == "OUTCOME_UNKNOWN"
        # A stream may have been ended, to be opened again.
        assert not any(read.done() and not read.exception() for read in waiting)
    for read in waiting:
        read.cancel()
    assert (await host.read(table)).seats[1].player_id == guest.id


async def test_news_of_an_ending_that_the_log_lacks_ends_nothing(stack):
    club = Club(stack)
    await club.open()
    host, guest = await club.players(2)
    tables = [await guest.join(await host.table()) for _ in range(2)]
    undone, ended = [await host.until(table, STARTED) for table in tables]
    stream, store = host.WatchMyMatches(), await stack.store()
    await stream.read()

    await store.redis.publish(published.match_news(store, TITLE), MatchNews(undone.match_id, 9, 0, True).encode())
    await club.abort(ended.match_id)

    await host.until(ended, FINISHED)
    assert (await host.read(undone)).state == STARTED
    told = []
    while ended.match_id not in told:
        told += [mine.match_id for mine in (await stream.read()).matches if mine.change == mine.CHANGE_FINISHED]
    assert told == [ended.match_id]


async def test_streams_learn_of_a_start_whose_news_was_lost(stack, monkeypatch):
    monkeypatch.setattr(news, "_DOUBT_SECONDS", 0.2)
    for handler in ("_on_table", "_on_listing"):
        monkeypatch.setattr(news.News, handler, lambda *_: None)
    club = Club(stack)
    await club.open()
    host, guest = await club.players(2)
    table = await host.table()
    watched, mine = host.WatchTable(table_id=table.id), host.WatchMyMatches()
    await asyncio.gather(watched.read(), mine.read())

    await guest.join(table)

    async with asyncio.timeout(60):
        while not (match_id := (await watched.read()).table.match_id):
            pass
        assert (await mine.read()).matches[0].match_id == match_id


async def test_a_ban_that_the_replica_lacks_is_not_learnt(stack, replica_away):
    store = await stack.store()
    revocations = Revocations(store)
    async with replica_away():
        await store.redis.xadd(published.bans(store), {"subject": "ada", "banned": 1})
        assert await unconfirmed(revocations.catch_up())
        revocations.check_not_banned("ada")
    await revocations.catch_up()
    with pytest.raises(Refusal, match="banned"):
        revocations.check_not_banned("ada")


async def test_a_read_that_a_failover_cuts_short_is_no_internal_error(private_redis, tmp_path):
    async with open_stack(private_redis.url, tmp_path) as stack:
        redis = (await stack.store()).redis
        reading = asyncio.ensure_future(redis.xread({"stream": "0"}, block=0))

        async def blocked():
            return (await redis.info("clients"))["blocked_clients"]

        await eventually(blocked)
        await redis.execute_command("REPLICAOF", "127.0.0.1", urlsplit(private_redis.url).port)
        with pytest.raises(ResponseError) as raised:
            await reading
    assert refusal_for(raised.value).reason == "STORE_UNAVAILABLE"


async def hasty_index(stack):
    """Return the index as a writer has it that doesn't wait: like one that was killed while it waited."""
    store = await Store.connect(Settings(**stack.settings | {"replica_acks": 0}))
    stack.exits.push_async_callback(store.close)
    return Index(store, keys.index(store))
