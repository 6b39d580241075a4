"""Serves services on a port, with health checks and reflection, and keeps their background jobs going."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

import grpc
import structlog

from tablestream.errors import PlainError
from tablestream.infra.config.settings import LOOPBACK
from tablestream.infra.platform import Job, Platform, Service
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.rpc.event_loop import EventLoop
from tablestream.infra.rpc.handlers import bind_all
from tablestream.infra.rpc.lag_probe import probe_lag
from tablestream.infra.rpc.standard import HEALTH, REFLECTIONS, HealthServicer, ReflectionServicer

MAX_UPLOAD_BYTES = 4 << 20
"""gRPC itself refuses a larger request, before it is read."""

MAX_PENDING_CALLS = 100_000
"""Calls that gRPC holds until we take them. It ends any more with a bare CANCELLED."""

_GRACE_SECONDS = 5
_EVERY_INTERFACE = {"0.0.0.0": LOOPBACK, "::": "::1", "": LOOPBACK}
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # Otherwise a second server on a busy port silently shares it.
    ("grpc.max_receive_message_length", MAX_UPLOAD_BYTES),
    # Messages are small, and probing for a larger window would cost a ping and its answer for most of them.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.server.max_pending_requests", MAX_PENDING_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", MAX_PENDING_CALLS),
    ("grpc.server_max_unrequested_time_in_server", 120),
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
)
_log = structlog.get_logger()


def join_address(host: str, port: int) -> str:
    """Return `host:port`, with an IPv6 address in brackets."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def own_host(host: str) -> str:
    """Return where this machine reaches a server that listens on `host`."""
    return _EVERY_INTERFACE.get(host, host)


def own_address(host: str, port: int) -> str:
    """Return that with its port."""
    return join_address(own_host(host), port)


def free_port(host: str, port: int) -> int:
    """Return `port` if it can be listened on, or for 0 one that can."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise PlainError(f"Port {port} on {host} is already in use; choose another with --port.") from None
        raise PlainError(f"Can't listen on {join_address(host, port)}: {error}.") from None


@asynccontextmanager
async def serving(platform: Platform, services: Sequence[Service], host: str, port: int) -> AsyncIterator[int]:
    """Serve until the block ends, and give the port. Then tell streams to resume elsewhere, and finish open calls."""
    free_port(host, port)  # gRPC would write its own many lines about a busy port.
    server = grpc.aio.server(options=_OPTIONS)
    servicers = {descriptor: servicer for service in services for descriptor, servicer in service.servicers.items()}
    names = [descriptor.full_name for descriptor in servicers]
    health = HealthServicer(names)
    servicers |= {HEALTH: health} | dict.fromkeys(REFLECTIONS, ReflectionServicer(names))
    backlogs = bind_all(server, servicers, platform)
    try:
        port = server.add_insecure_port(join_address(host, port))
    except RuntimeError:
        raise PlainError(f"Can't listen on {join_address(host, port)}.") from None

    async def check_readiness() -> None:
        try:
            while True:
                await platform.store.check()
                health.report(ready=True)
                await asyncio.sleep(1)
        except Exception:
            health.report(ready=False)
            raise

    await server.start()
    jobs: list[Job] = [platform.revocations.follow, check_readiness]
    address, lag = own_address(host, port), platform.scheduler.lag
    if isinstance(loop := asyncio.get_running_loop(), EventLoop):
        loop.lag = lag
    jobs += [partial(probe_lag, address, path, backlog, lag, platform.metrics) for path, backlog in backlogs.items()]
    jobs += [job for service in services for job in service.jobs]
    tasks = [asyncio.create_task(_keep_running(job)) for job in jobs]
    try:
        yield port
    finally:
        health.report(ready=False, for_good=True)
        await asyncio.sleep(0.01)  # Those who watch the health hear of it before their streams end.
        platform.admission.drain()
        await server.stop(_GRACE_SECONDS)
        while running := [task for task in tasks if task.cancel()]:
            # A library can swallow a cancellation that arrives with its own timeout, so ask until each has gone.
            await asyncio.wait(running, timeout=0.2)


async def _keep_running(job: Job) -> None:
    loop, pause = asyncio.get_running_loop(), 0.0
    while True:
        started = loop.time()
        try:
            await job()
        except Exception as error:
            reason = refusal_for(error).reason
            pause = 0.1 if loop.time() - started > 10 else min(max(pause * 2, 0.1), 2)
            if pause == 0.1:
                _log.warning("background job interrupted", job=getattr(job, "__qualname__", repr(job)), reason=reason)
            await asyncio.sleep(pause)
        else:
            return
