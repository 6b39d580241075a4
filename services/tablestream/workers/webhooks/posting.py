"""Posts one batch to its receiver. httpcore takes no proxy from the environment, and inflates nothing."""

import asyncio
import socket
import ssl
import time
from contextlib import suppress
from ipaddress import ip_network
from urllib.parse import urljoin

import httpcore

from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.infra import egress
from tablestream.infra.app_events import OVERLOADED
from tablestream.infra.tasks import SignedMessage, WebhookBatch
from tablestream.workers.webhooks.connections import GuardedNetwork, TlsFailed

MAX_REDIRECTS = 3

_KEEPS_THE_METHOD = (307, 308)
_BODY_SECONDS = 0.5
"""A response's body is read only so that its connection can be used again."""
_BROKEN = (httpcore.NetworkError, httpcore.ProtocolError, OSError)


async def post_batch(batch: WebhookBatch, tls: ssl.SSLContext) -> list[api.ReportDeliveriesRequest.Attempt]:
    """Return an attempt for each message that was tried."""
    attempts, sequences, overloaded = [], iter(batch.sequences), False
    network = GuardedNetwork([ip_network(each) for each in batch.allowed_networks])

    async def post_in_turn() -> None:
        nonlocal overloaded
        async with httpcore.AsyncConnectionPool(tls, max_connections=2, network_backend=network) as pool:
            for sequence in sequences:
                for message in sequence:
                    if overloaded or time.time() > batch.start_by:
                        return
                    attempts.append(attempt := await _attempt(pool, batch, message))
                    overloaded |= attempt.status_code in OVERLOADED
                    if attempt.outcome != api.DELIVERY_OUTCOME_ACCEPTED:
                        break

    await asyncio.gather(*(post_in_turn() for _ in batch.sequences[: batch.connections]))
    return attempts


async def _attempt(
    pool: httpcore.AsyncConnectionPool, batch: WebhookBatch, message: SignedMessage
) -> api.ReportDeliveriesRequest.Attempt:
    attempt, began = api.ReportDeliveriesRequest.Attempt(message_id=message.id), time.monotonic()
    try:
        async with asyncio.timeout(batch.timeout_seconds):
            attempt.status_code = await _post(pool, batch, message)
        accepted = 200 <= attempt.status_code < 300
        attempt.outcome = api.DELIVERY_OUTCOME_ACCEPTED if accepted else api.DELIVERY_OUTCOME_REFUSED
    except egress.AddressNotAllowed:
        attempt.outcome = api.DELIVERY_OUTCOME_ADDRESS_NOT_ALLOWED
    except socket.gaierror:
        attempt.outcome = api.DELIVERY_OUTCOME_NAME_NOT_FOUND
    except TlsFailed:
        attempt.outcome = api.DELIVERY_OUTCOME_TLS_FAILED
    except (TimeoutError, httpcore.TimeoutException):
        attempt.outcome = api.DELIVERY_OUTCOME_TIMED_OUT
    except _BROKEN:
        attempt.outcome = api.DELIVERY_OUTCOME_CONNECTION_FAILED
    attempt.duration_ms = round((time.monotonic() - began) * 1000)
    return attempt


async def _post(pool: httpcore.AsyncConnectionPool, batch: WebhookBatch, message: SignedMessage) -> int:
    """Return the status code of the last answer."""
    headers: dict[bytes | str, bytes | str] = {
        "content-type": "application/json",
        "user-agent": "Tablestream",
        "webhook-id": message.id,
        "webhook-timestamp": str(batch.timestamp),
        "webhook-signature": message.signature,
    }
    url, body = batch.url, message.body.encode()
    for _ in range(MAX_REDIRECTS + 1):
        target = egress.parse_url(url)
        parts = httpcore.URL(scheme=target.scheme, host=target.host, port=target.port, target=target.path)
        async with pool.stream("POST", parts, headers={"host": target.authority, **headers}, content=body) as response:
            with suppress(*_BROKEN):
                async with asyncio.timeout(_BODY_SECONDS):
                    await response.aread()
        if not (url := _redirect(url, response)):
            break
    return response.status


def _redirect(url: str, response: httpcore.Response) -> str:
    """Return where to go on to, if anywhere. A redirect that would drop the body, or TLS, is a refusal."""
    location = next((value for name, value in response.headers if name.lower() == b"location"), b"")
    if location and response.status in _KEEPS_THE_METHOD:
        with suppress(ValueError):
            following = urljoin(url, location.decode("ascii"))
            if egress.parse_url(following).scheme in ("https", egress.parse_url(url).scheme):
                return following
    return ""
