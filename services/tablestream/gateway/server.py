"""Runs the gateway on a port."""

import errno
import resource
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from tablestream.errors import PlainError
from tablestream.gateway.app import build_app
from tablestream.gateway.limits import MAX_IDLE_CONNECTIONS, Limits
from tablestream.gateway.relay import Relay
from tablestream.gateway.settings import GatewaySettings
from tablestream.infra.config.settings import LoadSettings, MetricsSettings, PeerSettings, ProxySettings, load
from tablestream.infra.http_server import serving_http
from tablestream.infra.rpc.server import join_address
from tablestream.infra.telemetry.exposition import serving_metrics
from tablestream.infra.telemetry.metrics import Metrics

_OTHER_FILES = 512
"""What the process needs besides: in `up`, for gRPC and Redis."""


class PortInUse(PlainError):
    """Something else listens there."""


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Take a port; 0 picks a free one. `flag` is what the user chooses another with."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"Port {port} on {host} is already in use; choose another with {flag}.") from None
        raise PlainError(f"Can't listen on {join_address(host, port)}: {error}.") from None


@asynccontextmanager
async def serving_gateway(listener: socket.socket, overrides: dict[str, Any]) -> AsyncIterator[None]:
    """Serve until the block ends. Then tell streams to resume, and finish open calls."""
    settings = load(GatewaySettings, **overrides)
    proxies, connections = load(ProxySettings, **overrides), _room_for(settings.gateway_max_connections)
    relay = Relay(load(PeerSettings, **overrides), proxies)
    limits = Limits(load(LoadSettings, **overrides), proxies, connections, metrics := Metrics())
    idle = connections if proxies.trusted_proxies else MAX_IDLE_CONNECTIONS  # A front proxy's are everybody's.
    async with AsyncExitStack() as exits:
        exits.push_async_callback(relay.close)
        if port := (exposure := load(MetricsSettings, **overrides)).gateway_metrics_port:
            host = exposure.metrics_host or listener.getsockname()[0]
            await exits.enter_async_context(serving_metrics(metrics, host, port, "GATEWAY_METRICS_PORT"))
        app = build_app(relay, limits, settings.allowed_origins)
        await exits.enter_async_context(serving_http(app, listener, connections, idle))
        exits.callback(relay.drain)
        yield


def _room_for(connections: int) -> int:
    """Raise the limit on open files as far as is needed and allowed, and return how many connections then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = connections + _OTHER_FILES
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return connections
    with suppress(ValueError, OSError):  # macOS has a lower limit than it reports.
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (needed if hard == resource.RLIM_INFINITY else min(needed, hard), hard)
        )
        soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(connections, max(soft - _OTHER_FILES, soft // 4))
