"""Gives an index that release 0.1.0 wrote to the lists of apps, which that release doesn't keep."""

import asyncio

from tablestream.infra.redis.store import Store
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.rebuild import rebuild

_LEASE_SECONDS = 60
"""Beside a replica of that release, a rebuilt index is soon spoilt again."""


class AppLists:
    """Rebuilds the index when apps' lists are first asked for, so that a server with no use for them pays nothing."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index
        self._wanted = asyncio.Event()

    async def check_whole(self) -> None:
        """Refuse, and have a rebuild begun, unless the lists hold every result."""
        if not (await self._index.read()).covers_apps:
            self._wanted.set()
            raise ScoringReason.INDEX_REBUILDING()

    async def rebuild_when_wanted(self) -> None:
        """Run for ever."""
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            if not (await self._index.read()).covers_apps and await self._store.redis.set(
                keys.rebuild_lease(self._store), 1, nx=True, ex=_LEASE_SECONDS
            ):
                await rebuild(self._store)
