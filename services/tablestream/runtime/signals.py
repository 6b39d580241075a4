"""Runs a long-lived command until it is told to stop."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import uvloop

from tablestream.infra.rpc.event_loop import EventLoop

T = TypeVar("T")


def run_until_stopped(work: Callable[[], Coroutine[Any, Any, T]]) -> T | None:
    """Run `work`, and cancel it once on Ctrl-C, SIGTERM or a hang-up, so that it cleans up. Then return None."""

    async def guarded() -> T | None:
        task = asyncio.create_task(work())

        def stop() -> None:
            if not task.cancelling():
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    # A collection stops every match. Young ones stay small, at about ten milliseconds, and full ones are made rare.
    gc.set_threshold(8000, 1, 1000)
    # The event loop gives up the interpreter's lock many times a move. A thread that computes keeps it this long.
    sys.setswitchinterval(0.0002)
    return uvloop.run(guarded(), loop_factory=EventLoop)
