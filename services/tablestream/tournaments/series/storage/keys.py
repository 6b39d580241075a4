"""The names of series' keys. All share one slot, so that a log and its indexes change together."""

from tablestream.infra.redis.key_patterns import KeyPatterns
from tablestream.infra.redis.store import Store

_TAG = "series"

BACKUP_KEYS = KeyPatterns(transient=(r"\{series\}:leases$",))


def log(store: Store, series_id: str) -> str:
    """A stream of `SeriesEntry`, whose ids are the versions. The only lasting record."""
    return store.key(_TAG, "log", series_id)


def lists(store: Store) -> str:
    """A sorted set of `LIST AGE.ID`, read in lexical order."""
    return store.key(_TAG, "lists")


def due(store: Store) -> str:
    """A sorted set of series, by when a scheduler is next to look at them."""
    return store.key(_TAG, "due")


def leases(store: Store) -> str:
    """A hash of which scheduler is working on a series, and until when."""
    return store.key(_TAG, "leases")
