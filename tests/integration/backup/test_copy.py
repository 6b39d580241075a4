"""What is in Redis comes back as it was at one moment."""

import asyncio
import os
from contextlib import asynccontextmanager
from itertools import count

import pytest

from tablestream.backup import cut
from tablestream.backup.copying import Copier
from tablestream.backup.file import reading
from tablestream.errors import PlainError
from tablestream.infra.redis.lua import Script
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tests.integration.backup.stores import back_up, bring_back, command, connected, contents, sibling
from tests.support.redis_cluster import redis_cluster
from tests.support.stack import eventually

TAGS = ["a", "b", "c", "d", "e", "f"]
OTHER_SERVER = os.environ.get("TABLESTREAM_TEST_OTHER_REDIS_SERVER")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with redis_cluster(tmp_path_factory.mktemp("cluster"), node_timeout_ms=60_000) as running:
        yield running


async def fill(stack):
    """Store keys of every type, each longer than a page, and a stream that a group is in the middle of."""
    store = await stack.store()
    async with store.redis.pipeline(transaction=False) as pipeline:
        pipeline.set(store.key("a", "string"), bytes(range(256)), px=3_600_000)
        pipeline.set(store.key("a", "empty"), b"")
        pipeline.hset(store.key("b", "hash"), mapping={f"field {n}": bytes([n % 256]) for n in range(1500)})
        scores = {"far": float("inf"), "third": 1 / 3, "time": 1_798_165_753_123_457}
        pipeline.zadd(store.key("c", "zset"), scores | {f"é{n}": -n for n in range(1500)})
        pipeline.rpush(store.key("d", "list"), *range(1000))
        pipeline.sadd(store.key("e", "set"), *(f"m{n}" for n in range(1500)))
        for version in range(1, 1001):
            pipeline.xadd(store.key("f", "log"), {"t": version, "e": b"\xff\x00"}, f"{version}-0")
        for number in range(1, 6):
            pipeline.xadd(store.key(0, "outbox"), {"e": number}, f"{number}-0")
        pipeline.xadd(store.key(1, "outbox"), {"e": 1}, "77-3")
        pipeline.xdel(store.key(1, "outbox"), "77-3")
        await pipeline.execute()
    await store.redis.xgroup_create(store.key(0, "outbox"), "scoring", "0")
    await store.redis.xreadgroup("scoring", "worker", {store.key(0, "outbox"): ">"}, count=3)
    await store.redis.xack(store.key(0, "outbox"), "scoring", "1-0")


async def assert_same(source, copy):
    assert await contents(copy) == await contents(source)
    async with connected(copy) as store:
        redis, outbox = store.redis, store.key(0, "outbox")
        assert 3_000_000 < await redis.pttl(store.key("a", "string")) <= 3_600_000
        assert await redis.pttl(store.key("b", "hash")) == -1
        held = await redis.xpending_range(outbox, "scoring", "-", "+", 10)
        assert [(each["message_id"], each["consumer"]) for each in held] == [(b"2-0", b"worker"), (b"3-0", b"worker")]
        ((_, unread),) = await redis.xreadgroup("scoring", "another", {outbox: ">"})
        assert [entry_id for entry_id, _ in unread] == [b"4-0", b"5-0"]
        assert (await redis.xinfo_stream(store.key(1, "outbox")))["last-generated-id"] == b"77-3"


async def there_and_back(stack, file, url, **settings):
    await fill(stack)
    await back_up(stack, file)
    there, back = await sibling(stack, url), await sibling(stack)
    there.settings |= settings
    await bring_back(there, file)
    await back_up(there, file)
    await bring_back(back, file)
    before = await contents(there)
    await assert_same(stack, back)
    return there, before


async def test_every_kind_of_key_goes_to_a_cluster_and_back(stack, file, cluster):
    _, held = await there_and_back(stack, file, cluster.url, replica_acks=1)
    assert {key: value for key, value in held.items() if not key.endswith(":fence")} == await contents(stack)
    assert len({cluster.primary_of(f"{{{tag}}}") for tag in TAGS}) == 3


@pytest.mark.skipif(not OTHER_SERVER, reason="TABLESTREAM_TEST_OTHER_REDIS_SERVER names no second redis-server")
async def test_every_kind_of_key_goes_to_another_release_of_redis_and_back(stack, file, tmp_path, monkeypatch):
    monkeypatch.setattr("tablestream.runtime.embedded.redis_server.find_redis_server", lambda: OTHER_SERVER)
    with EmbeddedRedis(tmp_path / "other") as other:
        there, _ = await there_and_back(stack, file, other.url)
        await assert_same(stack, there)


async def test_throwaway_keys_and_other_peoples_are_left_out(stack, file):
    store, prefix = await stack.store(), stack.settings["key_prefix"]
    left_out = [store.key(1, "rate", "x"), store.key(1, "fence"), store.key("talk", "engine", "t", "replicas")]
    left_out += [store.key(1, "engine", "t", "presence", "m"), f"{prefix}:broker:bots", f"{prefix}x:{{a}}:key"]
    for key in [*left_out, store.key("unheard", "of")]:
        await store.redis.set(key, "value")
    await back_up(stack, file)
    with reading(file) as saved:
        assert saved.keys == {b"{unheard}:of"}


