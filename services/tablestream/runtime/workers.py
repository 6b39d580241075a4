"""Celery workers as child processes."""

import sys
from enum import StrEnum

from tablestream.infra import tasks


class Queue(StrEnum):
    BOTS = tasks.BOT_QUEUE
    TIMEOUTS = tasks.TIMEOUT_QUEUE


def worker_command(queue: str, concurrency: int | None = None) -> list[str]:
    """Return the command that starts the worker of one queue."""
    processes = ["--concurrency", str(concurrency)] if concurrency else []
    return [sys.executable, "-m", "tablestream", "worker", "--queue", queue, *processes]
