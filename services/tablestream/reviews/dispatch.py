"""Sends a review's task to the workers."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import structlog

from tablestream.infra import tasks
from tablestream.infra.config.settings import BrokerSettings

_log = structlog.get_logger()


class TaskSender:
    """Uses a thread, since Celery's client blocks. It connects for the first task."""

    def __init__(self, settings: BrokerSettings, most_waiting: int) -> None:
        self._settings = settings
        self._most_waiting = most_waiting
        self._thread = ThreadPoolExecutor(1, tasks.REVIEW_QUEUE)
        self._clients: tuple[Any, Any] | None = None

    def send(self, arguments: dict[str, str], *, unless_queued: bool) -> None:
        """Queue a task. With `unless_queued`, not while any task is waiting, since that may be this very one."""
        self._thread.submit(self._send, arguments, unless_queued)

    async def close_at_exit(self) -> None:
        """Wait to be cancelled, and then hang up."""
        try:
            await asyncio.Future()
        finally:
            if self._clients is not None:
                self._thread.submit(self._clients[1].close)

    def _send(self, arguments: dict[str, str], unless_queued: bool) -> None:
        try:
            self._clients = self._clients or (tasks.celery_app(self._settings), tasks.broker_client(self._settings))
            (celery, broker), queue = self._clients, tasks.broker_prefix(self._settings) + tasks.REVIEW_QUEUE
            if not (unless_queued and broker.exists(queue)):
                tasks.send(celery, tasks.REVIEW_QUEUE, tasks.REVIEW, arguments)
                broker.ltrim(queue, 0, self._most_waiting - 1)  # With no worker, lapsed jobs leave their tasks behind.
        except Exception as error:
            cause = type(error).__name__ if isinstance(error, tasks.BROKER_ERRORS) else str(error)
            _log.warning("the broker takes no tasks, so reviews wait", error=cause)
