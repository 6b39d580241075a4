"""Every service, the gateway, the workers and Redis on one machine, behind one gRPC port."""

import asyncio
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from tablestream.errors import PlainError
from tablestream.gateway.server import PortInUse, listen, serving_gateway
from tablestream.gateway.settings import DEFAULT_HTTP_PORT, GatewaySettings
from tablestream.infra.config.settings import CREDENTIAL_PREFIXES, PREFIX, BrokerSettings, Settings, load
from tablestream.infra.rpc.server import free_port, join_address, own_address
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.rules.registry import title_ids
from tablestream.runtime.bootstrap import run_services
from tablestream.runtime.embedded.children import Child
from tablestream.runtime.embedded.data_folder import DataFolder
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.embedded.supervisor import keep_alive, supervising
from tablestream.runtime.operator import archive_url_for, record_running
from tablestream.runtime.settings_check import warn_of_unknown_settings
from tablestream.runtime.signals import run_until_stopped
from tablestream.runtime.workers import STARTED_ONCE_NEEDED, Queue, supervise_once_needed, worker_command

_NOT_FOR_WORKERS = {
    f"{PREFIX}{name}"
    for name in ("REDIS_URL", "SIGNING_KEY", "PREVIOUS_SIGNING_KEYS", "SERVICE_ADDRESSES", "GATEWAY_KEY", "ARCHIVE_URL")
}


def run_everything(
    data: Path, host: str, port: int, http_port: int | None, on_ready: Callable[[str, str], None]
) -> None:
    """Serve until told to stop. `on_ready` is given the gRPC address and the HTTP address."""
    settings = load(Settings)
    load(GatewaySettings)  # Report a wrong setting before anything starts.
    configure_logging(settings)
    warn_of_unknown_settings()
    port = free_port(host, port)
    with ExitStack() as stack:
        listener = stack.enter_context(_http_listener(host, http_port, port))
        folder = stack.enter_context(DataFolder(data))
        servers: dict[str, EmbeddedRedis] = {}
        found = {"address": own_address(host, port)}
        for name, configured in (("redis", settings.redis_url), ("broker", settings.broker_url)):
            if configured is None:
                servers[name] = stack.enter_context(EmbeddedRedis(folder.path / name, durable=name == "redis"))
            found[f"{name}_url"] = servers[name].url if configured is None else configured.get_secret_value()
        key = settings.signing_key
        found["signing_key"] = folder.secret("signing-key") if key is None else key.get_secret_value()
        found |= {"key_prefix": settings.key_prefix, "partitions": str(settings.partitions)}
        if archive_url := archive_url_for(folder.path, settings):
            found["archive_url"] = archive_url
        found["http_address"] = own_address(host, listener.getsockname()[1])
        run_until_stopped(lambda: _serve(folder.path, host, port, listener, found, servers, on_ready))


def _http_listener(host: str, asked: int | None, grpc_port: int) -> socket.socket:
    if asked == grpc_port:
        raise PlainError("--port and --http-port must differ.")
    if asked is None and grpc_port != DEFAULT_HTTP_PORT:
        with suppress(PortInUse):
            return listen(host, DEFAULT_HTTP_PORT)
    return listen(host, asked or 0, "--http-port")


async def _serve(
    data: Path,
    host: str,
    port: int,
    listener: socket.socket,
    settings: dict[str, str],
    servers: dict[str, EmbeddedRedis],
    on_ready: Callable[[str, str], None],
) -> None:
    env = {
        name: value
        for name, value in os.environ.items()
        if name.upper() not in _NOT_FOR_WORKERS and not name.upper().startswith(CREDENTIAL_PREFIXES)
    }
    env |= {f"{PREFIX}ADDRESS": settings["address"], f"{PREFIX}BROKER_URL": settings["broker_url"]}
    workers = {
        queue: Child(f"the {queue} worker", worker_command(queue), data / "logs" / f"{queue}.log", env=env)
        for queue in Queue
    }
    late = {queue: workers.pop(queue) for queue in STARTED_ONCE_NEEDED}
    broker = load(BrokerSettings, broker_url=settings["broker_url"])
    names = ["matchmaking", "scoring", *title_ids()]
    # Direct callers share the gRPC port with the gateway, so only this key shows which forwarded addresses to trust.
    overrides = {**settings, "service_addresses": {}, "gateway_key": secrets.token_hex(32)}
    async with (
        run_services(names, host, port, overrides) as services,
        supervising([*workers.values()]),
        serving_gateway(listener, overrides, services.engines()),
    ):
        running = record_running(data, settings)
        try:
            on_ready(join_address(host, port), settings["http_address"])
            keepers = (keep_alive(name, server) for name, server in servers.items())
            starters = (supervise_once_needed(worker, queue, broker) for queue, worker in late.items())
            await asyncio.gather(*starters, *keepers)
        finally:
            running.unlink(missing_ok=True)
