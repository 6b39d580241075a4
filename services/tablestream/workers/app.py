"""The two tasks, and running a Celery worker for one of their queues."""

import logging
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import msgspec
import redis
import structlog
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging

from tablestream.api.v1.control_pb2 import Control
from tablestream.client import ApiError, Client
from tablestream.client.errors import OVERTAKEN
from tablestream.errors import PlainError
from tablestream.infra import tasks
from tablestream.infra.config.settings import describe_url
from tablestream.infra.seat_queue import SeatQueue, SeatTask
from tablestream.rules.registry import all_titles
from tablestream.workers.bots import SeatPlayer, effort_after
from tablestream.workers.settings import WorkerSettings

_CALL_SECONDS = 10
_TASK_SECONDS = 120
_log = structlog.get_logger()


def check_broker(settings: WorkerSettings) -> None:
    """Say plainly at the start if the broker can't be reached. Later, Celery waits for it to come back."""
    url = tasks.broker_url(settings)
    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as broker:
            broker.ping()
    except ValueError:
        raise PlainError("TABLESTREAM_BROKER_URL must look like redis://:PASSWORD@HOST:PORT.") from None
    except redis.RedisError as error:
        raise PlainError(f"The broker at {describe_url(url)} can't be reached: {str(error).rstrip('.')}.") from None


def run_worker(settings: WorkerSettings, queue: str, concurrency: int) -> int:
    """Work on one queue until a signal comes, and return the exit code."""
    app = tasks.celery_app(settings)
    # The client connects at its first call, which is in a pool's child: a gRPC channel doesn't survive a fork.
    client = Client(settings.address, timeout=_CALL_SECONDS, service_addresses=settings.service_addresses)
    seats = SeatQueue(settings, app)
    player = SeatPlayer()
    # A task that is reserved for a busy process would go before a person's that comes later.
    app.conf.worker_disable_prefetch = queue == tasks.BOT_QUEUE
    all_titles()

    @app.task(name=tasks.PLAY_SEAT, time_limit=_TASK_SECONDS)
    def play_seat(sent: float, **arguments: object) -> None:
        task, effort = msgspec.convert(arguments, SeatTask), effort_after(time.time() - sent)
        with suppress(*tasks.BROKER_ERRORS):  # Engines advance the queue too.
            seats.advance()
        match = client.with_token(task.token).match(task.title_id, task.match_id)
        with _lease_covers_failure(task.match_id):
            left = player.play(
                match,
                task.asked_version,
                carry_on=task.carry_on,
                salt=task.salt,
                effort=effort,
                seat=task.seat,
                others_wait=partial(seats.others_wait, task),
            )
            if left is not None:
                seats.add(msgspec.structs.replace(task, seat=left.seat, asked_version=left.asked_version))

    @app.task(name=tasks.EXPIRE, time_limit=_TASK_SECONDS)
    def expire(title_id: str, match_id: str, token: str, **_: object) -> None:
        with _lease_covers_failure(match_id):
            client.with_token(token).match(title_id, match_id).control(Control(expire=Control.Expire()))

    # Celery warns root about pickle, which we don't accept.
    warnings.simplefilter("ignore", SecurityWarning)
    setup_logging.connect(lambda **_: logging.basicConfig(level=logging.WARNING), weak=False)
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
        if error.code not in OVERTAKEN and error.reason != "TOKEN_REVOKED":
            _log.warning("a task failed, and will be sent again", match_id=match_id, reason=error.reason)
    except tasks.BROKER_ERRORS as error:
        _log.warning("a task failed, and will be sent again", match_id=match_id, reason=type(error).__name__)
