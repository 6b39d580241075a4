"""The methods by which an app looks after its webhooks, and the one by which a worker reports."""

import asyncio
import difflib
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_network

from tablestream.api.store.v1.webhooks_pb2 import StoredWebhook
from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.apps.errors import AppReason
from tablestream.apps.feed.feeds import Feeds
from tablestream.apps.settings import AppSettings
from tablestream.apps.storage.webhooks import WEBHOOK_FORMAT, Loaded, WebhookStore
from tablestream.apps.webhooks import schedule
from tablestream.apps.webhooks.dispatcher import BATCH, event_at, now_ms
from tablestream.apps.webhooks.signing import new_secret
from tablestream.infra import egress
from tablestream.infra.app_events import EventType
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.idempotency import check_repeat, digest, fingerprint, id_for_request
from tablestream.infra.eventlog.paging import check_page_size, cursor_in, token_for
from tablestream.infra.fields import DAY_MS, check_duration, check_id, check_request_id
from tablestream.infra.load.priority import Priority
from tablestream.infra.platform import Platform
from tablestream.infra.rpc.handlers import rpc
from tablestream.rules.splicing import time_fields

_CHANGES_A_SECOND, _CHANGES_AT_ONCE = 2, 200
_LOOK_UP_SECONDS = 2
_BEFORE_EVERY_EVENT = 1
"""Where a webhook of an empty feed starts. From 0 it would never learn that events were trimmed before it read them."""


