"""A lock for work that waits on the store."""

import asyncio
from types import TracebackType

from tablestream.infra.errors import CommonReason
from tablestream.infra.redis.failures import is_store_away


class FailFastLock(asyncio.Lock):
    """A lock whose waiters all fail at once if its holder finds Redis unavailable, and don't time out one by one."""

    _failures = 0

    async def __aenter__(self) -> None:
        failures = self._failures
        await self.acquire()
        if failures != self._failures:
            self.release()
            raise CommonReason.STORE_UNAVAILABLE()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is not None and is_store_away(error):
            self._failures += 1
        self.release()
