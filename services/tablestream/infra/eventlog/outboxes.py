"""Finds work in outboxes: streams from which each entry is removed once it has been dealt with."""

import asyncio
import time
from collections.abc import Sequence

from tablestream.infra.redis.store import BLOCK_MS, Store


async def lengths(store: Store, outboxes: Sequence[str]) -> list[int]:
    """Return how many entries wait in each."""
    async with store.redis.pipeline(transaction=False) as pipeline:
        for outbox in outboxes:
            pipeline.xlen(outbox)
        return list(await pipeline.execute())


async def rest(store: Store, outboxes: Sequence[str], poll_seconds: float, *, until_entry: bool = False) -> None:
    """Pause, and then wait for an entry: up to `BLOCK_MS`, unless `until_entry`."""
    await asyncio.sleep(poll_seconds)
    # A blocking read can't span a cluster's slots, and one for each outbox would take a connection each.
    while not store.clustered:
        if await store.redis.xread(dict.fromkeys(outboxes, 0), count=1, block=BLOCK_MS) or not until_entry:
            return


async def backlog(store: Store, outboxes: Sequence[str]) -> tuple[int, float]:
    """Return how many entries wait in all, and for how many seconds the oldest has."""
    async with store.redis.pipeline(transaction=False) as pipeline:
        for outbox in outboxes:
            pipeline.xlen(outbox)
            pipeline.xrange(outbox, count=1)
        replies = await pipeline.execute()
    posted = [int(oldest[0][0].partition(b"-")[0]) / 1000 for oldest in replies[1::2] if oldest]
    return sum(replies[::2]), max([0, *(time.time() - moment for moment in posted)])