class WebhookMethods:
    """Implements the methods of `AppService` that concern webhooks."""

    def __init__(
        self, platform: Platform, settings: AppSettings, feeds: Feeds, store: WebhookStore, wake: Callable[[str], None]
    ) -> None:
        """`wake` is called with an app whose webhooks may have something to send."""
        self._settings = settings
        self._feeds = feeds
        self._store = store
        self._wake = wake
        self._max_page_size = platform.settings.max_page_size
        self._changes = RateLimit(platform.store, "changes to webhooks", _CHANGES_A_SECOND, _CHANGES_AT_ONCE)
        pauses = (settings.webhook_retry_seconds, settings.webhook_give_up_seconds)
        self._policy = schedule.RetryPolicy(*(round(seconds * 1000) for seconds in pauses))
        self._attempts = {
            number: platform.metrics.counter(
                "webhook_attempts", "Requests to webhooks.", outcome=name.removeprefix("DELIVERY_OUTCOME_").lower()
            )
            for name, number in api.DeliveryOutcome.items()
            if number not in (api.DELIVERY_OUTCOME_UNSPECIFIED, api.DELIVERY_OUTCOME_DISPLACED)
        }

    @rpc(Role.APP)
    async def create_webhook(self, request: api.CreateWebhookRequest, caller: Caller) -> api.CreateWebhookResponse:
        app_id, most = caller.subject, self._settings.max_webhooks
        webhook = StoredWebhook(
            format_version=WEBHOOK_FORMAT,
            id=id_for_request("wh", app_id, request.request_id),
            app_id=app_id,
            url=request.url,
            event_types=_event_types("event_types", request.event_types),
            state=api.WEBHOOK_STATE_ENABLED,
            created_ms=now_ms(),
            creation=fingerprint(request),
            secret=new_secret(),
        )
        await self._changes.take(app_id)
        await self._check_url(request.url)
        webhook.position = await self._feeds.end(app_id) or _BEFORE_EVERY_EVENT
        if not await self._store.add(webhook, most):
            if (earlier := await self._store.find(app_id, webhook.id)) is None:
                full = (
                    f"An app may have {most} webhooks. Delete one first." if most else "This server sends no webhooks."
                )
                raise AppReason.TOO_MANY_WEBHOOKS(full, limit=most)
            webhook = earlier.webhook
            check_repeat(webhook.creation, request)
        self._wake(app_id)
        return api.CreateWebhookResponse(webhook=_shown(webhook), secret=webhook.secret)

    @rpc(Role.APP)
    async def list_webhooks(self, request: api.ListWebhooksRequest, caller: Caller) -> api.ListWebhooksResponse:
        found = await self._store.of_app(caller.subject)
        return api.ListWebhooksResponse(webhooks=[_shown(each.webhook) for each in found])

    @rpc(Role.APP)
    async def update_webhook(self, request: api.UpdateWebhookRequest, caller: Caller) -> api.UpdateWebhookResponse:
        event_types = _event_types("filter.event_types", request.filter.event_types)
        await self._changes.take(caller.subject)
        if request.HasField("url"):
            await self._check_url(request.url)

        def update(webhook: StoredWebhook, now: int) -> None:
            if request.url not in ("", webhook.url):
                webhook.url, webhook.url_changed = request.url, True
            if request.HasField("filter"):
                webhook.event_types[:] = event_types
                schedule.drop_if(webhook, lambda each: not schedule.wants(webhook, each.type))
            if request.HasField("enabled"):
                webhook.state = api.WEBHOOK_STATE_ENABLED if request.enabled else api.WEBHOOK_STATE_DISABLED
                webhook.failing_since_ms = 0
            for each in webhook.waiting:
                each.due_ms = min(each.due_ms, now)

        return api.UpdateWebhookResponse(webhook=_shown(await self._change(caller.subject, request.webhook_id, update)))

    @rpc(Role.APP)
    async def delete_webhook(self, request: api.DeleteWebhookRequest, caller: Caller) -> api.DeleteWebhookResponse:
        retry = ConflictRetry(CommonReason.CONTENDED)
        while not await self._store.remove(await self._get(caller.subject, request.webhook_id)):
            await retry.pause()
        return api.DeleteWebhookResponse()

    @rpc(Role.APP)
    async def rotate_webhook_secret(
        self, request: api.RotateWebhookSecretRequest, caller: Caller
    ) -> api.RotateWebhookSecretResponse:
        overlap = check_duration("overlap", request.overlap, 0, 7 * DAY_MS) if request.HasField("overlap") else DAY_MS
        key = digest(request.request_id) if check_request_id(request.request_id) else b""
        await self._changes.take(caller.subject)

        def rotate(webhook: StoredWebhook, now: int) -> None:
            if key and key == webhook.rotation_key:
                return check_repeat(webhook.rotation, request)
            webhook.rotation_key, webhook.rotation = key, fingerprint(request)
            webhook.previous_secret, webhook.secret = webhook.secret if overlap else "", new_secret()
            webhook.previous_secret_until_ms = overlap and now + overlap
            return None

        webhook = await self._change(caller.subject, request.webhook_id, rotate)
        return api.RotateWebhookSecretResponse(webhook=_shown(webhook), secret=webhook.secret)

    @rpc(Role.APP)
    async def ping_webhook(self, request: api.PingWebhookRequest, caller: Caller) -> api.PingWebhookResponse:
        await self._changes.take(caller.subject)
        response = api.PingWebhookResponse()

        def ping(webhook: StoredWebhook, now: int) -> None:
            if webhook.state != api.WEBHOOK_STATE_ENABLED:
                raise AppReason.WEBHOOK_DISABLED()
            response.message_id = schedule.message_id(webhook, schedule.notify(webhook, schedule.PING, now))

        await self._change(caller.subject, request.webhook_id, ping)
        return response

    @rpc(Role.APP)
    async def list_deliveries(self, request: api.ListDeliveriesRequest, caller: Caller) -> api.ListDeliveriesResponse:
        size, webhook_id = check_page_size(request.page_size, self._max_page_size), request.webhook_id
        await self._get(caller.subject, webhook_id)
        before = cursor_in(request.page_token, webhook_id) or "0"
        if not before.isdecimal():
            raise invalid("page_token", "must be the `next_page_token` of the same list")
        found = await self._store.deliveries(webhook_id, int(before), size + 1, failed_only=request.failed_only)
        token = token_for(str(found[size - 1][0]), webhook_id) if len(found) > size else ""
        return api.ListDeliveriesResponse(deliveries=[each for _, each in found[:size]], next_page_token=token)

    @rpc(Role.APP)
    async def replay_events(self, request: api.ReplayEventsRequest, caller: Caller) -> api.ReplayEventsResponse:
        await self._changes.take(caller.subject)
        if request.HasField("position"):
            replay = await self._replay_one(caller.subject, request.position)
        elif request.HasField("after_position"):
            replay = await self._replay_after(caller.subject, request.after_position)
        else:
            raise invalid("position", "or `after_position` must be given")
        return api.ReplayEventsResponse(webhook=_shown(await self._change(caller.subject, request.webhook_id, replay)))

    @rpc(Role.WEBHOOK_SENDER, priority=Priority.CONNECT)
    async def report_deliveries(
        self, request: api.ReportDeliveriesRequest, caller: Caller
    ) -> api.ReportDeliveriesResponse:
        attempts = request.attempts
        if len(attempts) > BATCH or any(each.outcome not in self._attempts for each in attempts):
            raise invalid("attempts", f"must be at most {BATCH}, each with an outcome")
        app_id, _, rest = caller.subject.partition(" ")
        webhook_id, _, batch_id = rest.partition(" ")
        retry = ConflictRetry(CommonReason.CONTENDED)
        while (loaded := await self._store.find(app_id, webhook_id)) and loaded.webhook.batch_id == batch_id:
            webhook = loaded.webhook
            webhook.batch_id, webhook.lease_ends_ms = "", 0
            entries = schedule.record(webhook, attempts, now_ms(), self._policy)
            if await self._store.save(loaded, schedule.next_due(webhook), entries):
                self._wake(app_id)
                for each in entries:
                    self._attempts[each.outcome].inc()
                break
            await retry.pause()
        return api.ReportDeliveriesResponse()

    async def _replay_one(self, app_id: str, position: int) -> Callable[[StoredWebhook, int], None]:
        if position < 1 or (event := await event_at(self._feeds, app_id, position)) is None:
            raise AppReason.EVENT_NOT_FOUND()

        def replay(webhook: StoredWebhook, now: int) -> None:
            if waiting := [each for each in webhook.waiting if each.position == position]:
                waiting[0].due_ms = now
            elif not schedule.room(webhook):
                raise AppReason.TOO_MANY_WAITING_EVENTS()
            elif position <= webhook.position or not schedule.wants(webhook, event.type):  # Or else it is to come.
                schedule.add(webhook, event, now)

        return replay

    async def _replay_after(self, app_id: str, position: int) -> Callable[[StoredWebhook, int], None]:
        if not 0 <= position <= max(await self._feeds.end(app_id), _BEFORE_EVERY_EVENT):
            raise invalid("after_position", "must be 0, or a position that the feed has given")
        await self._feeds.after(app_id, position, 1)  # Refuses one that has expired.

        def replay(webhook: StoredWebhook, _: int) -> None:
            skips = position >= webhook.position
            schedule.drop_if(webhook, lambda each: skips or each.position > position)
            webhook.position = position

        return replay

    async def _check_url(self, url: str) -> None:
        """This only spares the app a webhook that can't work. The guard that counts is the worker's."""
        networks = [ip_network(network) for network in self._settings.webhook_allowed_networks]
        try:
            host = egress.parse_url(url).host
            with suppress(OSError):  # This process may have no way to outside names, or the name may be new.
                await asyncio.wait_for(egress.allowed_addresses(host, networks), _LOOK_UP_SECONDS)
        except egress.BadUrl as problem:
            raise invalid("url", str(problem)) from None
        except egress.AddressNotAllowed:
            raise AppReason.ADDRESS_NOT_ALLOWED(field="url") from None

    async def _get(self, app_id: str, webhook_id: str) -> Loaded:
        if (loaded := await self._store.find(app_id, check_id("webhook_id", webhook_id))) is None:
            raise AppReason.WEBHOOK_NOT_FOUND()
        return loaded

    async def _change(
        self, app_id: str, webhook_id: str, change: Callable[[StoredWebhook, int], None]
    ) -> StoredWebhook:
        retry = ConflictRetry(CommonReason.CONTENDED)
        while True:
            loaded = await self._get(app_id, webhook_id)
            change(loaded.webhook, now_ms())
            if await self._store.save(loaded, schedule.next_due(loaded.webhook)):
                self._wake(app_id)
                return loaded.webhook
            await retry.pause()


def _event_types(field: str, names: Sequence[str]) -> list[str]:
    if unknown := set(names).difference(EventType):
        shown = min(unknown)[:40]
        (nearest,) = difflib.get_close_matches(shown, EventType, 1, cutoff=0)
        raise invalid(field, f"has the unknown type {shown!a}. The nearest is `{nearest}`")
    return sorted(set(names))


def _shown(webhook: StoredWebhook) -> api.Webhook:
    due, overlap_ends = None if webhook.batch_id else schedule.next_due(webhook), webhook.previous_secret_until_ms
    return api.Webhook(
        id=webhook.id,
        url=webhook.url,
        event_types=webhook.event_types,
        state=webhook.state,
        create_time=time_fields(webhook.created_ms),
        position=webhook.position,
        waiting_count=len(webhook.waiting),
        accept_time=time_fields(webhook.accepted_ms) if webhook.accepted_ms else None,
        next_attempt_time=time_fields(due) if due else None,
        previous_secret_expire_time=time_fields(overlap_ends) if overlap_ends > now_ms() else None,
    )
