"""Measures how a backup's pause follows the size of the store, while 100 logs are being written to."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from tablestream.backup.cut import take_backup
from tablestream.infra.config.settings import Settings
from tablestream.infra.redis.store import Store
from tablestream.runtime.embedded.redis_server import EmbeddedRedis

SIZES = (1000, 10_000)
RUNNING = 100
RUNS = 3


async def add(store: Store, numbers: range, size: int) -> None:
    redis: Any = store.redis
    async with redis.pipeline(transaction=False) as pipeline:
        for number in numbers:
            pipeline.xadd(store.key(number % store.partitions, "log", str(number)), {"e": os.urandom(size)})
        await pipeline.execute()


async def keep_writing(store: Store) -> None:
    while True:
        await add(store, range(RUNNING), 100)
        await asyncio.sleep(0.1)


async def measure(url: str, file: Path) -> None:
    store, stored = await Store.connect(Settings(redis_url=url)), 0
    writer = asyncio.create_task(keep_writing(store))
    for size in SIZES:
        for start in range(stored, size, 500):
            await add(store, range(start, start + 500), 2000)
        stored, pauses, totals = size, [], []
        for _ in range(RUNS):
            started = time.monotonic()
            pauses.append((await take_backup(store, file, 1)).pause_seconds)
            totals.append(time.monotonic() - started)
        print(f"{size} logs: backup {statistics.median(totals):.2f} s, pause {statistics.median(pauses) * 1000:.0f} ms")
    writer.cancel()
    await store.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, EmbeddedRedis(Path(folder) / "redis") as server:
        asyncio.run(measure(server.url, Path(folder) / "backup"))
