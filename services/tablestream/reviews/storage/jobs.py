"""Each review's way from wanted to kept. Whoever waits for one drives it, so a review that nobody wants lapses."""

import time
from enum import StrEnum
from typing import Any

from tablestream.api.v1.reviews_pb2 import Review
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.redis.store import Argument, Script, Store
from tablestream.reviews.settings import ReviewSettings
from tablestream.reviews.storage import keys

JOB_SECONDS = 600
"""For how long a job outlasts the last sign of a caller or a worker, and a failure is remembered."""
MOST_ATTEMPTS = 3

_WANT, _BEGIN, _REPORT = (
    Script(__file__, LEASES_LUA, "jobs.lua", f"{name}.lua") for name in ("want", "begin", "report")
)


class State(StrEnum):
    """How a review stands. `ADDED`, `OVERDUE` and `LOST` are told to one caller only, who sees to its task."""

    ABSENT = "absent"
    FULL = "full"
    """It is absent, and the backlog has no room for it."""
    ADDED = "added"
    WAITING = "waiting"
    OVERDUE = "overdue"
    """It has waited for another whole lease."""
    WORKING = "working"
    LOST = "lost"
    """Its worker has fallen silent."""
    FAILED = "failed"
    DONE = "done"


class Jobs:
    """The reviews in Redis. Nothing here needs to last: what is lost is worked out again."""

    def __init__(self, store: Store, settings: ReviewSettings) -> None:
        self._store = store
        self._settings = settings

    async def want(self, review_id: str, *, add: bool = False) -> tuple[State, bytes]:
        """Return a review's state, with its progress if it is `WORKING`, or the `Review` if it is `DONE`."""
        limits = self._settings.max_waiting_reviews, MOST_ATTEMPTS, int(add)
        state, value = await self._run(_WANT, review_id, *limits)
        return State(state.decode()), value

    async def begin(self, review_id: str) -> bool:
        """Return whether the worker that asks is to do this review."""
        return bool(await self._run(_BEGIN, review_id))

    async def note_progress(self, review_id: str, share: float) -> None:
        """Renew the worker's lease."""
        await self._run(_REPORT, review_id, "progress", share)

    async def fail(self, review_id: str) -> bool:
        """Give a review up for a while. Return whether it was unfinished."""
        return bool(await self._run(_REPORT, review_id, "failed"))

    async def finish(self, review_id: str, review: Review) -> bool:
        """Keep a review, if it is still wanted. Return whether it was."""
        kept = round(self._settings.review_kept_seconds * 1000), self._settings.max_kept_reviews
        return bool(await self._run(_REPORT, review_id, "review", review.SerializeToString(), *kept))

    async def count_unfinished(self) -> int:
        """Return how many reviews wait or are under way."""
        return int(await self._store.redis.zcount(keys.backlog(self._store), time.time() * 1000, "+inf"))

    async def _run(self, script: Script, review_id: str, *arguments: Argument) -> Any:
        store = self._store
        names = [keys.job(store, review_id), keys.backlog(store), keys.review(store, review_id), keys.kept(store)]
        lease_ms = round(self._settings.review_lease_seconds * 1000)
        return await store.run(script, names, [lease_ms, lease_ms + JOB_SECONDS * 1000, *arguments], lasting=False)
