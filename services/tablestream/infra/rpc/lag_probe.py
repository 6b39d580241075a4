"""Measures the wait that no handler sees: that of a call or a connection which has yet to be handed over."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from time import perf_counter
from typing import Any

import grpc

from tablestream.infra.load.lag import Backlog, Lag
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS
from tablestream.infra.telemetry.metrics import LATENCY_BOUNDS, Metrics

_EVERY_SECONDS = 0.25
_IDLE_SECONDS = 2.0
"""While no calls come out of a queue, it is probed only so often: probes are most of what an idle process does."""
_TIMEOUT_SECONDS = 30
NO_METHOD = "/tablestream.Lag/Probe"
"""gRPC refuses an unknown method at the moment when it would have called a handler."""
PROBE_HEADER = ("tablestream-probe", secrets.token_hex(8))
"""A probe has no token. This keeps its refusal out of the metrics."""


async def probe_lag(address: str, path: str, backlog: Backlog, lag: Lag, metrics: Metrics) -> None:
    """Call a method on this process's own port up to four times a second, for ever, and note how long each waits."""
    meaning = "How long a new call waits before this process looks at it, as found by calling its own port."
    waits = metrics.histogram("accept_seconds", meaning, LATENCY_BOUNDS)
    meaning = "1 while this process is so far behind that it stops the clocks."
    metrics.gauge("behind", meaning).set_function(lambda: lag.latest_stall()[1] > perf_counter())
    async with grpc.aio.insecure_channel(address, CHANNEL_OPTIONS) as channel:
        method: Any = channel.unary_unary(path)

        async def call() -> None:
            with suppress(grpc.aio.AioRpcError):
                await method(b"", timeout=_TIMEOUT_SECONDS, metadata=(PROBE_HEADER,))

        await _probe(call, backlog, lag, waits.observe)


async def probe_http_lag(host: str, port: int, path: str, backlog: Backlog, lag: Lag) -> None:
    """Do the same for this process's HTTP port, whose new connections wait in the kernel."""

    async def get() -> None:
        with suppress(OSError):
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                reader, writer = await asyncio.open_connection(host, port)
                with closing(writer):
                    writer.write(f"GET {path} HTTP/1.0\r\n\r\n".encode())
                    await reader.read()

    await _probe(get, backlog, lag, lambda _: None)


async def _probe(
    call: Callable[[], Awaitable[None]], backlog: Backlog, lag: Lag, observe: Callable[[float], None]
) -> None:
    rest_until = 0.0
    try:
        while True:
            # From when it is due, so that a frozen loop counts even if no call was under way.
            lag.waiting_since[call] = due = perf_counter() + _EVERY_SECONDS
            await asyncio.sleep(_EVERY_SECONDS)
            backlog.since = perf_counter()
            if probed := backlog.taken or backlog.since > rest_until:
                await call()
            short = perf_counter() - backlog.since < lag.limit / 4
            if short:
                backlog.standing_since = perf_counter()
            if probed:
                backlog.taken, rest_until = 0, perf_counter() + _IDLE_SECONDS * short
            backlog.since = float("inf")
            lag.waited(due)
            observe(max(0.0, perf_counter() - due))
    finally:
        backlog.since = float("inf")
        del lag.waiting_since[call]
