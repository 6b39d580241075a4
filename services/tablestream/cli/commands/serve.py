"""`tablestream serve`: one service in one process."""

import asyncio
from contextlib import AsyncExitStack
from typing import Annotated

import typer

from tablestream.gateway.settings import DEFAULT_HTTP_PORT
from tablestream.infra.config.settings import DEFAULT_PORT, LOOPBACK, PeerSettings, load
from tablestream.infra.rpc.server import join_address
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.rules.registry import all_titles, load_title
from tablestream.runtime.bootstrap import run_services
from tablestream.runtime.settings_check import warn_of_unknown_settings
from tablestream.runtime.signals import run_until_stopped

app = typer.Typer(help="Run one service. All but the gateway need TABLESTREAM_REDIS_URL and TABLESTREAM_SIGNING_KEY.")

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port; 0 picks a free one.")]


@app.command()
def matchmaking(host: Host = LOOPBACK, port: Port = DEFAULT_PORT) -> None:
    """Players, tables, the queue and tournaments."""
    all_titles()  # Behind a proxy, its reflection describes the titles' services too.
    _serve("matchmaking", host, port)


@app.command()
def scoring(host: Host = LOOPBACK, port: Port = DEFAULT_PORT) -> None:
    """Results, ratings and leaderboards."""
    _serve("scoring", host, port)


@app.command()
def engine(
    title: Annotated[str, typer.Option(help="The id of the title to host.")],
    host: Host = LOOPBACK,
    port: Port = DEFAULT_PORT,
    http_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Also serve `Play` over WebSocket here; 0 picks a free port.")
    ] = None,
) -> None:
    """The matches of one title."""
    _serve(load_title(title).id, host, port, http_port)


@app.command()
def gateway(
    host: Host = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port; 0 picks a free one.")] = DEFAULT_HTTP_PORT,
) -> None:
    """The web table, and the API for browsers. It calls the services at TABLESTREAM_ADDRESS."""
    from tablestream.gateway.server import listen, serving_gateway  # The other services needn't load a web server.

    async def work() -> None:
        with listen(host, port) as listener:
            async with serving_gateway(listener, {}):
                print(f"Serving gateway on http://{join_address(host, listener.getsockname()[1])}", flush=True)
                await asyncio.Future()

    configure_logging(load(PeerSettings))
    warn_of_unknown_settings()
    run_until_stopped(work)


def _serve(name: str, host: str, port: int, http_port: int | None = None) -> None:
    async def work() -> None:
        async with run_services([name], host, port, {}) as running, AsyncExitStack() as exits:
            where = join_address(host, running.port)
            if http_port is not None:
                from tablestream.gateway.server import listen, serving_play

                listener = exits.enter_context(listen(host, http_port, "--http-port"))
                await exits.enter_async_context(serving_play(listener, {}, running.engines()))
                where += f" and ws://{join_address(host, listener.getsockname()[1])}"
            print(f"Serving {name} on {where}", flush=True)
            await asyncio.Future()

    configure_logging(load(PeerSettings))
    warn_of_unknown_settings()
    run_until_stopped(work)
