"""A platform's Prometheus registry, and the probes that ask Redis for more at each scrape."""

import asyncio
from bisect import bisect_left
from collections.abc import Awaitable, Callable, Sequence
from itertools import accumulate
from typing import Any, TypeAlias, TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.metrics import MetricWrapperBase
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from redis.exceptions import RedisError

from tablestream.infra.redis.failures import refusal_for

LATENCY_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
PROBE_SECONDS = 2

Labels: TypeAlias = dict[str, str]
Probe: TypeAlias = Callable[["Metrics"], Awaitable[None]]
"""Asks Redis, and then sets gauges in the metrics that it is given, which last for one scrape."""
Instrument = TypeVar("Instrument", bound=MetricWrapperBase)


class Histogram:
    """One series, for the event loop's thread. The library's takes two locks to observe, which each move would pay."""

    __slots__ = ("bounds", "counts", "total")

    def __init__(self, bounds: Sequence[float]) -> None:
        self.bounds = bounds
        self.counts = [0] * (len(bounds) + 1)
        self.total = 0.0

    def observe(self, value: float) -> None:
        """Count a value."""
        self.total += value
        self.counts[bisect_left(self.bounds, value)] += 1


class _Histograms(Collector):
    """The histograms of one name, by the values of their labels."""

    def __init__(self, name: str, meaning: str, labels: Sequence[str]) -> None:
        self.series: dict[tuple[str, ...], Histogram] = {}
        self._name, self._meaning, self.labels = name, meaning, labels

    def collect(self) -> list[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._meaning, labels=self.labels)
        for values, each in list(self.series.items()):
            bounds = map(floatToGoString, (*each.bounds, float("inf")))
            family.add_metric(values, list(zip(bounds, accumulate(each.counts), strict=True)), each.total)
        return [family]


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

    def announce(self, component: str) -> None:
        """Say that this process runs a service, a title's engine or a gateway, so that an alert can miss it."""
        self.gauge("serving", "1 for each component that this process runs.", component=component).set(1)

    def histogram(self, name: str, meaning: str, bounds: Sequence[float], **labels: str) -> Histogram:
        """Return the histogram `tablestream_NAME`."""
        if name not in self._families:
            self._families[name] = _Histograms(f"tablestream_{name}", meaning, tuple(labels))
            self.registry.register(self._families[name])
        family: _Histograms = self._families[name]
        return family.series.setdefault(tuple(labels[label] for label in family.labels), Histogram(bounds))

    async def run_probes(self) -> CollectorRegistry:
        """Return what the probes find. A gauge that Redis gave no answer for is absent, rather than out of date."""
        scrape = Metrics()

        async def run(probe: Probe) -> None:
            try:
                await asyncio.wait_for(probe(scrape), PROBE_SECONDS)
            except (OSError, RedisError):
                pass
            except Exception as error:
                refusal_for(error)  # Logs it if it is unexpected. One probe's failure must not cost the whole scrape.

        await asyncio.gather(*map(run, self.probes))
        return scrape.registry

    def _series(self, kind: type[Instrument], name: str, meaning: str, labels: Labels) -> Instrument:
        # Titles and services share a family, and a registry takes each family once.
        if name not in self._families:
            self._families[name] = kind(name, meaning, labels, "tablestream", registry=self.registry)
        family: Instrument = self._families[name]
        return family.labels(**labels) if labels else family
