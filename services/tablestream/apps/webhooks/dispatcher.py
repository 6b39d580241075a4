"""Hands each webhook's next events to a worker, one leased batch at a time. A lost batch is sent again."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import msgspec
import structlog

from tablestream.api.store.v1.webhooks_pb2 import StoredWebhook, WaitingEvent
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.api.v1.webhooks_pb2 import WEBHOOK_STATE_ENABLED
from tablestream.apps.errors import AppReason
from tablestream.apps.feed.feeds import Feeds
from tablestream.apps.settings import AppSettings
from tablestream.apps.storage.webhooks import Loaded, WebhookStore
from tablestream.apps.webhooks import schedule
from tablestream.apps.webhooks.signing import signed
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import Refusal
from tablestream.infra.load.long_work import sliced
from tablestream.infra.platform import Platform
from tablestream.infra.redis.failures import refusal_for

BATCH = 100
MAX_WAITING_TASKS = 5000
"""While no worker runs, every lease that runs out adds another."""

_APPS_AT_ONCE = 8
_DUE_AT_ONCE = 500
_DUE_AGAIN_MS = 5000
_SWEEP_SECONDS = 30
"""How often every webhook is looked at, in case the news of its feed's growth was missed."""
_TOKEN_SECONDS = 900
_log = structlog.get_logger()


def now_ms() -> int:
    """Return the time by which webhooks are scheduled."""
    return time.time_ns() // 1_000_000


async def event_at(feeds: Feeds, app_id: str, position: int) -> AppEvent | None:
    """Return the event at a position, if the feed has it."""
    events = await _after(feeds, app_id, position - 1, 1)
    return events[0] if events and events[0].position == position else None


async def _after(feeds: Feeds, app_id: str, position: int, most: int) -> list[AppEvent] | None:
    try:
        return await feeds.after(app_id, position, most)
    except Refusal as refusal:
        if refusal.reason != AppReason.POSITION_EXPIRED.name:
            raise
        return None


