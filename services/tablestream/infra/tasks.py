"""The Celery tasks that engines send and workers run, and the broker between them."""

from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from celery.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX, BrokerSettings, required

BOT_QUEUE = "bots"
TIMEOUT_QUEUE = "timeouts"
"""Timeouts have their own queue and workers, so that thinking bots never delay a clock."""

PLAY_SEAT = "tablestream.play_seat"
EXPIRE = "tablestream.expire"

BROKER_ERRORS = (RedisError, OperationalError)


def broker_url(settings: BrokerSettings) -> str:
    """Return the broker's address."""
    url = required(settings.broker_url, "broker_url", "the address of the Redis that holds the workers' queues")
    if urlsplit(url).scheme not in ("redis", "rediss"):
        raise PlainError(f"{PREFIX}BROKER_URL must look like redis://:PASSWORD@HOST:PORT or rediss://…")
    return url


def broker_prefix(settings: BrokerSettings) -> str:
    """Return what the broker's keys start with. A queue is a list, named for it."""
    return f"{settings.key_prefix}:broker:"


def broker_client(settings: BrokerSettings) -> Any:
    """Return a blocking Redis client for the broker, which connects at its first command."""
    return Redis.from_url(
        broker_url(settings), protocol=2, socket_timeout=10, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0)
    )


def send(celery: "Celery[Any]", queue: str, task: str, arguments: dict[str, Any]) -> None:
    """Put a task about a match on one of Celery's queues."""
    # Workers log this text in place of the arguments, which hold a token.
    celery.send_task(task, kwargs=arguments, queue=queue, kwargsrepr=arguments["match_id"])


def celery_app(settings: BrokerSettings) -> "Celery[Any]":
    """Return Celery, set up for our broker.

    Tasks are acknowledged on receipt and never retried here: the engine's lease sends a lost one again.
    """
    url = broker_url(settings)
    app: Celery[Any] = Celery("tablestream", broker=url, set_as_current=False)
    app.conf.update(
        broker_transport_options={
            "global_keyprefix": broker_prefix(settings),
            "socket_connect_timeout": 5,
            "socket_timeout": 10,
            "max_retries": 0,
        },
        broker_use_ssl={"ssl_cert_reqs": "required"} if url.startswith("rediss:") and "ssl_" not in url else None,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app
