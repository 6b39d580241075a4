"""The names of the keys of apps' feeds and webhooks. All share one slot, so that one script can fill many feeds."""

from tablestream.infra.redis.key_patterns import KeyPatterns
from tablestream.infra.redis.store import Store

_TAG = "apps"

BACKUP_KEYS = KeyPatterns(transient=(r"\{apps\}:news$",))


def feed(store: Store, app_id: str) -> str:
    """A stream of an app's events, whose ids are their positions."""
    return store.key(_TAG, "feed", app_id)


def relayed(store: Store) -> str:
    """A hash of the id of the last entry that was taken from each outbox."""
    return store.key(_TAG, "relayed")


def news(store: Store) -> str:
    """A short stream that names the apps whose feeds have grown. It only wakes readers."""
    return store.key(_TAG, "news")


def warnings(store: Store) -> str:
    """A hash of the warning that each awaited seat is to get, by `MATCH SEAT`."""
    return store.key(_TAG, "warnings")


def warnings_due(store: Store) -> str:
    """A sorted set of those, by when they are due."""
    return store.key(_TAG, "warnings", "due")


def webhooks(store: Store, app_id: str) -> str:
    """A hash of an app's webhooks, by id."""
    return store.key(_TAG, "webhooks", app_id)


def webhooks_due(store: Store) -> str:
    """A sorted set of every webhook, as `APP WEBHOOK`, by when it has a retry to make or a lease that ends."""
    return store.key(_TAG, "webhooks-due")


def deliveries(store: Store, webhook_id: str, *, accepted: bool) -> str:
    """A sorted set of a webhook's latest attempts, by number. Failures have their own, which no burst pushes out."""
    return store.key(_TAG, "deliveries", webhook_id, "accepted" if accepted else "failed")
