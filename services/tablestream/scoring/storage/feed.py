"""Follows the ledger on one connection, for all the streams of a replica."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from itertools import islice

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.streams import entry_id, version_of
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.store import BLOCK_MS, Store
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.storage.ledger import BATCH, Ledger, decode

_KEPT = 1000


def position_ahead(position: int, end: int) -> Refusal:
    """Return the refusal of a position that the ledger doesn't have."""
    return ScoringReason.POSITION_AHEAD(f"The ledger ends at position {end}, before {position}.", position=end)


class Feed:
    """Reads new ledger entries once, for all of a replica's streams.

    Streams pull from it, so nothing queues up for a slow one: it falls behind, and holds nobody up.
    """

    def __init__(self, store: Store) -> None:
        self._redis = store.redis
        self._replicated = store.replicated
        self._ledger = Ledger(store)
        self._recent: deque[LedgerEntry] = deque(maxlen=_KEPT)
        self._end = 0
        self._rewinds = 0
        self._moved = asyncio.Event()
        self._catching_up = FailFastLock()

    async def follow(self) -> None:
        """Read new entries, for ever."""
        self._jump_to(await self._ledger.end())
        while True:
            streams = await self._redis.xread({self._ledger.key: entry_id(self._end)}, count=BATCH, block=BLOCK_MS)
            if not streams:
                if (end := await self._ledger.end()) < self._end:
                    self._jump_to(end)
                continue
            # What a blocking read finds may not have reached Redis's replicas yet.
            found = await self._ledger.undecoded_after(self._end) if self._replicated else streams[0][1]
            for stream_id, fields in found:
                self._end += 1
                try:
                    self._recent.append(decode(self._end, fields))
                except Refusal:
                    self._jump_to(version_of(stream_id))  # A stream that needs the entry gets the error itself.
            self._wake()

    async def after(self, position: int) -> AsyncGenerator[list[LedgerEntry]]:
        """Yield batches of all the entries after a position that the ledger has, for ever."""
        rewinds = self._rewinds
        while True:
            moved = self._moved
            if rewinds != self._rewinds:
                rewinds = self._rewinds
                if position > (end := await self._ledger.end()):
                    raise position_ahead(position, end)
            if position < self._end and (entries := await self._batch_after(position)):
                position = entries[-1].position
                yield entries
            else:
                await moved.wait()

    async def _batch_after(self, position: int) -> list[LedgerEntry]:
        first = len(self._recent) - (self._end - position)
        if first >= 0:
            return list(islice(self._recent, first, first + BATCH))
        async with self._catching_up:  # One at a time, so that connections don't grow with streams.
            return await self._ledger.after(position)

    def _jump_to(self, end: int) -> None:
        self._rewinds += end < self._end
        self._recent.clear()
        self._end = end
        self._wake()

    def _wake(self) -> None:
        self._moved.set()
        self._moved = asyncio.Event()
