"""The names of the keys of reviews. All share one slot, and all expire."""

from tablestream.infra.redis.key_patterns import KeyPatterns
from tablestream.infra.redis.store import Store

_TAG = "reviews"

BACKUP_KEYS = KeyPatterns(transient=(r"\{reviews\}:",))


def review(store: Store, review_id: str) -> str:
    """A finished `Review`."""
    return store.key(_TAG, "review", review_id)


def kept(store: Store) -> str:
    """A sorted set of those keys, by when they were written."""
    return store.key(_TAG, "kept")


def job(store: Store, review_id: str) -> str:
    """A hash of how a wanted review stands: its `state`, `lease`, `attempts` and `progress`."""
    return store.key(_TAG, "job", review_id)


def backlog(store: Store) -> str:
    """A sorted set of the keys of unfinished jobs, by when they expire."""
    return store.key(_TAG, "backlog")
