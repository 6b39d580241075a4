"""Runs the gateway on a port."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn

from tablestream.errors import PlainError
from tablestream.gateway.app import build_app
from tablestream.gateway.relay import Relay
from tablestream.gateway.settings import GatewaySettings
from tablestream.infra.config.settings import PeerSettings, ProxySettings, load
from tablestream.infra.rpc.server import join_address

_GRACE_SECONDS = 3


class PortInUse(PlainError):
    """Something else listens there."""


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the command, which may have more to stop."""
        yield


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
    relay = Relay(load(PeerSettings, **overrides), load(ProxySettings, **overrides))
    config = uvicorn.Config(
        build_app(relay, settings.allowed_origins),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,  # `trusted_proxies` decides what `x-forwarded-for` is worth.
        limit_concurrency=settings.gateway_max_connections,
        timeout_keep_alive=75,  # Longer than a front proxy keeps an idle connection, so that it closes first.
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        relay.drain()
        server.should_exit = True
        await task
        await relay.close()