async def test_keys_that_change_after_they_were_copied_come_back_as_they_were_last(stack, target, file, monkeypatch):
    store = await stack.store()
    redis, settle = store.redis, cut._settle
    grown, trimmed, holed, reborn, gone, retyped = (store.key(tag, "log") for tag in TAGS)
    for key in (grown, trimmed, holed, reborn, gone, retyped):
        for version in (1, 2, 3):
            await redis.xadd(key, {"e": version}, f"{version}-0")

    async def change_first(*arguments):
        await redis.delete(reborn)
        for version in (1, 2, 3):
            await redis.xadd(reborn, {"e": "another history"}, f"{version}-0")
        for key in (grown, holed, reborn):
            await redis.xadd(key, {"e": 4}, "4-0")
        await redis.xdel(holed, "2-0")
        await redis.xadd(trimmed, {"z": "archive"}, "3-1", maxlen=1, approximate=False)
        await redis.delete(gone)
        await redis.set(retyped, "text")
        await redis.set(store.key("new", "key"), "text")
        return await settle(*arguments)

    monkeypatch.setattr(cut, "_settle", change_first)
    await back_up(stack, file)
    await bring_back(target, file)
    assert await contents(target) == await contents(stack)
    with reading(file) as saved:
        pieces = [piece for frame in saved.frames() for piece in frame if piece.key == b"{a}:log"]
    assert [len(piece.entries) for piece in pieces] == [3, 1], "a log that only grew is not copied twice"


@asynccontextmanager
async def relay(stack):
    """Write 1, 2, 3… to each tag in turn. At any one moment, the logs together hold every number up to the highest."""
    store, written = await stack.store(), []

    async def run():
        for number in count(1):
            tag = TAGS[number % len(TAGS)]
            await store.run(Script(__file__, "step.lua"), [store.key(tag, "log"), store.key(tag, "last")], [number])
            written.append(number)

    task = asyncio.create_task(run())
    try:
        await eventually(lambda: len(written) > 20)
        yield written
        assert not task.done()
    finally:
        task.cancel()


@pytest.mark.parametrize("clustered", [False, True])
async def test_a_backup_is_one_cut_through_writes_that_never_stop(stack, target, file, cluster, clustered):
    source = await sibling(stack, cluster.url) if clustered else stack
    async with relay(source) as written:
        before = len(written)
        await back_up(source, file)
        after = len(written)
        await eventually(lambda: len(written) > after + 1)
    await bring_back(target, file)
    found = await contents(target)
    logs = {tag: [int(fields[b"n"]) for _, fields in found[f"{{{tag}}}:log"]] for tag in TAGS}
    numbers = sorted(number for log in logs.values() for number in log)
    assert numbers == list(range(1, len(numbers) + 1))
    assert before <= len(numbers) <= after + 1
    assert all(int(found[f"{{{tag}}}:last"]) == log[-1] for tag, log in logs.items())


async def test_a_pause_that_runs_out_ends_by_itself_and_gives_no_backup(stack, file, monkeypatch):
    await back_up(await started(stack), file)
    earlier, copy = file.read_bytes(), Copier.copy
    async with relay(stack) as written:

        async def slowly(self, names):
            seen = len(written)
            await eventually(lambda: len(written) > seen + 2)
            async for pieces in copy(self, names):
                yield pieces

        monkeypatch.setattr(Copier, "copy", slowly)
        monkeypatch.setattr(cut, "_REST_SECONDS", 0)
        with pytest.raises(PlainError, match=r"within a pause of 0\.05 s"):
            await back_up(stack, file, max_pause=0.05)
    assert file.read_bytes() == earlier
    assert list(file.parent.glob(".saved*")) == []


async def test_a_restore_waits_for_a_replica_that_lags(stack, file, cluster):
    await back_up(await started(stack), file)
    target = await sibling(stack, cluster.url)
    marker = f"{target.settings['key_prefix']}:{{store}}"
    primary, replica = cluster.primary_of(marker), cluster.replica_of(marker)
    replica.pause()
    try:
        restoring = asyncio.create_task(command(target, "restore", file, replica_acks=1, redis_timeout_seconds=None))
        await eventually(lambda: primary.ask("EXISTS", marker), 60)
        await asyncio.sleep(3)  # A move would have waited for 1.25 s.
    finally:
        replica.unpause()
    done = await restoring
    assert done.returncode == 0, done.stderr


async def test_a_restore_that_no_replica_confirms_says_so_and_can_be_run_again(stack, target, file):
    await back_up(await started(stack), file)
    failed = await command(target, "restore", file, replica_acks=2)
    assert "can be run again. Redis's replicas didn't confirm it in time" in failed.stderr
    assert (await command(target, "restore", file)).returncode == 0


async def test_a_failover_during_a_backup_gives_none(stack, file, cluster, monkeypatch):
    source, settle = await started(await sibling(stack, cluster.url)), cut._settle

    async def fail_over_first(*arguments):
        await asyncio.to_thread(cluster.fail_over, "{a}")
        return await settle(*arguments)

    monkeypatch.setattr(cut, "_settle", fail_over_first)
    with pytest.raises(PlainError, match="during the backup"):
        await back_up(source, file)
    assert not file.exists()
    await asyncio.to_thread(cluster.wait_until_whole)


async def started(stack):
    await stack.store()
    return stack
