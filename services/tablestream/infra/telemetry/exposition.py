"""Serves a process's metrics to Prometheus, over HTTP."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, disable_created_metrics, start_http_server

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.platform import Platform
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.metrics import PROBE_SECONDS, Metrics


@asynccontextmanager
async def exposing(platform: Platform, host: str) -> AsyncIterator[None]:
    """Serve `/metrics` until the block ends, if the settings name a port. `host` is where gRPC listens."""
    host, port, metrics = platform.settings.metrics_host or host, platform.settings.metrics_port, platform.metrics
    if port is None:
        yield
        return
    disable_created_metrics()  # type: ignore[no-untyped-call]
    metrics.probes.append(partial(_measure_store, platform.store))
    metrics.registry.register(_ProbeCollector(metrics))
    ProcessCollector(registry=metrics.registry)
    try:
        server, _ = start_http_server(port, host or "0.0.0.0", metrics.registry)
    except OSError as error:
        raise PlainError(
            f"Can't serve metrics on port {port} of {host} ({error.strerror}); check {PREFIX}METRICS_PORT."
        ) from None
    try:
        yield
    finally:
        await asyncio.to_thread(server.shutdown)
        server.server_close()


async def _measure_store(store: Store, scrape: Metrics) -> None:
    up = scrape.gauge("store_up", "1 if every primary of Redis answers.")
    redis = store.redis
    targets = [{"target_nodes": node} for node in redis.get_primaries()] if store.clustered else [{}]
    nodes = await asyncio.gather(*(redis.info("memory", **target) for target in targets))
    up.set(1)
    used = sum(node["used_memory"] for node in nodes)
    fullness = max((node["used_memory"] / node["maxmemory"] for node in nodes if node["maxmemory"]), default=0)
    scrape.gauge("store_memory_bytes", "The memory that Redis uses, over all primaries.").set(used)
    scrape.gauge("store_fullness_ratio", "The fullest primary's share of its maxmemory; 0 with no limit.").set(fullness)


class _ProbeCollector:
    """Has the event loop run the probes, since `collect` is called on the HTTP server's threads."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._loop = asyncio.get_running_loop()
        self._probing: asyncio.Task[CollectorRegistry] | None = None

    def collect(self) -> Iterable[Metric]:
        return asyncio.run_coroutine_threadsafe(self._probe(), self._loop).result(5 * PROBE_SECONDS).collect()

    async def _probe(self) -> CollectorRegistry:
        # Scrapes that come together share their trips to Redis.
        if self._probing is None or self._probing.done():
            self._probing = asyncio.create_task(self._metrics.run_probes())
        return await self._probing
