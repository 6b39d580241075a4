"""Each partition's time, on Redis's clock, and the outages during which nobody could move there."""

import time

from tablestream.engine.keys import Keys
from tablestream.engine.settings import EngineSettings
from tablestream.infra.store import Script, Store

_BEAT = Script(__file__, "heartbeat.lua")


class Heartbeat:
    """One partition's. Between beats the time is reckoned from the last answer, so it may lag but is never early."""

    def __init__(self, store: Store, keys: Keys, partition: int, settings: EngineSettings) -> None:
        self._store = store
        self._keys = [keys.heartbeats[partition], keys.due[partition]]
        self._settings = settings
        self._offset_ms = (time.time() - time.monotonic()) * 1000
        self._replicated_until = 0.0
        self._fresh_until = 0.0
        self._outages: list[tuple[int, int]] = []

    @property
    def fresh(self) -> bool:
        """Whether the last beat is so recent that no outage can have gone unnoticed. If not, `beat` before deciding."""
        return time.monotonic() < self._fresh_until

    def now(self) -> int:
        """Return the time in milliseconds since 1970."""
        return int(time.monotonic() * 1000 + self._offset_ms)

    def outage_since(self, time_ms: int) -> int:
        """Return for how many milliseconds the partition has been unserved since then."""
        if not self._outages or self._outages[-1][1] <= time_ms:
            return 0
        return sum(end - max(start, time_ms) for start, end in self._outages if end > time_ms)

    async def beat(self, lease_at_most: int = 0) -> list[bytes]:
        """Tell Redis that the partition is served, and return the due work that this leased."""
        settings, sent = self._settings, time.monotonic()
        if self._store.replicated and sent > self._replicated_until:
            # While its replicas are away a partition takes no moves, and that is an outage too.
            await self._store.confirmed(self._keys[0], "EXISTS", self._keys[0])
            self._replicated_until = sent + settings.outage_seconds / 5
        arguments = [int(settings.outage_seconds * 1000), int(settings.lease_seconds * 1000), lease_at_most]
        now, outages, leased = await self._store.run(_BEAT, self._keys, arguments, lasting=False)
        self._offset_ms = now - time.monotonic() * 1000
        self._fresh_until = sent + settings.outage_seconds / 2
        self._outages = [(int(start), int(end)) for start, end in (pair.split(b"-") for pair in outages.split())]
        return list(leased)
