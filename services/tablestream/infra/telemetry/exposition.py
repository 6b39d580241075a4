"""Serves a process's metrics to Prometheus, over HTTP."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, disable_created_metrics, make_wsgi_app
from starlette.types import Receive, Scope, Send

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.platform import Platform
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.metrics import PROBE_SECONDS, Metrics

MAX_CONNECTIONS, MAX_IDLE_CONNECTIONS, MAX_SCRAPES = 64, 32, 32
"""In all; from one address; and waiting for an answer."""


@asynccontextmanager
async def exposing(platform: Platform, host: str) -> AsyncIterator[None]:
    """Serve `/metrics` until the block ends, if the settings name a port. `host` is where gRPC listens."""
    host, port, metrics = platform.settings.metrics_host or host, platform.settings.metrics_port, platform.metrics
    if port is None:
        yield
        return
    metrics.probes.append(partial(_measure_store, platform.store))
    metrics.registry.register(_ProbeCollector(metrics))
    async with serving_metrics(metrics, host, port, "METRICS_PORT"):
        yield


@asynccontextmanager
async def serving_metrics(metrics: Metrics, host: str, port: int, setting: str) -> AsyncIterator[None]:
    """Serve `/metrics` until the block ends. `setting` is what the port came from."""
    disable_created_metrics()  # type: ignore[no-untyped-call]
    ProcessCollector(registry=metrics.registry)
    try:
        family, *_, address = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        raise PlainError(
            f"Can't serve metrics on port {port} of {host} ({error.strerror}); check {PREFIX}{setting}."
        ) from None
    from tablestream.infra.http_server import serving_http  # A service with no metrics needn't load a web server.

    with listener:
        async with serving_http(_Scrapes(metrics.registry), listener, MAX_CONNECTIONS, MAX_IDLE_CONNECTIONS):
            yield


class _Scrapes:
    """An ASGI application that answers one scrape at a time, from a thread. It reads no body."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._app = make_wsgi_app(registry)
        self._waiting = 0
        self._turn = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, headers, body = 503, [("retry-after", "1")], b"Too many scrapes are waiting.\n"
        if self._waiting < MAX_SCRAPES:
            self._waiting += 1
            try:
                async with self._turn:
                    status, headers, body = await asyncio.to_thread(self._answer, scope)
            finally:
                self._waiting -= 1
        pairs = [(name.encode(), value.encode()) for name, value in [*headers, ("content-length", str(len(body)))]]
        await send({"type": "http.response.start", "status": status, "headers": pairs})
        await send({"type": "http.response.body", "body": body})

    def _answer(self, scope: Scope) -> tuple[int, list[tuple[str, str]], bytes]:
        environ = {f"HTTP_{n.decode().upper().replace('-', '_')}": v.decode("latin-1") for n, v in scope["headers"]}
        query = scope["query_string"].decode("latin-1")
        environ |= {"REQUEST_METHOD": scope["method"], "PATH_INFO": scope["path"], "QUERY_STRING": query}
        started: list[Any] = []
        body = b"".join(self._app(environ, lambda *response: started.extend(response)))
        return int(started[0][:3]), started[1], body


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
