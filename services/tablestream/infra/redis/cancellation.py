"""Keeps redis-py from swallowing a task's cancellation.

It sends each command inside `asyncio.wait_for`, which on Python 3.11 drops a cancellation that arrives just as the
sending ends. A stream that was unwatched, revoked or drained at that moment would go on.
"""

import asyncio
import sys
from functools import cache
from typing import Any


@cache
def _heeding(kind: Any) -> Any:
    class Heeding(kind):  # type: ignore[misc]
        async def send_packed_command(self, *arguments: Any, **options: Any) -> None:
            task: Any = asyncio.current_task()
            before = task.cancelling()
            await super().send_packed_command(*arguments, **options)
            if task.cancelling() > before:
                await self.disconnect(nowait=True)  # Nobody will read the reply.
                raise asyncio.CancelledError

    return Heeding


def heed_cancellations(redis: Any, *, clustered: bool) -> None:
    """Patch a client so that it never swallows a cancellation. Call it before the client connects."""
    if sys.version_info >= (3, 12):
        return
    if clustered:
        options = redis.nodes_manager.connection_kwargs
        options["connection_class"] = _heeding(options["connection_class"])
    for maker in redis.nodes_manager.startup_nodes.values() if clustered else [redis.connection_pool]:
        maker.connection_class = _heeding(maker.connection_class)
