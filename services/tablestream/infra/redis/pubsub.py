"""Listens to a fixed set of plain pub/sub channels, on one connection."""

from collections.abc import AsyncGenerator, Sequence

from redis.exceptions import TimeoutError as RedisTimeout

from tablestream.infra.redis.replication import node_client
from tablestream.infra.redis.store import BLOCK_MS, Store

MOST_UNANSWERED_PINGS = 10


async def listen(
    store: Store, channels: Sequence[str], patterns: Sequence[str] = ()
) -> AsyncGenerator[tuple[str, bytes] | None]:
    """Yield each message with its channel. None comes once subscribed, and whenever a second passes in silence.

    It raises when the connection breaks. Messages are lost until the caller listens again, so after the first None
    the caller should read the current state from the log.
    """
    redis = store.redis
    if store.clustered:
        redis = node_client(redis.get_random_node(), BLOCK_MS / 1000)  # A cluster passes every message to every node.
    try:
        async with redis.pubsub() as subscription:
            if channels:
                await subscription.subscribe(*channels)
            if patterns:
                await subscription.psubscribe(*patterns)
            unanswered = 0
            while True:
                message = await subscription.get_message(timeout=BLOCK_MS / 1000)
                if message is None:
                    # A connection that was cut off looks just like a quiet one, until it is pinged.
                    unanswered += 1
                    if unanswered > MOST_UNANSWERED_PINGS:
                        raise RedisTimeout("Redis stopped answering on the pub/sub connection")
                    await subscription.ping()
                    yield None
                    continue
                unanswered = 0
                if message["type"] in ("message", "pmessage"):
                    yield message["channel"].decode(), message["data"]
                elif message["type"].endswith("subscribe") and message["data"] == len(channels) + len(patterns):
                    yield None
    finally:
        if store.clustered:
            await redis.aclose()
