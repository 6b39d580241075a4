"""The Celery tasks that services send and workers run, and the broker between them."""

import os
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from celery.exceptions import OperationalError
from msgspec import Struct
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from tablestream.infra.config.settings import BrokerSettings, required
from tablestream.infra.redis import broker_transport
from tablestream.infra.redis.urls import usable_url, wrong_url

BOT_QUEUE = "bots"
TIMEOUT_QUEUE = "timeouts"
"""Timeouts have their own queue and workers, so that thinking bots never delay a clock."""
WEBHOOK_QUEUE = "webhooks"
"""So have webhooks, whose workers alone must reach outside."""
REVIEW_QUEUE = "reviews"
"""And reviews, which take seconds each, and get only the CPU time that nothing else wants."""

PLAY_SEAT = "tablestream.play_seat"
EXPIRE = "tablestream.expire"
DELIVER = "tablestream.deliver"
REVIEW = "tablestream.review"

REVIEW_TASK_SECONDS = 900
"""A review that takes longer, by the clock, has its process killed."""

BROKER_ERRORS = (RedisError, OperationalError)


class SignedMessage(Struct, frozen=True):
    """One request of a webhook."""

    id: str
    signature: str
    body: str


class WebhookBatch(Struct, frozen=True):
    """The arguments of `DELIVER`. The messages are signed already, so a worker never has a webhook's secret."""

    webhook_id: str
    url: str
    token: str
    """For reporting on this batch, and nothing else."""
    timestamp: int
    """The one in the signatures."""
    sequences: list[list[SignedMessage]]
    """Each is sent in order, up to its first failure."""
    start_by: float
    """No request begins after this time, so that the last has ended before the batch's lease does."""
    timeout_seconds: float
    connections: int
    allowed_networks: list[str]


def broker_url(settings: BrokerSettings) -> str:
    """Return the broker's address, in a form that Celery and redis-py read alike."""
    url = required(settings.broker_url, "broker_url", "the address of the Redis that holds the workers' queues")
    url = usable_url(url, "BROKER_URL")
    parts = urlsplit(url.replace(";", "%3B"))  # For Celery, a semicolon separates addresses.
    options = dict(parse_qsl(parts.query))
    database = options.pop("db", parts.path.strip("/")) or "0"
    if parts.scheme == "unix" or not database.isdecimal() or not all(name.startswith("ssl_") for name in options):
        raise wrong_url("BROKER_URL")
    return parts._replace(path=f"/{database}", query=urlencode(options)).geturl()


def broker_prefix(settings: BrokerSettings) -> str:
    """Return what the broker's keys start with. A queue is a list, named for it."""
    return f"{settings.key_prefix}:broker:"


def broker_client(settings: BrokerSettings) -> Any:
    """Return a blocking Redis client for the broker, which connects at its first command."""
    url = broker_url(settings)
    return Redis.from_url(
        url,
        connection_class=broker_transport.TlsConnection if url.startswith("rediss:") else broker_transport.Connection,
        protocol=2,
        socket_timeout=10,
        socket_connect_timeout=5,
        retry=Retry(NoBackoff(), 0),
    )


def send(celery: "Celery[Any]", queue: str, task: str, arguments: dict[str, Any]) -> None:
    """Put a task about a match or a webhook on one of Celery's queues."""
    # Workers log this text in place of the arguments, which hold a token.
    about = arguments["webhook_id" if task == DELIVER else "match_id"]
    celery.send_task(task, kwargs=arguments, queue=queue, kwargsrepr=about)


def celery_app(settings: BrokerSettings) -> "Celery[Any]":
    """Return Celery, set up for our broker.

    Tasks are acknowledged on receipt and never retried here: the sender's lease sends a lost one again.
    """
    url = broker_url(settings)
    # Celery puts these before an app's own settings, at every use. Another project's would get our tasks' tokens.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        os.environ.pop(name, None)
    # With its default fix-up, it would load the project that DJANGO_SETTINGS_MODULE names.
    app: Celery[Any] = Celery("tablestream", broker=url, set_as_current=False, fixups=[])
    app.conf.update(
        broker_transport=f"{broker_transport.__name__}:Transport",
        broker_transport_options={
            "global_keyprefix": broker_prefix(settings),
            "socket_connect_timeout": 5,
            "socket_timeout": 10,
            "max_retries": 0,
            # An acknowledgement that goes to the broker can fail, and the worker then takes one task fewer for good.
            "ack_emulation": False,
        },
        broker_use_ssl={"ssl_cert_reqs": "required"} if url.startswith("rediss:") and "?" not in url else None,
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
