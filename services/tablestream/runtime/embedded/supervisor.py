"""Keeps child processes running."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol

import structlog

from tablestream.errors import PlainError
from tablestream.runtime.embedded.children import Child

_GRACE_SECONDS = 5
_log = structlog.get_logger()


class Restartable(Protocol):
    """What the supervisor needs of a child process or an embedded server."""

    @property
    def alive(self) -> bool: ...

    def start(self) -> None: ...


async def keep_alive(name: str, process: Restartable) -> None:
    """Start a process again whenever it has ended, for ever."""
    while True:
        await asyncio.sleep(1)
        if not process.alive:
            _log.warning("a process ended, and is started again", process=name)
            try:
                # Not in a thread, which could go on to start it after we have been told to stop.
                process.start()
            except PlainError as error:
                _log.error("it didn't start", process=name, cause=str(error))


@asynccontextmanager
async def supervising(children: Sequence[Child]) -> AsyncIterator[None]:
    """Run children until the block ends, and then stop them together."""
    keepers = [asyncio.create_task(keep_alive(child.name, child)) for child in children]
    try:
        for child in children:
            child.start()
        yield
    finally:
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*(asyncio.to_thread(child.stop, _GRACE_SECONDS) for child in children))
