"""A platform's Prometheus registry, and the probes that ask Redis for more at each scrape."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client.metrics import MetricWrapperBase
from redis.exceptions import RedisClusterException, RedisError

LATENCY_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
PROBE_SECONDS = 2

Labels: TypeAlias = dict[str, str]
Probe: TypeAlias = Callable[["Metrics"], Awaitable[None]]
"""Asks Redis, and then sets gauges in the metrics that it is given, which last for one scrape."""
Instrument = TypeVar("Instrument", bound=MetricWrapperBase)


class Metrics:
    """Hands out the series of one registry. Ask for a series once and keep it: a lookup costs more than a count.

    A label's values must come from a short fixed list, never from a request.
    """

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.probes: list[Probe] = []
        self._families: dict[str, Any] = {}

    def counter(self, name: str, meaning: str, **labels: str) -> Counter:
        """Return the counter `tablestream_NAME_total`."""
        return self._series(Counter, name, meaning, labels)

    def gauge(self, name: str, meaning: str, **labels: str) -> Gauge:
        """Return the gauge `tablestream_NAME`."""
        return self._series(Gauge, name, meaning, labels)

    def histogram(self, name: str, meaning: str, bounds: Sequence[float], **labels: str) -> Histogram:
        """Return the histogram `tablestream_NAME`."""
        return self._series(Histogram, name, meaning, labels, buckets=bounds)

    async def run_probes(self) -> CollectorRegistry:
        """Return what the probes find. A gauge that Redis gave no answer for is absent, rather than out of date."""
        scrape = Metrics()

        async def run(probe: Probe) -> None:
            with suppress(RedisError, RedisClusterException, OSError):
                await asyncio.wait_for(probe(scrape), PROBE_SECONDS)

        await asyncio.gather(*map(run, self.probes))
        return scrape.registry

    def _series(self, kind: type[Instrument], name: str, meaning: str, labels: Labels, **options: Any) -> Instrument:
        # Titles and services share a family, and a registry takes each family once.
        if name not in self._families:
            self._families[name] = kind(name, meaning, labels, "tablestream", registry=self.registry, **options)
        family: Instrument = self._families[name]
        return family.labels(**labels) if labels else family
