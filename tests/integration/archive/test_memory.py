"""What Redis keeps for good, and the ways out of a Redis that is full."""

import pytest
import redis

from tablestream.engine.storage.keys import Keys
from tests.integration.archive.matches import TITLE, finished, place_of, reaches
from tests.integration.backup.stores import back_up, bring_back, command, connected, sibling
from tests.integration.matchmaking.club import Club
from tests.support.stack import open_stack, refusal

COUNT = 300


@pytest.fixture
async def stack(private_redis, broker_url, tmp_path):
    async with open_stack(private_redis.url, tmp_path, broker_url) as opened:
        yield opened


@pytest.fixture
def server(private_redis):
    with redis.Redis.from_url(private_redis.url) as client:
        yield client


def bytes_each(server, pattern):
    """Return the `used_memory` that deleting these keys frees, for each. In one script, nothing else counts."""
    script = """
        local function used() return string.match(redis.call('INFO', 'memory'), 'used_memory:(%d+)') end
        local keys = redis.call('KEYS', ARGV[1])
        redis.set_repl(redis.REPL_NONE)
        used()
        local before = used()
        for _, key in ipairs(keys) do redis.call('DEL', key) end
        return before - used()
    """
    return server.eval(script, 0, pattern) / COUNT


async def test_a_player_takes_under_a_kilobyte_also_after_a_restore(stack, server, tmp_path):
    replica, club = await stack.start("matchmaking"), Club(stack)
    for number in range(COUNT):
        await club.player(f"A player, number {number}")
    await replica.stop()
    await back_up(stack, tmp_path / "backup")
    await bring_back(target := await sibling(stack), tmp_path / "backup")
    for each in (stack, target):
        assert 200 < bytes_each(server, f"{each.settings['key_prefix']}:{{accounts}}:*") < 1000


async def test_an_archived_match_takes_under_a_kilobyte_also_after_a_restore(stack, folder, server, tmp_path):
    match = await finished(stack, replica := await stack.replica(TITLE, archive_url=None, retry_period_seconds=0))
    await reaches(stack, "compacted", match)
    await replica.stop()
    async with connected(stack) as store:
        keys = Keys(store, TITLE)
        for number in range(1, COUNT):
            await store.redis.copy(keys.log(match.id), keys.log(f"{number:020d}"))
    assert f"({COUNT})" in (await command(stack, "archive")).stdout
    await command(stack, "backup", "all.backup")
    await command(target := await sibling(stack), "restore", "all.backup", archive_url=folder.as_uri())
    for each in (stack, target):
        assert 200 < bytes_each(server, f"{each.settings['key_prefix']}:*:log:*") < 1000


async def test_engines_compact_and_archive_on_a_full_redis(stack, folder, server):
    first = await stack.replica(TITLE, archive_url=None)
    match = await finished(stack, first)
    export, running = await match.export(), await match.engine.create()
    await first.stop()
    async with connected(stack) as store:
        due = Keys(store, TITLE).due[store.partition_of(match.id)]
        await store.redis.zadd(due, {f"{match.id} compact": 1}, xx=True)
    server.config_set("maxmemory", 1)

    await stack.replica(TITLE, archive_url=None, outage_seconds=2)
    await reaches(stack, "compacted", match)
    replica = await stack.replica(TITLE)
    await reaches(stack, "archive", match)
    assert await match.on(replica).export() == export
    assert (await refusal(running.on(replica).control(running.service, "pause"))).reason == "STORE_FULL"


async def test_an_operator_backs_up_compacts_and_archives_a_full_redis(stack, folder, server):
    replica = await stack.replica(TITLE, archive_url=None)
    matches = [await finished(stack, replica) for _ in range(2)]
    export = await matches[0].export()
    await replica.stop()
    server.config_set("maxmemory", 1)

    taken = await command(stack, "backup", "full.backup")
    assert taken.returncode == 0, taken.stderr
    assert "Compacted finished matches (2)" in (await command(stack, "archive", archive_url=None)).stdout
    assert await place_of(stack, matches[0]) == "compacted"
    assert "Moved finished matches (2)" in (await command(stack, "archive")).stdout
    assert await place_of(stack, matches[0]) == "archive"

    server.config_set("maxmemory", 0)
    await bring_back(target := await sibling(stack), stack.folder / "full.backup")
    for each in (stack, target):
        assert await matches[0].on(await each.replica(TITLE)).export() == export
