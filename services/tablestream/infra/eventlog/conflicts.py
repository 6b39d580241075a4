"""Optimistic concurrency: read, decide, append, and start again if somebody else appended first."""

import asyncio
import random

from tablestream.infra.errors import Reason

ATTEMPTS = 40
_PAUSE_STEP_SECONDS = 0.005


class ConflictRetry:
    """The backoff of one retry loop. It gives up with the reason `busy`, or never if there is none."""

    def __init__(self, busy: Reason | None = None, *, pauses: bool = True) -> None:
        """Turn `pauses` off where the loop holds a lock that urgent work waits for."""
        self._pauses = pauses
        self._busy = busy
        self._conflicts = 0

    async def pause(self) -> None:
        """Call after each conflict. The first is retried at once, and later ones after growing, random pauses."""
        self._conflicts += 1
        if self._busy is not None and self._conflicts == ATTEMPTS:
            raise self._busy()
        if self._pauses and self._conflicts > 1:
            await asyncio.sleep(random.random() * min(self._conflicts, ATTEMPTS) * _PAUSE_STEP_SECONDS)
