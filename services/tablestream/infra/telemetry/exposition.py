"""Serves a process's metrics to Prometheus, over HTTP."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import accumulate
from typing import Any

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.platform import Platform
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.metrics import PROBE_SECONDS, Counter, Family, Gauge, Metrics


def _probe_store(metrics: Metrics, store: Store) -> None:
    used = metrics.gauge("store_memory_bytes", "The memory that Redis uses, over all primaries.")
    fullness = metrics.gauge("store_fullness_ratio", "The fullest primary's share of its maxmemory; 0 with no limit.")

    async def measure() -> None:
        redis: Any = store.redis
        targets = [{"target_nodes": node} for node in redis.get_primaries()] if store.clustered else [{}]
        nodes = await asyncio.gather(*(redis.info("memory", **target) for target in targets))
        used.value = sum(node["used_memory"] for node in nodes)
        fullness.value = max(
            (node["used_memory"] / node["maxmemory"] for node in nodes if node["maxmemory"]), default=0
        )

    metrics.probe(measure, used, fullness, answered=metrics.gauge("store_up", "1 if every primary of Redis answers."))


@asynccontextmanager
async def exposing(platform: Platform, host: str) -> AsyncIterator[None]:
    """Serve `/metrics` until the block ends, if the settings name a port. `host` is where gRPC listens."""
    host, port = platform.settings.metrics_host or host, platform.settings.metrics_port
    if port is None:
        yield
        return
    from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server

    _probe_store(platform.metrics, platform.store)
    registry = CollectorRegistry()
    registry.register(_Collector(platform.metrics))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, host or "0.0.0.0", registry)
    except OSError as error:
        raise PlainError(
            f"Can't serve metrics on port {port} of {host} ({error.strerror}); check {PREFIX}METRICS_PORT."
        ) from None
    try:
        yield
    finally:
        await asyncio.to_thread(server.shutdown)
        server.server_close()


class _Collector:
    """Is called on the HTTP server's threads, and so has the event loop do the reading."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._loop = asyncio.get_running_loop()
        self._refreshing: asyncio.Task[None] | None = None

    def collect(self) -> Iterable[Any]:
        return asyncio.run_coroutine_threadsafe(self._snapshot(), self._loop).result(5 * PROBE_SECONDS)

    async def _snapshot(self) -> list[Any]:
        # Scrapes that come together share their trips to Redis.
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._metrics.refresh())
        await self._refreshing
        return [_exposed(name, family) for name, family in self._metrics.families.items()]


def _exposed(name: str, family: Family) -> Any:
    from prometheus_client import Metric
    from prometheus_client.utils import floatToGoString

    kind = type(next(iter(family.members.values()))).__name__.lower()
    metric = Metric(name.removesuffix("_total"), family.meaning, kind)
    for pairs, member in family.members.items():
        labels = dict(pairs)
        if isinstance(member, Counter | Gauge):
            if isinstance(member, Counter) or member.known:
                metric.add_sample(name, labels, member.value)
            continue
        for bound, count in zip([*member.bounds, float("inf")], accumulate(member.counts), strict=True):
            metric.add_sample(f"{name}_bucket", {**labels, "le": floatToGoString(bound)}, count)  # type: ignore[no-untyped-call]
        metric.add_sample(f"{name}_count", labels, sum(member.counts))
        metric.add_sample(f"{name}_sum", labels, member.total)
    return metric
