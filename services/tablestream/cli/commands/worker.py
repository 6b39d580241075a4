"""`tablestream worker`: Celery workers for AI seats and timeouts."""

import asyncio
import os
from typing import Annotated

import typer

from tablestream.infra.config.settings import load
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.runtime.embedded.children import Child
from tablestream.runtime.embedded.supervisor import supervising
from tablestream.runtime.settings_check import warn_of_unknown_settings
from tablestream.runtime.signals import run_until_stopped
from tablestream.runtime.workers import Queue, worker_command
from tablestream.workers.settings import WorkerSettings


def worker(
    queue: Annotated[Queue | None, typer.Option(help="Only this queue. Default: a worker for each.")] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Processes a queue. Default: one a core for bots, 2 for timeouts."),
    ] = None,
) -> None:
    """Play AI seats and fire timeouts. It needs TABLESTREAM_BROKER_URL and the services' TABLESTREAM_ADDRESS."""
    from tablestream.workers.app import check_broker, run_worker

    settings = load(WorkerSettings)
    configure_logging(settings)
    warn_of_unknown_settings()
    check_broker(settings)
    if queue is not None:
        raise typer.Exit(run_worker(settings, queue.value, concurrency or (2 if queue is Queue.TIMEOUTS else _cores())))

    async def both() -> None:
        async with supervising(
            [Child(f"the {name} worker", worker_command(name, concurrency), None) for name in Queue]
        ):
            await asyncio.Future()

    run_until_stopped(both)


def _cores() -> int:
    return min(max(2, os.cpu_count() or 2), 16)
