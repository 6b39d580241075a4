"""The tasks, and running a Celery worker for one of their queues."""

import asyncio
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import redis
import structlog
from celery import shared_task
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_process_init

from tablestream.api.v1.control_pb2 import Control
from tablestream.client import ApiError, Client
from tablestream.client.errors import OVERTAKEN
from tablestream.client.retries import Backoff, passing
from tablestream.errors import PlainError
from tablestream.infra import tasks
from tablestream.infra.config.settings import describe_url, load
from tablestream.infra.rpc.event_loop import EventLoop
from tablestream.infra.seat_queue import SeatQueue, SeatTask
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.rules.registry import all_titles
from tablestream.workers.bots import effort_after
from tablestream.workers.carrier import Carrier
from tablestream.workers.reviews.task import review_match
from tablestream.workers.settings import WorkerSettings
from tablestream.workers.unary import play_turn

if TYPE_CHECKING:
    from tablestream.workers.webhooks.sender import Sender

T = TypeVar("T")

_CALL_SECONDS = 10
_TASK_SECONDS = 120
_START_SECONDS = 60
"""A spawned process imports everything afresh. On a busy machine, Celery's 4 seconds would have it killed each time."""
_TURN_SECONDS = 3
"""How long a table waits for room in a full process before another makes way, unless people are waiting."""
_LOOK_SECONDS = 0.02
_NICENESS = 10
"""Searches can fill every core. On a shared machine, engines and timeouts go first."""
_SWITCH_SECONDS = 0.0005
"""How long a search keeps Python's interpreter lock from the streams. A move needs it several times."""
_log = structlog.get_logger()


def check_broker(settings: WorkerSettings) -> None:
    """Say plainly at the start if the broker can't be reached. Later, Celery waits for it to come back."""
    url = tasks.broker_url(settings)
    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as broker:
            broker.ping()
    except redis.RedisError as error:
        raise PlainError(f"The broker at {describe_url(url)} can't be reached: {str(error).rstrip('.')}.") from None


class _Process:
    """What one of a pool's processes keeps between tasks. Threads and gRPC channels don't survive a fork."""

    def __init__(self, settings: WorkerSettings) -> None:
        self.client = Client(settings.address, timeout=_CALL_SECONDS, service_addresses=settings.service_addresses)
        self.backlog = SeatQueue(settings, tasks.celery_app(settings))
        self._settings = settings

    def carry(self, task: SeatTask, sent: float) -> None:
        """Give a task's seats to the carrier. While that is full, this process takes no other task."""
        ends, backoff = time.monotonic() + _TURN_SECONDS, Backoff(_CALL_SECONDS)
        while not self._run(self._carrier.has_room(task)) and time.monotonic() < ends:
            if task.people or self.backlog.people_wait():
                break
            time.sleep(_LOOK_SECONDS)
        while True:
            try:
                return self._run(self._carrier.carry(task, sent))
            except ApiError as error:
                if not passing(error) or (pause := backoff.pause_after(error)) is None:
                    raise
            time.sleep(pause)

    def deliver(self, batch: tasks.WebhookBatch) -> None:
        """Give a batch to the sender, without waiting: however many receivers hang, the next task is taken."""
        self._loop.call_soon_threadsafe(self._sender.start, batch)

    @cached_property
    def _sender(self) -> "Sender":
        from tablestream.workers.webhooks.sender import Sender  # The other queues' workers needn't load an HTTP client.

        return Sender(self._settings)

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = EventLoop()
        sys.setswitchinterval(_SWITCH_SECONDS)
        threading.Thread(target=loop.run_forever, name="carrier", daemon=True).start()
        return loop

    @cached_property
    def _carrier(self) -> Carrier:
        async def build() -> Carrier:
            return Carrier(self._settings, self._hand_back)

        return self._run(build())

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _hand_back(self, task: SeatTask) -> None:
        with _lease_covers_failure(task.match_id):
            self.backlog.add(task)


