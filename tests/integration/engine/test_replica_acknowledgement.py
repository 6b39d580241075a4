"""With replica acknowledgement on, nothing acts on an entry that a failover could undo."""

import asyncio

import grpc
import pytest

from tablestream.engine.storage.keys import Keys
from tablestream.infra.errors import Refusal
from tests.support.redis_cluster import redis_cluster
from tests.support.stack import eventually, open_stack, refusal, refusal_in


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with redis_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
async def stack(cluster, redis_url, tmp_path):
    await asyncio.to_thread(cluster.wait_until_whole)
    async with open_stack(cluster.url, tmp_path) as stack:
        stack.settings |= {"replica_acks": 1, "redis_timeout_seconds": 4, "outage_seconds": 600}
        yield stack


async def retried(call):
    async def attempt():
        try:
            return await call()
        except grpc.aio.AioRpcError as error:
            assert error.code() == grpc.StatusCode.UNAVAILABLE, refusal_in(error)

    return await eventually(attempt, 90)


async def test_an_entry_that_the_replica_lacks_is_not_acknowledged_shown_or_read(stack, cluster, lanterns):
    match = await retried(lanterns.create)
    other = match.on(await stack.replica("lanterns"))
    seat, decision = await retried(match.asked)
    stream = other.watch(seat)
    await stream.next()
    store = await stack.store()
    log = Keys(store, "lanterns").log(match.id)
    replica = await asyncio.to_thread(cluster.replica_of, log)

    await asyncio.to_thread(replica.pause)
    try:
        waiting = asyncio.create_task(stream.next())
        assert (await refusal(match.act(seat, decision, request_id="r"))).reason == "OUTCOME_UNKNOWN"
        assert await store.redis.xlen(log) == 2
        for side in (match, other):
            for call in (side.act(seat, decision, request_id="r"), side.get()):
                assert (await refusal(call)).reason == "OUTCOME_UNKNOWN"
        with pytest.raises(Refusal):
            await store.confirmed(log, "XLEN", log)
        assert not waiting.done()
    finally:
        await asyncio.to_thread(replica.unpause)

    assert await retried(lambda: match.act(seat, decision, request_id="r")) == 2
    assert (await waiting).version == 2


async def test_acknowledged_moves_outlive_their_primary(stack, cluster, lanterns):
    match = await retried(lanterns.create)
    stream = match.watch(after_version=0)
    await stream.next()
    primary = await asyncio.to_thread(cluster.primary_of, key := Keys(await stack.store(), "lanterns").log(match.id))
    assert [await retried(match.step) for _ in range(3)] == [2, 3, 4]

    await asyncio.to_thread(primary.kill)
    assert await asyncio.to_thread(cluster.primary_of, key) is not primary
    await asyncio.to_thread(primary.start)
    await asyncio.to_thread(cluster.wait_until_whole)

    assert (await retried(match.get)).version == 4
    last = await retried(match.finish)
    updates = await stream.rest()
    assert [update.version for update in updates] == list(range(2, last.version + 1))
    assert not any(update.reset for update in updates)
