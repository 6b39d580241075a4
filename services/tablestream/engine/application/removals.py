"""Moves matchmaking's deletions and bans to the archive, which only engines can reach."""

import asyncio
import time
from dataclasses import dataclass

import structlog

from tablestream.engine.storage.keys import archive_id
from tablestream.engine.storage.objects import MatchObjects
from tablestream.infra.archive import AT_ONCE, Archive, ArchiveAway
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.infra.removals import FOLDER, KEPT_SINCE

_POLL_SECONDS = 1
_REST_SECONDS = 10
_log = structlog.get_logger()


@dataclass
class RemovalKeeper:
    """Every engine does this, with no lease: writing an object again does no harm."""

    store: Store
    archive: Archive
    _dated: bool = False

    async def run(self) -> None:
        """Move what is posted, for ever."""
        while True:
            try:
                if await self._move() < AT_ONCE:
                    await asyncio.sleep(_POLL_SECONDS)
            except ArchiveAway as error:
                _log.warning("deletions and bans aren't being copied to the archive", cause=str(error))
                await asyncio.sleep(_REST_SECONDS)

    async def _move(self) -> int:
        if not self._dated and not await self.archive.names(KEPT_SINCE):
            if await self.store.redis.exists(archive_id(self.store)):
                await MatchObjects(self.store, self.archive).check_own()
            await self.archive.put(f"{KEPT_SINCE}{time.time_ns() // 1000}", b"")
        self._dated = True
        key = published.removals(self.store)
        if posted := await self.store.confirmed(key, "SRANDMEMBER", key, AT_ONCE):
            await MatchObjects(self.store, self.archive).claim()
            await asyncio.gather(*(self.archive.put(FOLDER + each.decode(), b"") for each in posted))
            await self.store.redis.srem(key, *posted)
        return len(posted)
