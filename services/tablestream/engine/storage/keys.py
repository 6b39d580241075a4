"""The names of an engine's keys in Redis."""

import re

from tablestream.infra.redis import published
from tablestream.infra.redis.key_patterns import ANY_TAG, KeyPatterns
from tablestream.infra.redis.store import Store

BACKUP_KEYS = KeyPatterns(
    transient=(r"\{talk\}:", r"\{archive\}:", ANY_TAG + ":engine:[^:]+:presence:"),
    made_by_starting=(ANY_TAG + ":engine:[^:]+:heartbeat$",),
)
MATCH_LOG = re.compile(rb"\{p[0-9]+\}:engine:([^:]+):log:(.+)")
"""Finds the title and the match in the name of a log, without the key prefix."""


def archive_id(store: Store) -> str:
    """The id by which the store knows its archive. A restore makes a new one."""
    return store.key("archive", "id")


class Keys:
    """The names of one title's keys in Redis. All keys of a match are in that match's partition."""

    def __init__(self, store: Store, title_id: str) -> None:
        self._store = store
        self.title_id = title_id
        partitions = range(store.partitions)
        self.due = [self._key(partition, "due") for partition in partitions]
        """By partition: a sorted set of work, scored by when it is due."""
        self.heartbeats = [self._key(partition, "heartbeat") for partition in partitions]
        """By partition: a hash with when an engine last looked, and the recent outages."""
        self.outboxes = [published.outbox(store, partition) for partition in partitions]
        self.app_outboxes = [published.app_outbox(store, partition) for partition in partitions]
        self.endings = published.endings(store, title_id)
        self.legacy_news = published.match_news(store, title_id)
        self.legacy_notices = self._key("talk", "channel")
        """The channel of release 0.1.0 for all chat and presence."""
        self.replicas = self._key("talk", "replicas")
        """A sorted set of the engine replicas that are alive."""
        self.archive_queue = self._key("archive", "queue")
        """A sorted set of the finished matches that are still in Redis. After a restore it is filled anew."""
        self.any_log = self._key("p*", "log", "*")
        """A pattern for `SCAN`."""

    def log(self, match_id: str) -> str:
        """A match's stream, whose entry ids are its versions."""
        return self._of_match("log", match_id)

    def channel(self, match_id: str) -> str:
        """The sharded channel of a match's new versions, chat and presence."""
        return published.match_channel(self._store, self.title_id, match_id)

    def presence(self, match_id: str) -> str:
        """A hash of the seats that are connected to each replica."""
        return self._of_match("presence", match_id)

    def _of_match(self, kind: str, match_id: str) -> str:
        return self._key(self._store.partition_of(match_id), kind, match_id)

    def _key(self, tag: int | str, *parts: str) -> str:
        return self._store.key(tag, "engine", self.title_id, *parts)
