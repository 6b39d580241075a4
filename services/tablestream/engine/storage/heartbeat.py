"""Each partition's time, on Redis's clock, and the outages during which nobody could move there."""

import sys
import time
from collections.abc import Sequence

from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.keys import Keys
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.ingress import IngressProbe
from tablestream.infra.load.lag import Lag
from tablestream.infra.redis.store import Script, Store

RECONNECT_SECONDS = 3
"""Clocks stand for so long after an absence, since clients pause between their attempts to connect."""

_BEAT = Script(__file__, LEASES_LUA, "heartbeat.lua")


class Heartbeat:
    """Records that some partitions are being served, and keeps their time and their outages.

    One script must be able to reach them all. Between beats the time is an estimate, which may lag behind Redis's clock
    but is never ahead of it.
    """

    def __init__(
        self,
        store: Store,
        keys: Keys,
        partitions: Sequence[int],
        settings: EngineSettings,
        ingress: IngressProbe,
        lag: Lag,
    ) -> None:
        self._lag = lag
        self._stall_told = (float("-inf"), float("-inf"))
        self._starting = True
        self._store = store
        self._ingress = ingress
        self.partitions = partitions
        self._keys = [key for partition in partitions for key in (keys.heartbeats[partition], keys.due[partition])]
        self._settings = settings
        self._offset_ms = (time.time() - time.monotonic()) * 1000
        self._replicated_until = 0.0
        self._fresh_until = 0.0
        self._outages_as_stored = b""
        self._outages: dict[int, list[tuple[int, int]]] = {}

    @property
    def fresh(self) -> bool:
        """Whether the last beat is so recent that no outage can have gone unnoticed. If not, `beat` before deciding."""
        (start, end), (start_told, end_told) = self._lag.latest_stall(), self._stall_told
        told = end == end_told or (start == start_told and time.perf_counter() < end_told)
        return told and time.monotonic() < self._fresh_until

    def now(self) -> int:
        """Return the time in milliseconds since 1970."""
        return int(time.monotonic() * 1000 + self._offset_ms)

    def outage_since(self, partition: int, time_ms: int) -> int:
        """Return for how many milliseconds a partition has been unserved since then."""
        outages = self._outages.get(partition)
        if not outages or outages[-1][1] <= time_ms:
            return 0
        now = self.now()
        return sum(max(0, min(end, now) - max(start, time_ms)) for start, end in outages)

    def in_outage(self, partition: int) -> bool:
        """Return whether a partition's clocks stand now."""
        outages = self._outages.get(partition)
        return bool(outages and outages[-1][1] > self.now())

    async def beat(self, lease_at_most: int = 0) -> list[bytes]:
        """Tell Redis that the partitions are served, and return the due work that this leased."""
        settings, sent = self._settings, time.monotonic()
        if self._store.replicated and sent > self._replicated_until:
            # While its replicas are down a partition takes no moves, and that is an outage too.
            await self._store.confirmed(self._keys[0], "EXISTS", self._keys[0])
            self._replicated_until = sent + settings.outage_seconds / 5
        silence_ms = int(min(self._ingress.silence_seconds() * 1000, self.now()))
        arguments = [int(settings.outage_seconds * 1000), int(settings.lease_seconds * 1000), lease_at_most, silence_ms]
        arguments += int(self._ingress.closed), int(self._starting), RECONNECT_SECONDS * 1000
        stall, shift_ms = self._lag.latest_stall(), self.now() - time.perf_counter() * 1000
        arguments += (0, 0) if stall == self._stall_told else [int(moment * 1000 + shift_ms) for moment in stall]
        now, outages, leased = await self._store.run(_BEAT, self._keys, arguments, lasting=False)
        self._stall_told = stall
        self._starting = self._starting and silence_ms >= settings.outage_seconds * 1000
        self._offset_ms = now - time.monotonic() * 1000
        self._fresh_until = sent + settings.outage_seconds / 2
        if outages != self._outages_as_stored:
            self._outages_as_stored = outages
            for partition, pairs in zip(self.partitions, outages.split(b";"), strict=False):
                self._outages[partition] = [_read_outage(pair) for pair in pairs.split()]
        return list(leased)


def _read_outage(pair: bytes) -> tuple[int, int]:
    start, end = pair.split(b"-")
    return int(start), int(end) if end else sys.maxsize


def heartbeats(store: Store, keys: Keys, settings: EngineSettings, ingress: IngressProbe, lag: Lag) -> list[Heartbeat]:
    """Return each partition's heartbeat. On a single Redis they all share one."""
    partitions = range(store.partitions)
    if store.clustered:
        return [Heartbeat(store, keys, [partition], settings, ingress, lag) for partition in partitions]
    return [Heartbeat(store, keys, partitions, settings, ingress, lag)] * store.partitions