class Dispatcher:
    """Every replica runs one. Whichever stores a batch's lease sends its task."""

    def __init__(self, platform: Platform, settings: AppSettings, feeds: Feeds, webhooks: WebhookStore) -> None:
        self._platform = platform
        self._settings = settings
        self._feeds = feeds
        self._webhooks = webhooks
        self._woken: set[str] = set()
        self._alarm = asyncio.Event()
        self._slots = asyncio.Semaphore(_APPS_AT_ONCE)
        self._publisher = _Publisher(platform)
        self._lost = platform.metrics.counter("webhook_batches_lost", "Batches that no worker reported on in time.")
        if settings.max_webhooks:
            feeds.listeners.append(self.wake)
            platform.revocations.listeners.append(self.wake)  # An app's ban may have been lifted.

    def wake(self, app_id: str) -> None:
        """Have an app's webhooks looked at."""
        self._woken.add(app_id)
        self._alarm.set()

    async def follow(self) -> None:
        """Dispatch for ever, unless webhooks are turned off."""
        swept = -float("inf")
        try:
            while self._settings.max_webhooks:
                if time.monotonic() - swept > _SWEEP_SECONDS:
                    self._woken.update(await self._webhooks.apps())
                    swept = time.monotonic()
                self._woken.update(await self._webhooks.apps_due(now_ms(), now_ms() + _DUE_AGAIN_MS, _DUE_AT_ONCE))
                woken, self._woken = self._woken, set()
                self._alarm.clear()
                await asyncio.gather(*map(self._attend, woken))
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(1, self._settings.webhook_retry_seconds / 2)):
                        await self._alarm.wait()
        finally:
            self._publisher.close()

    async def _attend(self, app_id: str) -> None:
        try:
            self._platform.revocations.check_not_banned(app_id)
        except Refusal:
            return
        try:
            async with self._slots:
                for loaded in await self._webhooks.of_app(app_id):
                    await self._dispatch(loaded)
        except Exception as error:
            _log.warning("an app's webhooks are delayed", app_id=app_id, reason=refusal_for(error).reason)

    async def _dispatch(self, loaded: Loaded) -> None:
        webhook, now = loaded.webhook, now_ms()
        if webhook.state != WEBHOOK_STATE_ENABLED or now < webhook.lease_ends_ms:
            return
        lost, events = bool(webhook.batch_id), await self._unread(webhook, now)
        displaced = schedule.read(webhook, events, now)
        # After a loss there may be no worker at all, so the broker is filled with as little as will find that out.
        # A receiver that was overloaded and took nothing will probably end this batch at its first requests too.
        most = self._settings.webhook_connections if webhook.lease_ends_ms and webhook.failing_since_ms else BATCH
        batch = schedule.next_batch(webhook, now, 1 if lost else most)
        sequences = await self._messages(webhook, batch, {event.position: event for event in events}, now)
        # A third of the lease is for starting requests, a third for the last of them, and a third for the report.
        lease_ms = round(3000 * self._settings.webhook_timeout_seconds)
        webhook.batch_id, webhook.lease_ends_ms = (secrets.token_hex(8), now + lease_ms) if sequences else ("", 0)
        webhook.url_changed = False
        if not loaded.changed:
            return
        saved = await self._webhooks.save(loaded, schedule.next_due(webhook), displaced)
        if saved and sequences:
            self._publisher.send(self._task(webhook, sequences, now))
        else:
            self.wake(webhook.app_id)  # There may be more to read.
        if saved and lost:
            self._lost.inc()
            _log.warning("a webhook's batch was lost: is a worker on the queue `webhooks`?", webhook_id=webhook.id)

    async def _unread(self, webhook: StoredWebhook, now: int) -> list[AppEvent]:
        """Return as many of the feed's next events as fill a batch. If some have been trimmed, say so instead."""
        untried = sum(len(each) for each in schedule.next_batch(webhook, now, BATCH) if not each[0].failures)
        if not (most := min(BATCH - untried, schedule.room(webhook))):
            return []
        if (events := await _after(self._feeds, webhook.app_id, webhook.position, most)) is None:
            schedule.notify(webhook, schedule.EVENTS_MISSED, now)
            webhook.position = 0
        return events or []

    async def _messages(
        self, webhook: StoredWebhook, batch: list[list[WaitingEvent]], known: dict[int, AppEvent], now: int
    ) -> list[list[tasks.SignedMessage]]:
        sequences, trimmed = [], set()
        for sequence in batch:
            messages = []
            async for each in sliced(sequence):
                event = each.notice if each.HasField("notice") else known.get(each.position)
                if event := event or await event_at(self._feeds, webhook.app_id, each.position):
                    messages.append(signed(webhook, schedule.message_id(webhook, each), event, now))
                else:
                    trimmed.add(each.position)
            sequences += [messages] * bool(messages)
        if trimmed:
            schedule.drop(webhook, trimmed)
            schedule.notify(webhook, schedule.EVENTS_MISSED, now)
        return sequences

    def _task(self, webhook: StoredWebhook, sequences: list[list[tasks.SignedMessage]], now: int) -> tasks.WebhookBatch:
        caller = Caller(Role.WEBHOOK_SENDER, f"{webhook.app_id} {webhook.id} {webhook.batch_id}")
        settings = self._settings
        return tasks.WebhookBatch(
            webhook_id=webhook.id,
            url=webhook.url,
            token=self._platform.tokens.issue(caller, _TOKEN_SECONDS)[0],
            timestamp=now // 1000,
            sequences=sequences,
            start_by=now / 1000 + settings.webhook_timeout_seconds,
            timeout_seconds=settings.webhook_timeout_seconds,
            connections=settings.webhook_connections,
            allowed_networks=list(settings.webhook_allowed_networks),
        )


class _Publisher:
    """Puts tasks on the queue from a thread, since Celery's client blocks. It connects for the first."""

    def __init__(self, platform: Platform) -> None:
        self._settings = platform.settings
        self._thread = ThreadPoolExecutor(1, tasks.WEBHOOK_QUEUE)
        self._clients: tuple[Any, Any] | None = None

    def send(self, batch: tasks.WebhookBatch) -> None:
        self._thread.submit(self._send, batch)

    def close(self) -> None:
        self._thread.submit(self._close)

    def _send(self, batch: tasks.WebhookBatch) -> None:
        if time.time() > batch.start_by:
            return
        try:
            self._clients = self._clients or (tasks.celery_app(self._settings), tasks.broker_client(self._settings))
            celery, broker = self._clients
            tasks.send(celery, tasks.WEBHOOK_QUEUE, tasks.DELIVER, msgspec.to_builtins(batch))
            broker.ltrim(tasks.broker_prefix(self._settings) + tasks.WEBHOOK_QUEUE, 0, MAX_WAITING_TASKS - 1)
        except Exception as error:
            cause = type(error).__name__ if isinstance(error, tasks.BROKER_ERRORS) else str(error)
            _log.warning("the broker takes no tasks, so webhooks wait", error=cause)

    def _close(self) -> None:
        if self._clients is not None:
            self._clients[1].close()
