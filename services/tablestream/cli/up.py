"""`tablestream up`: everything on one machine, behind one port."""

import asyncio
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from tablestream.cli.bootstrap import run_services
from tablestream.cli.operator import record_running
from tablestream.cli.serve import LOOPBACK, Host, Port
from tablestream.cli.signals import run_until_stopped
from tablestream.cli.worker import Queue, worker_command
from tablestream.infra.embedded.children import Child
from tablestream.infra.embedded.data_folder import DataFolder
from tablestream.infra.embedded.redis_server import EmbeddedRedis
from tablestream.infra.embedded.supervisor import keep_alive, supervising
from tablestream.infra.logs import configure_logging
from tablestream.infra.server import free_port, join_address
from tablestream.infra.settings import DEFAULT_PORT, PREFIX, Settings, load
from tablestream.rules.registry import title_ids

_NOT_FOR_WORKERS = {
    f"{PREFIX}{name}" for name in ("REDIS_URL", "SIGNING_KEY", "PREVIOUS_SIGNING_KEYS", "SERVICE_ADDRESSES")
}
_EVERY_INTERFACE = {"0.0.0.0": LOOPBACK, "::": "::1", "": LOOPBACK}


def up(
    data: Annotated[Path, typer.Option(help="The folder for data, generated secrets and workers' logs.")] = Path(
        ".data"
    ),
    host: Host = LOOPBACK,
    port: Port = DEFAULT_PORT,
) -> None:
    """Run every service, the workers and Redis, until Ctrl-C. TABLESTREAM_REDIS_URL names a Redis of your own."""
    settings = load(Settings)
    configure_logging(settings)
    port = free_port(host, port)
    with ExitStack() as stack:
        folder = stack.enter_context(DataFolder(data))
        servers: dict[str, EmbeddedRedis] = {}
        found = {"address": join_address(_EVERY_INTERFACE.get(host, host), port)}
        for name, configured in (("redis", settings.redis_url), ("broker", settings.broker_url)):
            if configured is None:
                servers[name] = stack.enter_context(EmbeddedRedis(folder.path / name, durable=name == "redis"))
            found[f"{name}_url"] = servers[name].url if configured is None else configured.get_secret_value()
        key = settings.signing_key
        found["signing_key"] = folder.secret("signing-key") if key is None else key.get_secret_value()
        found |= {"key_prefix": settings.key_prefix, "partitions": str(settings.partitions)}
        run_until_stopped(lambda: _serve(folder.path, host, port, found, servers))


async def _serve(data: Path, host: str, port: int, settings: dict[str, str], servers: dict[str, EmbeddedRedis]) -> None:
    env = {name: value for name, value in os.environ.items() if name.upper() not in _NOT_FOR_WORKERS}
    env |= {f"{PREFIX}ADDRESS": settings["address"], f"{PREFIX}BROKER_URL": settings["broker_url"]}
    workers = [
        Child(f"the {queue} worker", worker_command(queue), data / "logs" / f"{queue}.log", env=env) for queue in Queue
    ]
    names = ["matchmaking", "scoring", *title_ids()]
    async with run_services(names, host, port, {**settings, "service_addresses": {}}), supervising(workers):
        running = record_running(data, settings)
        try:
            print(f"Tablestream is listening on {join_address(host, port)} (gRPC). Ctrl-C stops it.", flush=True)
            await asyncio.gather(asyncio.Future(), *(keep_alive(name, server) for name, server in servers.items()))
        finally:
            running.unlink(missing_ok=True)
