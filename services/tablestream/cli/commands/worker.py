"""`tablestream worker`: Celery workers for AI seats, timeouts, webhooks and reviews."""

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
from tablestream.runtime.workers import STARTED_ONCE_NEEDED, Queue, supervise_once_needed, worker_command
from tablestream.workers.settings import WorkerSettings


def worker(
    queue: Annotated[Queue | None, typer.Option(help="Only this queue. Default: a worker for each.")] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Processes a queue. Default: bots one a core, timeouts 2, others 1."),
    ] = None,
) -> None:
    """Run AI seats, timeouts, webhooks and reviews. It needs TABLESTREAM_BROKER_URL and TABLESTREAM_ADDRESS."""
    from tablestream.workers.app import check_broker, run_worker

    settings = load(WorkerSettings)
    configure_logging(settings)
    warn_of_unknown_settings()
    check_broker(settings)
    if queue is not None:
        default = {Queue.BOTS: _cores(), Queue.TIMEOUTS: 2}.get(queue, 1)
        raise typer.Exit(run_worker(settings, queue.value, concurrency or default))

    async def every_queue() -> None:
        workers = {name: Child(f"the {name} worker", worker_command(name, concurrency), None) for name in Queue}
        late = {name: workers.pop(name) for name in STARTED_ONCE_NEEDED}
        async with supervising([*workers.values()]):
            await asyncio.gather(*(supervise_once_needed(child, name, settings) for name, child in late.items()))

    run_until_stopped(every_queue)


def _cores() -> int:
    return min(max(2, os.cpu_count() or 2), 16)
