"""Where an engine's scripts publish.

Each match has a sharded channel. Release 0.1.0 has one plain channel a title for moves, and one for chat and presence:
the legacy channels. They get a copy only while a replica of that release subscribes to them. Later releases listen to
them by pattern, which Redis doesn't count as a subscription.
"""

import asyncio
import secrets
import time
from pathlib import Path

from tablestream.engine.storage.keys import Keys
from tablestream.infra.redis.store import Argument, Store

CHANNELS_LUA = Path(__file__).with_suffix(".lua")

_LEGACY_SECONDS = 30
"""How long a legacy subscriber counts after it was seen. It may only be reconnecting."""


class Channels:
    """What one replica's scripts must know in order to publish."""

    def __init__(self, store: Store, keys: Keys) -> None:
        self._store = store
        self._keys = keys
        self._marker_suffix = f":{secrets.token_hex(6)}"
        self._legacy_until = time.monotonic() + _LEGACY_SECONDS if store.clustered else 0.0
        self._looked = False

    @property
    def legacy_elsewhere(self) -> bool:
        """Whether a legacy subscriber may be on another node of the cluster than a script is."""
        return time.monotonic() < self._legacy_until

    def marker(self, channel: str) -> str:
        """Return the marker of this replica's subscription to a match, with which it doesn't hear its own moves."""
        return channel + self._marker_suffix

    def append_arguments(self) -> list[Argument]:
        """Return the first arguments of `append.lua`."""
        return [self._marker_suffix, self._keys.endings, self._keys.legacy_news, int(self.legacy_elsewhere)]

    def notice_arguments(self, match_id: str) -> list[Argument]:
        """Return the last arguments of a script that calls `publish_notice`."""
        return [self._keys.channel(match_id), self._keys.legacy_notices, int(self.legacy_elsewhere)]

    async def has_legacy(self, *, afresh: bool = False) -> bool:
        """Return whether a replica of release 0.1.0 may be running. On a cluster, only `afresh` asks Redis."""
        if self._store.clustered:
            if afresh:
                await self.look_for_legacy()
            return self.legacy_elsewhere
        return bool((await self._store.redis.pubsub_numsub(self._keys.legacy_news))[0][1])

    async def look_for_legacy(self) -> None:
        """Ask every node of the cluster whether it has a legacy subscriber."""
        asking = [
            asyncio.wait_for(node.execute_command("PUBSUB NUMSUB", self._keys.legacy_news), 1)
            for node in self._store.redis.get_nodes()
        ]
        answers = [each for each in await asyncio.gather(*asking, return_exceptions=True) if isinstance(each, list)]
        if any(count for ((_, count),) in answers):
            self._legacy_until = time.monotonic() + _LEGACY_SECONDS
        elif not self._looked:
            self._legacy_until = 0
        self._looked = True
