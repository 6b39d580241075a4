"""Streams are ended by cancelling their tasks, so no cancellation may be lost."""

import asyncio


async def test_a_task_ends_at_whatever_point_of_a_call_to_redis_it_is_cancelled(stack):
    store = await stack.store()

    async def read_and_wait():
        await store.redis.get(store.key("store"))
        await asyncio.Future()

    for turns in range(15):
        assert await store.redis.exists(store.key("store")) == 1  # Also leaves a connection ready.
        task = asyncio.create_task(read_and_wait())
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        assert (await asyncio.wait([task], timeout=10))[0], f"it outlived a cancellation after {turns} turns"
