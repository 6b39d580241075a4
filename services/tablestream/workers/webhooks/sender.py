"""Works on all of a process's batches at once, so that a receiver that hangs takes only its own connections."""

import asyncio
import time
from functools import cached_property

import httpcore
import structlog

from tablestream.api.v1.webhooks_pb2 import ReportDeliveriesRequest
from tablestream.client import ApiError, AsyncClient
from tablestream.infra.tasks import WebhookBatch
from tablestream.workers.settings import WorkerSettings
from tablestream.workers.webhooks.posting import post_batch

MAX_BATCHES = 2000
"""A webhook has one at a time, so this many receivers can hang before another's batch has to wait for its lease."""

_log = structlog.get_logger()


class Sender:
    """Runs on one event loop. Whatever it drops is sent again when its lease ends."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._tls = httpcore.default_ssl_context()
        self._under_way: set[asyncio.Task[None]] = set()

    def start(self, batch: WebhookBatch) -> None:
        """Begin on a batch, unless it is too late for that."""
        if (late := time.time() - batch.start_by) > 0:
            _log.info("a batch came too late, and will be sent again", webhook_id=batch.webhook_id, seconds=round(late))
        elif len(self._under_way) >= MAX_BATCHES:
            _log.warning("too many batches at once, so one will be sent again", webhook_id=batch.webhook_id)
        else:
            self._under_way.add(task := asyncio.create_task(self._deliver(batch)))
            task.add_done_callback(self._under_way.remove)

    @cached_property
    def _client(self) -> AsyncClient:
        return AsyncClient(self._settings.address, service_addresses=self._settings.service_addresses)

    async def _deliver(self, batch: WebhookBatch) -> None:
        try:
            report = ReportDeliveriesRequest(attempts=await post_batch(batch, self._tls))
            await self._client.with_token(batch.token).apps.ReportDeliveries(report)
        except ApiError as error:
            _log.warning(
                "a report failed, so its batch is sent again", webhook_id=batch.webhook_id, reason=error.reason
            )
        except Exception:
            _log.exception("a batch failed, and will be sent again", webhook_id=batch.webhook_id)