@cache
def _process() -> _Process:
    return _Process(load(WorkerSettings))


def play_seat(sent: float, **arguments: object) -> None:
    """Have this process carry a match's AI seats, one of which is asked something."""
    task, process = msgspec.convert(arguments, SeatTask), _process()
    with suppress(*tasks.BROKER_ERRORS):  # Engines advance the queue too.
        process.backlog.begun(task)
    with _lease_covers_failure(task.match_id):
        try:
            if task.seat is not None:
                process.carry(task, sent)
                return
        except ApiError as error:
            if error.reason != "ROLE_NOT_ALLOWED":
                raise
        # The task came from an older engine, or the stream reached one.
        match = process.client.with_token(task.token).match(task.title_id, task.match_id)
        play_turn(match, task, effort_after(time.time() - sent))


def expire(title_id: str, match_id: str, token: str, **_: object) -> None:
    """Have the engine check a match's deadlines."""
    with _lease_covers_failure(match_id):
        _process().client.with_token(token).match(title_id, match_id).control(Control(expire=Control.Expire()))


def deliver(**arguments: object) -> None:
    """Have this process post a batch of a webhook's events."""
    _process().deliver(msgspec.convert(arguments, tasks.WebhookBatch))


def review(title_id: str, match_id: str, token: str, **_: object) -> None:
    """Review a finished match."""
    with _lease_covers_failure(match_id):
        review_match(_process().client.with_token(token), title_id, match_id)


# On macOS a pool's processes are spawned, and inherit nothing. They get all this by importing the module.
shared_task(name=tasks.PLAY_SEAT, time_limit=_TASK_SECONDS)(play_seat)
shared_task(name=tasks.EXPIRE, time_limit=_TASK_SECONDS)(expire)
shared_task(name=tasks.DELIVER, time_limit=_TASK_SECONDS)(deliver)
shared_task(name=tasks.REVIEW, time_limit=tasks.REVIEW_TASK_SECONDS)(review)


@setup_logging.connect
def _set_up_celerys_logging(**_: object) -> None:
    logging.basicConfig(level=logging.WARNING)


@worker_process_init.connect
def _set_up_our_logging(**_: object) -> None:
    configure_logging(load(WorkerSettings))


def run_worker(settings: WorkerSettings, queue: str, concurrency: int) -> int:
    """Work on one queue until a signal comes, and return the exit code."""
    app = tasks.celery_app(settings)
    app.conf.update(imports=[__name__], worker_proc_alive_timeout=_START_SECONDS)
    # A task that is reserved for a busy process would go before a person's that comes later.
    # And a review is sent again if it hasn't begun when its queue is empty.
    app.conf.worker_disable_prefetch = queue in (tasks.BOT_QUEUE, tasks.REVIEW_QUEUE)
    if queue == tasks.BOT_QUEUE:
        os.nice(_NICENESS)
    elif queue == tasks.REVIEW_QUEUE:
        os.nice(settings.review_niceness)
    if queue != tasks.WEBHOOK_QUEUE:
        all_titles()
    elif concurrency == 1:
        app.conf.worker_pool = "solo"  # Its tasks return at once, so a second process would only take memory.

    # Celery warns root about pickle, which we don't accept.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = app.Worker(
        queues=[queue],
        concurrency=concurrency,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    _log.info("working", queue=queue, processes=concurrency)
    worker.start()
    return int(worker.exitcode or 0)


@contextmanager
def _lease_covers_failure(match_id: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        # A task may come late or twice: the seat was reclaimed, the match paused or ended, or the deadline met.
        if error.code not in OVERTAKEN and error.reason not in ("TOKEN_REVOKED", "ALREADY_WATCHING"):
            _log.warning("a task failed, and will be sent again", match_id=match_id, reason=error.reason)
    except (TimeoutError, *tasks.BROKER_ERRORS) as error:
        _log.warning("a task failed, and will be sent again", match_id=match_id, reason=type(error).__name__)
