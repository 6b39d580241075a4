"""Hands what is published to this replica's streams, on connections to Redis that they all share."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from tablestream.api.store.v1.matchmaking_pb2 import StoredListing, StoredTable, StoredTicket
from tablestream.infra.redis import published
from tablestream.infra.redis.pubsub import listen
from tablestream.infra.redis.store import Store
from tablestream.infra.redis.subscriber import Subscriber
from tablestream.matchmaking.storage import keys
from tablestream.rules.registry import title_ids

Topic: TypeAlias = tuple[str, str]
"""What a stream wants to hear of: `table`, `ticket` or `player` with an id, a `match_topic`, or one of those below."""

ALL_TABLES: Topic = ("tables", "")
LOBBY: Topic = ("lobby", "")
FINISHED_MATCHES: Topic = ("finished", "")

MAX_UNREAD = 1000
_DOUBT_SECONDS = 60
_DOUBTS_AT_ONCE = 50


@dataclass
class Batch:
    """What has come for a reader since it last asked."""

    latest: dict[str, tuple[int, Any]] = field(default_factory=dict)
    """The highest version of each entity, by its id."""
    gap: bool = False
    """Something may have been missed, so read the stored state."""


class Inbox:
    """One reader's unread notifications.

    It keeps only the latest for each entity, so a slow reader costs little and holds nobody up.
    """

    def __init__(self) -> None:
        self.topics: set[Topic] = set()
        self._batch = Batch()
        self._filled = asyncio.Event()

    def put(self, identifier: str, version: int, news: object) -> None:
        """Add a notification about one entity."""
        latest = self._batch.latest
        if identifier not in latest or latest[identifier][0] <= version:
            latest[identifier] = version, news
        if len(latest) > MAX_UNREAD:
            latest.clear()
            self._batch.gap = True
        self._filled.set()

    def put_gap(self) -> None:
        """Tell the reader that notifications may have been lost."""
        self._batch.gap = True
        self._filled.set()

    async def take(self, seconds: float | None = None) -> Batch:
        """Wait for news. The batch is empty if none came in time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._filled.wait()
        self._filled.clear()
        batch, self._batch = self._batch, Batch()
        return batch


class News:
    """Delivers pub/sub notifications to inboxes, by topic.

    To miss nothing, a reader opens its inbox first and reads the stored state second.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._subscriber = Subscriber(store)
        self._inboxes: dict[Topic, set[Inbox]] = {}
        self.unconfirmed = store.replicated
        """News comes before Redis's replicas have the write, so whatever matters must be read again."""

    @contextmanager
    def inbox(self, topic: Topic) -> Iterator[Inbox]:
        """Receive a topic's news for a while."""
        inbox = Inbox()
        self.subscribe(inbox, topic)
        try:
            yield inbox
        finally:
            for each in list(inbox.topics):
                self.unsubscribe(inbox, each)

    def match_topic(self, title_id: str, match_id: str) -> Topic:
        """Return the topic of a match's new versions. This replica hears them only while the topic has a reader."""
        return "match", published.match_channel(self._store, title_id, match_id)

    async def settled(self, match: Topic) -> None:
        """Wait until a match's news is heard. Its state must be read after that, and not before."""
        await self._subscriber.settled(match[1])

    def subscribe(self, inbox: Inbox, topic: Topic) -> None:
        """Add a topic to an inbox."""
        inbox.topics.add(topic)
        if topic[0] == "match" and topic not in self._inboxes:
            self._subscriber.subscribe(topic[1], partial(self._on_match, topic), partial(self._post_gap, topic))
        self._inboxes.setdefault(topic, set()).add(inbox)

    def unsubscribe(self, inbox: Inbox, topic: Topic) -> None:
        """Take a topic away."""
        inbox.topics.remove(topic)
        self._inboxes[topic].remove(inbox)
        if not self._inboxes[topic]:
            del self._inboxes[topic]
            if topic[0] == "match":
                self._subscriber.unsubscribe(topic[1])

    def readers(self, topic: Topic) -> list[Inbox]:
        """Return the inboxes of a topic."""
        return list(self._inboxes.get(topic, ()))

    async def follow(self) -> None:
        """Listen for ever."""
        store = self._store
        legacy = {published.match_news(store, title): partial(self._on_legacy, title) for title in title_ids()}
        handlers = {published.endings(store, title): self._on_endings for title in title_ids()}
        handlers[keys.Keys(store, keys.LOBBY, keys.TABLE).channel()] = self._on_table
        handlers[keys.Keys(store, keys.LOBBY, keys.TICKET).channel()] = self._on_ticket
        handlers[keys.Keys(store, keys.LOBBY, keys.LISTING).channel()] = self._on_listing
        subscribed = False
        async for message in listen(store, list(handlers), list(legacy)):
            if message is not None:
                (handlers.get(message[0]) or legacy[message[0]])(message[1])
            elif not subscribed:
                subscribed = True
                for inbox in set().union(*self._inboxes.values()):
                    inbox.put_gap()

    async def doubt(self) -> None:
        """Have streams read the stored state now and then, for ever: pub/sub between nodes can lose messages."""
        try:
            while True:
                await asyncio.sleep(_DOUBT_SECONDS)
                if self._store.clustered or self._store.replicated:
                    await self._doubt_all()
        finally:
            await self._subscriber.close()

    async def _doubt_all(self) -> None:
        topics = [topic for topic in self._inboxes if topic[0] in ("table", "player")]
        for number, topic in enumerate(topics, 1):
            self._post_gap(topic)
            if number % _DOUBTS_AT_ONCE == 0:
                await asyncio.sleep(1)

    def _post_gap(self, topic: Topic) -> None:
        for inbox in self._inboxes.get(topic, ()):
            inbox.put_gap()

    def _post(self, topic: Topic, identifier: str, version: int, news: object) -> None:
        for inbox in self._inboxes.get(topic, ()):
            inbox.put(identifier, version, news)

    def _on_match(self, topic: Topic, data: bytes) -> None:
        for news in published.MatchNews.decode(data):
            self._post(topic, news.match_id, news.version, news)

    def _on_endings(self, data: bytes) -> None:
        for news in published.MatchNews.decode(data):
            if news.finished:
                self._post(FINISHED_MATCHES, news.match_id, news.version, news)

    def _on_legacy(self, title_id: str, data: bytes) -> None:
        """Hear the engines of release 0.1.0. Listening by pattern doesn't make later ones publish there too."""
        for news in published.MatchNews.decode(data):
            self._post(self.match_topic(title_id, news.match_id), news.match_id, news.version, news)
        self._on_endings(data)

    def _on_table(self, data: bytes) -> None:
        table = StoredTable.FromString(data)
        for topic in (("table", table.stamp.id), ALL_TABLES):
            self._post(topic, table.stamp.id, table.stamp.version, table)
        for player_id in {seat.holder.player_id for seat in table.seats if seat.reserved}:
            self._post(("invitee", player_id), table.stamp.id, table.stamp.version, table)

    def _on_ticket(self, data: bytes) -> None:
        ticket = StoredTicket.FromString(data)
        self._post(("ticket", ticket.stamp.id), ticket.stamp.id, ticket.stamp.version, ticket)

    def _on_listing(self, data: bytes) -> None:
        match = StoredListing.FromString(data).match
        for seat in match.seats:
            self._post(("player", seat.player_id), match.id, 0, match)
