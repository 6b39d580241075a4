"""Backs up and restores a test's stack, and reads a store by other means than the backup's own."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

from tablestream.backup.cut import take_backup
from tablestream.backup.file import reading
from tablestream.backup.restore import check_usable, restore
from tablestream.infra.archive import Archive
from tablestream.infra.config.settings import Settings
from tablestream.infra.redis.store import Store
from tests.support.stack import open_stack


async def sibling(stack, redis_url=None):
    settings = stack.settings
    opening = open_stack(redis_url or settings["redis_url"], stack.folder, settings["broker_url"])
    other = await stack.exits.enter_async_context(opening)
    other.settings["signing_key"] = settings["signing_key"]
    return other


@asynccontextmanager
async def connected(stack):
    """Unlike `stack.store()`, it writes nothing, and doesn't stay to be taken for a running service."""
    store = await Store.connect(Settings(**stack.settings), checked=False)
    try:
        yield store
    finally:
        await store.close()


async def back_up(stack, file, max_pause=10):
    async with connected(stack) as store:
        return await take_backup(store, file, max_pause)


async def bring_back(stack, file):
    with reading(file) as saved:
        check_usable(saved, Settings(**stack.settings))
        async with connected(stack) as store:
            return await restore(store, saved, Archive.of(Settings(**stack.settings)))


async def command(stack, *words, **overrides):
    arguments = [sys.executable, "-m", "tablestream", "admin", *map(str, words)]
    options = {"env": stack.environment(**overrides), "cwd": stack.folder, "capture_output": True, "text": True}
    return await asyncio.to_thread(subprocess.run, arguments, timeout=120, **options)


async def contents(stack, pattern="*"):
    """Return every key's value by its name without the prefix, but for the ledger's epochs, which a restore adds."""
    prefix = f"{stack.settings['key_prefix']}:"
    async with connected(stack) as store:
        redis = store.redis
        readers = {
            b"string": redis.get,
            b"hash": redis.hgetall,
            b"set": redis.smembers,
            b"stream": redis.xrange,
            b"list": lambda key: redis.lrange(key, 0, -1),
            b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        }
        keys = [key.decode() async for key in redis.scan_iter(match=prefix + pattern, count=5000)]
        kinds = {key: await redis.type(key) for key in keys if not key.endswith("{scoring}:epochs")}
        return {key.removeprefix(prefix): await readers[kind](key) for key, kind in kinds.items() if kind != b"none"}
