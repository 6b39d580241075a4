"""Scoring's keys. All share the ledger's hash tag, so that a result and all that follows from it are one write."""

from typing import NamedTuple

from tablestream.infra.redis import published
from tablestream.infra.redis.key_patterns import KeyPatterns
from tablestream.infra.redis.store import Store

_TAG = "scoring"

BACKUP_KEYS = KeyPatterns(transient=(r"\{scoring\}:rebuild:",), derived=(r"\{scoring\}:(records|lists)$",))


class IndexKeys(NamedTuple):
    """The keys of one index. There are only two, so that a rebuilt index can be swapped in atomically."""

    records: str
    """A hash: how far the index has read the ledger and the bans, each match's revisions, and each player's career."""
    lists: str
    """A sorted set, in order of text: the rows of every leaderboard, hall and history."""


class SetAsideKeys(NamedTuple):
    """The keys of the outbox entries that couldn't be recorded."""

    records: str
    order: str


def ledger(store: Store) -> str:
    """A stream of results and corrections, in the order in which they count."""
    return store.key(_TAG, "ledger")


def index(store: Store) -> IndexKeys:
    """The index that is served."""
    return IndexKeys(store.key(_TAG, "records"), store.key(_TAG, "lists"))


def spare_index(store: Store, name: str) -> IndexKeys:
    """An index that is being rebuilt."""
    return IndexKeys(store.key(_TAG, "rebuild", name, "records"), store.key(_TAG, "rebuild", name, "lists"))


def rebuild_lease(store: Store) -> str:
    """Exists for a while after a replica has begun a rebuild by itself."""
    return store.key(_TAG, "rebuild", "lease")


def app_outbox(store: Store) -> str:
    """A stream of the events for apps that corrections cause."""
    return published.app_outbox(store, _TAG)


def epochs(store: Store) -> str:
    """A hash of the present epoch, and for each earlier one the position at which a restore cut it off."""
    return store.key(_TAG, "epochs")


def set_aside(store: Store) -> SetAsideKeys:
    """The keys of the entries that wait for an operator."""
    return SetAsideKeys(store.key(_TAG, "set-aside"), store.key(_TAG, "set-aside", "order"))
