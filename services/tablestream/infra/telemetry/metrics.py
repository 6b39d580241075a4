"""The numbers that one process keeps about itself, at the cost of an addition each."""

import asyncio
from bisect import bisect_left
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from redis.exceptions import RedisClusterException, RedisError

LATENCY_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
PROBE_SECONDS = 2

Labels: TypeAlias = tuple[tuple[str, str], ...]
Probe: TypeAlias = Callable[[], Awaitable[None]]


@dataclass(slots=True)
class Counter:
    """Only ever grows."""

    value: int = 0


@dataclass(slots=True)
class Gauge:
    """A present value. It is left out of a scrape while it isn't `known`."""

    value: float = 0
    known: bool = True


@dataclass(slots=True)
class Histogram:
    """How many values lay at or below each bound and above the one before; last, above all of them."""

    bounds: Sequence[float]
    counts: list[int]
    total: float = 0

    def observe(self, value: float) -> None:
        """Count one value."""
        self.counts[bisect_left(self.bounds, value)] += 1
        self.total += value


Instrument = TypeVar("Instrument", Counter, Gauge, Histogram)


@dataclass
class Family:
    """The instruments that share a name."""

    meaning: str
    members: dict[Labels, Counter | Gauge | Histogram] = field(default_factory=dict)


class Metrics:
    """One platform's instruments, used on its event loop alone. Ask for one once, and keep it.

    A label's values must come from a short fixed list, never from a request.
    """

    def __init__(self) -> None:
        self.families: dict[str, Family] = {}
        self._probes: list[tuple[Probe, Sequence[Gauge], Gauge | None]] = []

    def counter(self, name: str, meaning: str, **labels: str) -> Counter:
        """Return the counter `tablestream_NAME_total`."""
        return self._member(f"{name}_total", meaning, labels, Counter())

    def gauge(self, name: str, meaning: str, **labels: str) -> Gauge:
        """Return the gauge `tablestream_NAME`."""
        return self._member(name, meaning, labels, Gauge())

    def histogram(self, name: str, meaning: str, bounds: Sequence[float], **labels: str) -> Histogram:
        """Return the histogram `tablestream_NAME`."""
        return self._member(name, meaning, labels, Histogram(bounds, [0] * (len(bounds) + 1)))

    def probe(self, measure: Probe, *gauges: Gauge, answered: Gauge | None = None) -> None:
        """Have `measure` set these gauges at each scrape. `answered` becomes 1 if Redis answered it in time, or 0."""
        self._probes.append((measure, gauges, answered))

    async def refresh(self) -> None:
        """Run every probe."""
        await asyncio.gather(*(_run(*probe) for probe in self._probes))

    def _member(self, name: str, meaning: str, labels: dict[str, str], new: Instrument) -> Instrument:
        family = self.families.setdefault(f"tablestream_{name}", Family(meaning))
        member = family.members.setdefault(tuple(labels.items()), new)
        assert isinstance(member, type(new))
        return member


async def _run(measure: Probe, gauges: Sequence[Gauge], answered: Gauge | None) -> None:
    known = True
    try:
        await asyncio.wait_for(measure(), PROBE_SECONDS)
    except (RedisError, RedisClusterException, OSError):
        known = False  # An old value would look like a present one.
    for gauge in gauges:
        gauge.known = known
    if answered is not None:
        answered.value = known
