"""`tablestream up`: everything on one machine, behind one port."""

from pathlib import Path
from typing import Annotated

import typer

from tablestream.cli.commands.serve import Host, Port
from tablestream.gateway.settings import DEFAULT_HTTP_PORT
from tablestream.infra.config.settings import DEFAULT_PORT, LOOPBACK
from tablestream.runtime.all_in_one import run_everything


def up(
    data: Annotated[Path, typer.Option(help="The folder for data, generated secrets and workers' logs.")] = Path(
        ".data"
    ),
    host: Host = LOOPBACK,
    port: Port = DEFAULT_PORT,
    http_port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            show_default=f"{DEFAULT_HTTP_PORT}, or a free one",
            help="The port of the web table and the API for browsers; 0 picks a free one.",
        ),
    ] = None,
) -> None:
    """Run every service, the workers and Redis, until Ctrl-C. TABLESTREAM_REDIS_URL names a Redis of your own."""
    run_everything(data, host, port, http_port, _announce)


def _announce(address: str, http_address: str) -> None:
    print(f"Tablestream is listening on {address} (gRPC). Ctrl-C stops it.", flush=True)
    print(f"Play in a browser at http://{http_address}", flush=True)
