"""Keeps the matches that are watched here up with what happens on other replicas."""

import asyncio
import time
from collections import Counter
from contextlib import aclosing
from functools import partial

from tablestream.engine.application.cache import CacheHandle, MatchCache
from tablestream.engine.application.chat_delivery import ChatDelivery
from tablestream.engine.application.live import LiveMatch, news_of
from tablestream.engine.application.presence import PresenceTracker
from tablestream.engine.storage.channels import Channels
from tablestream.engine.storage.keys import Keys
from tablestream.infra.redis import pubsub
from tablestream.infra.redis.published import MatchNews
from tablestream.infra.redis.store import Store
from tablestream.infra.redis.subscriber import Subscriber

_LOOK_SECONDS = 1


class NewsListener:
    """Subscribes to a match's channel for as long as it has a watcher on this replica."""

    def __init__(
        self,
        store: Store,
        keys: Keys,
        channels: Channels,
        matches: MatchCache,
        chat: ChatDelivery,
        presence: PresenceTracker,
    ) -> None:
        self._store = store
        self._keys = keys
        self._channels = channels
        self._matches = matches
        self._chat = chat
        self._presence = presence
        self._subscriber = Subscriber(store)
        self._watchers: Counter[LiveMatch] = Counter()
        self._missed_chat: set[str] = set()
        self._missed = asyncio.Event()

    def watching(self, match_id: str) -> CacheHandle:
        """Keep a match in the cache, and hear its news. Read its log after entering, and no version can be missed."""
        return _WatchHandle(self._matches, match_id, self)

    async def add_watcher(self, live: LiveMatch) -> None:
        """Count a watcher, even if this raises, and wait until the match's news is heard."""
        self._watchers[live] += 1
        if self._watchers[live] == 1:
            # An append whose outcome is unknown may still be stored, and only its news would tell.
            marker = "" if live.in_doubt else self._channels.marker(live.channel)
            live.on_doubt = partial(self._subscriber.unmark, live.channel)
            self._subscriber.subscribe(live.channel, self._hear, partial(self._recover, live), marker)
        await self._subscriber.settled(live.channel)

    def remove_watcher(self, live: LiveMatch) -> None:
        """Count a watcher out."""
        self._watchers[live] -= 1
        if not self._watchers[live]:
            del self._watchers[live]
            live.on_doubt = None
            self._subscriber.unsubscribe(live.channel)

    async def recover_chat(self) -> None:
        """Deliver the chat that was published while a subscription was broken, for ever."""
        while True:
            for match_id in list(self._missed_chat):
                self._missed_chat.remove(match_id)
                try:
                    await self._chat.recover(match_id, int(time.time() * 1000))
                except BaseException:
                    self._missed_chat.add(match_id)
                    raise
            await self._missed.wait()
            self._missed.clear()

    async def listen_to_legacy(self) -> None:
        """Hear the replicas of release 0.1.0, for ever."""
        subscribed, patterns = False, [self._keys.legacy_news, self._keys.legacy_notices]
        async with aclosing(pubsub.listen(self._store, [], patterns)) as messages:
            async for message in messages:
                if not subscribed:
                    subscribed = True
                    for live in self._watchers:
                        self._recover(live)
                if message is not None:
                    self._hear(message[1])

    async def look_for_legacy(self) -> None:
        """On a cluster, notice replicas of release 0.1.0, for ever, and tell a new one what it may have missed."""
        while self._store.clustered:
            known = self._channels.legacy_elsewhere
            await self._channels.look_for_legacy()
            await asyncio.sleep(_LOOK_SECONDS)
            if self._channels.legacy_elsewhere and not known:
                lines = [news_of(live.state).encode() for live in self._matches.cached()]
                await self._store.redis.publish(self._keys.legacy_news, b"".join(lines))

    async def close(self) -> None:
        """Stop listening."""
        await self._subscriber.close()
        self._chat.close()

    def _hear(self, message: bytes) -> None:
        self._matches.hear(MatchNews.decode(message))
        self._chat.hear(message)
        self._presence.hear(message)

    def _recover(self, live: LiveMatch) -> None:
        self._matches.wake(live)
        self._presence.recover(live.id)
        self._missed_chat.add(live.id)
        self._missed.set()


class _WatchHandle(CacheHandle):
    __slots__ = ("_listener",)

    def __init__(self, matches: MatchCache, match_id: str, listener: NewsListener) -> None:
        super().__init__(matches, match_id)
        self._listener = listener

    async def __aenter__(self) -> LiveMatch:
        live = await super().__aenter__()
        try:
            await self._listener.add_watcher(live)
        except BaseException:
            await self.__aexit__()
            raise
        return live

    async def __aexit__(self, *_: object) -> None:
        self._listener.remove_watcher(self._live)
        await super().__aexit__()
