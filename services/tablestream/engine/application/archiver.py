"""Moves one title's finished matches from Redis to the archive."""

import asyncio
import math
import time
from collections.abc import Sequence

import structlog

from tablestream.engine.domain.due_work import Compaction
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.archive_queue import SEARCH
from tablestream.engine.storage.log import MatchLog
from tablestream.engine.storage.packing import PACKED
from tablestream.errors import PlainError
from tablestream.infra.archive import AT_ONCE, ArchiveAway
from tablestream.infra.config.settings import ArchiveSettings
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.telemetry.metrics import Metrics

_POLLS_A_LOOK = 5
_log = structlog.get_logger()


def compaction_delay(settings: EngineSettings, archive: ArchiveSettings) -> float:
    """Return how many seconds after its end a match is compacted, which is also when it is queued for the archive."""
    return min(settings.retry_period_seconds, archive.archive_after_seconds if archive.archive_url else math.inf)


class Archiver:
    """Compacts matches and archives them. Every step can be repeated, and works on a full Redis."""

    def __init__(
        self, log: MatchLog, title_id: str, settings: EngineSettings, archive: ArchiveSettings, metrics: Metrics
    ) -> None:
        self._log = log
        self._queue = log.archive_queue
        self._title_id = title_id
        self._settings = settings
        self._after_ms = int(archive.archive_after_seconds * 1000)
        self._lease_ms = int(settings.lease_seconds * 1000)
        self._compacts_early = compaction_delay(settings, archive) < settings.retry_period_seconds
        self._moved = metrics.counter("matches_archived", "Matches moved to the archive.", title=title_id)
        self._failures = metrics.counter("archive_failures", "Failed attempts to archive.", title=title_id)

    async def run(self) -> None:
        """Archive what is due, for ever."""
        await self._queue.add([SEARCH])
        while True:
            due = await self._queue.lease(self._ended_by(), self._lease_ms, AT_ONCE)
            try:
                if due:
                    await self._attend(due)
            except ArchiveAway as error:
                self._failures.inc()
                _log.warning("finished matches stay in Redis for now", title=self._title_id, cause=str(error))
                await asyncio.sleep(self._settings.lease_seconds)
            if len(due) < AT_ONCE:
                await asyncio.sleep(self._settings.poll_seconds * _POLLS_A_LOOK)

    async def measure(self, scrape: Metrics) -> None:
        """Tell how many matches wait, with those that are leased."""
        waiting = await self._queue.count(self._ended_by() + self._lease_ms)
        scrape.gauge("archive_backlog", "Matches that are due for the archive.", title=self._title_id).set(waiting)

    async def compact(self, work: Compaction) -> None:
        """Compact a match that is due for it."""
        await self._log.compact(work, keep_requests=self._compacts_early)

    async def compact_due(self, partitions: Sequence[int], early_seconds: float = 0) -> int:
        """Compact all that is due, or will be so soon, without the leases that a full Redis refuses. Count them."""
        count = 0
        for partition in partitions:
            async for work in self._queue.compactions(partition, _now_ms() + early_seconds * 1000):
                await self._log.compact(work, keep_requests=self._compacts_early or early_seconds > 0)
                count += 1
        return count

    async def archive_all(self) -> int:
        """Archive every match that is old enough, queued or not, and return how many those were."""
        if await self._log.channels.has_legacy(afresh=True):
            raise PlainError("An engine of release 0.1.0 is running, and couldn't read archived matches. Upgrade it.")
        moved = 0
        async for page in self._queue.finished():
            if page:
                await self._log.objects.claim()
            await self._queue.add(page)
            for start in range(0, len(page), AT_ONCE):
                moved += sum(await asyncio.gather(*map(self._archive, page[start : start + AT_ONCE])))
        return moved

    async def _attend(self, due: list[str]) -> None:
        if await self._log.channels.has_legacy():
            # A replica of release 0.1.0 can't read an archived match, and doesn't queue those that it compacts.
            await self._queue.move(SEARCH, self._ended_by() + self._lease_ms)
            await asyncio.sleep(self._settings.lease_seconds)
            return
        if SEARCH in due:
            due = [member for member in due if member != SEARCH]
            async for page in self._queue.finished():
                await self._queue.add(page)
                await self._queue.move(SEARCH, self._ended_by() + self._lease_ms)
            await self._queue.move(SEARCH, math.inf)
        if not due:
            return
        await self._log.objects.claim()
        outcomes = await asyncio.gather(*map(self._archive, due), return_exceptions=True)
        for match_id, outcome in zip(due, outcomes, strict=True):
            if isinstance(outcome, ArchiveAway):
                raise outcome
            if isinstance(outcome, Exception):
                self._failures.inc()
                _log.warning("a match wasn't archived", match_id=match_id, reason=refusal_for(outcome).reason)

    async def _archive(self, match_id: str) -> bool:
        """Archive a queued match if it is old enough, and return whether this did."""
        stored = await self._log.stored(match_id)
        moved = False
        if stored and self._log.pointer_in(match_id, stored) is None:
            ended = (await self._log.entries_in(stored))[-1].record.entry.time.ToMilliseconds()
            if ended > self._ended_by():
                await self._queue.move(match_id, ended)
                return False
            if PACKED not in stored[0][1]:
                retried = _now_ms() < ended + self._settings.retry_period_seconds * 1000
                await self._log.compact(Compaction(match_id), keep_requests=retried)
                stored = await self._log.stored(match_id)
            moved = await self._log.archive(match_id, stored)
            self._moved.inc(moved)
        await self._queue.remove(match_id)
        return moved

    def _ended_by(self) -> int:
        return _now_ms() - self._after_ms


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
