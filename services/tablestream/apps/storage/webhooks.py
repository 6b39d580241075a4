"""Stores webhooks and their logs. A webhook is one record, which is replaced only if nobody else has changed it."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from tablestream.api.store.v1.webhooks_pb2 import StoredWebhook
from tablestream.api.v1.webhooks_pb2 import DELIVERY_OUTCOME_ACCEPTED, Delivery
from tablestream.apps.storage import keys
from tablestream.infra.errors import check_format
from tablestream.infra.eventlog.leases import lease_due
from tablestream.infra.redis.store import Argument, Script, Store

WEBHOOK_FORMAT = 1
KEPT_DELIVERIES = 1000
"""In each of a webhook's two logs."""

_SAVE = Script(__file__, "save_webhook.lua")


class Loaded(NamedTuple):
    """A webhook to change, and the record that it was read from, which is empty if it is new."""

    webhook: StoredWebhook
    record: bytes = b""

    @property
    def changed(self) -> bool:
        return self.webhook.SerializeToString() != self.record


class WebhookStore:
    """Every app's webhooks."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def of_app(self, app_id: str) -> list[Loaded]:
        """Return an app's webhooks, oldest first."""
        key = keys.webhooks(self._store, app_id)
        found = map(_loaded, await self._store.confirmed(key, "HVALS", key))
        return sorted(found, key=lambda each: each.webhook.created_ms)

    async def find(self, app_id: str, webhook_id: str) -> Loaded | None:
        """Return one of an app's webhooks, if it exists."""
        key = keys.webhooks(self._store, app_id)
        record = await self._store.confirmed(key, "HGET", key, webhook_id)
        return _loaded(record) if record else None

    async def add(self, webhook: StoredWebhook, most: int) -> bool:
        """Store a new webhook. Return False if its app has this one already, or the `most` that it may."""
        return await self._write(Loaded(webhook), webhook.SerializeToString(), most=most)

    async def save(self, loaded: Loaded, due_ms: int | None, deliveries: Sequence[Delivery] = ()) -> bool:
        """Store a changed webhook and add to its log. Return False if somebody else has changed it meanwhile."""
        logged: list[Argument] = []
        for delivery in deliveries:
            loaded.webhook.logged += 1
            key_number = 3 if delivery.outcome == DELIVERY_OUTCOME_ACCEPTED else 4
            logged += key_number, loaded.webhook.logged, delivery.SerializeToString()
        return await self._write(loaded, loaded.webhook.SerializeToString(), due_ms, logged)

    async def remove(self, loaded: Loaded) -> bool:
        """Remove a webhook and its log. Return False if somebody else has changed it meanwhile."""
        return await self._write(loaded, b"")

    async def deliveries(
        self, webhook_id: str, before: int, most: int, *, failed_only: bool
    ) -> list[tuple[int, Delivery]]:
        """Return the latest attempts with their numbers, newest first: those `before` a number, unless that is 0."""
        found = []
        for accepted in (False,) if failed_only else (False, True):
            key = keys.deliveries(self._store, webhook_id, accepted=accepted)
            found += await self._store.redis.zrevrangebyscore(key, f"({before or '+inf'}", 0, 0, most, withscores=True)
        found.sort(key=lambda each: -each[1])
        return [(int(number), Delivery.FromString(record)) for record, number in found[:most]]

    async def apps(self) -> set[str]:
        """Return the apps that have webhooks."""
        members = await self._store.redis.zrange(keys.webhooks_due(self._store), 0, -1)
        return {member.decode().split()[0] for member in members}

    async def apps_due(self, now_ms: int, until_ms: int, most: int) -> set[str]:
        """Return apps with a webhook that is due. Unless it is saved meanwhile, it is due again at `until_ms`."""
        members = await lease_due(self._store, keys.webhooks_due(self._store), now_ms, until_ms, most)
        return {member.split()[0] for member in members}

    async def _write(
        self, loaded: Loaded, record: bytes, due_ms: int | None = None, logged: Sequence[Argument] = (), most: int = 0
    ) -> bool:
        store, webhook = self._store, loaded.webhook
        touched = [keys.webhooks(store, webhook.app_id), keys.webhooks_due(store)]
        touched += (keys.deliveries(store, webhook.id, accepted=accepted) for accepted in (True, False))
        read = hashlib.sha1(loaded.record, usedforsecurity=False).hexdigest()
        member, due = f"{webhook.app_id} {webhook.id}", "+inf" if due_ms is None else str(due_ms)
        arguments = (webhook.id, member, read, record, due, most, KEPT_DELIVERIES, *logged)
        return bool(await store.run(_SAVE, touched, arguments))


def _loaded(record: bytes) -> Loaded:
    webhook = StoredWebhook.FromString(record)
    check_format("A webhook", webhook.format_version, WEBHOOK_FORMAT)
    return Loaded(webhook, record)
