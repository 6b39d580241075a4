"""Rate limits that hold across replicas."""

import hashlib
import time
from dataclasses import dataclass, field

from redis.exceptions import OutOfMemoryError

from tablestream.infra.errors import RETRY_AFTER, CommonReason
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.store import Script, Store

_TAKE = Script(__file__, "take_tokens.lua")
_MAX_CALLERS = 50_000


@dataclass(slots=True)
class _Share:
    calls: int = 0
    empty_until: float = 0
    refilling: FailFastLock = field(default_factory=FailFastLock)


class RateLimit:
    """A token bucket for each caller, in Redis.

    A replica takes calls out of a bucket a twentieth of the burst at a time, so that most calls cost no round trip.
    No call is made that wasn't taken, so the rate holds however many replicas there are.
    """

    def __init__(self, store: Store, name: str, per_second: float, burst: int) -> None:
        """`name` says what is counted, in the plural, as it will stand in a refusal: "calls"."""
        self._store = store
        self._name = name
        self._per_second = per_second
        self._burst = burst
        self._shares: LruCache[str, _Share] = LruCache(_MAX_CALLERS)

    async def take(self, who: str) -> None:
        """Count one call, or refuse it."""
        share = self._shares.get_or_add(who, _Share)
        if not share.calls:
            async with share.refilling:
                if not share.calls:
                    await self._refill(who, share)
        share.calls -= 1

    async def _refill(self, who: str, share: _Share) -> None:
        if share.empty_until <= time.monotonic():
            digest = hashlib.blake2b(f"{self._name} {who}".encode(), digest_size=12).hexdigest()
            key = self._store.key(self._store.partition_of(digest), "rate", digest)
            block = max(1, self._burst // 20)
            try:
                arguments = [self._per_second, self._burst, block]
                share.calls, wait_ms = await self._store.run(_TAKE, [key], arguments, lasting=False)
            except OutOfMemoryError:
                share.calls, wait_ms = block, 0  # A full store can still be read.
            share.empty_until = time.monotonic() + wait_ms / 1000
        if not share.calls:
            wait_ms = max(1, round((share.empty_until - time.monotonic()) * 1000))
            raise CommonReason.RATE_LIMITED(
                f"Too many {self._name}: the limit is {self._per_second:g} a second, or {self._burst} at once. "
                f"Try again in {wait_ms} ms.",
                limit=f"{self._per_second:g}",
                burst=self._burst,
                **{RETRY_AFTER: wait_ms},
            )
