"""Reads the ledger: every revision of every result, in the order in which they count."""

from collections.abc import Mapping, Sequence
from typing import Any

from google.protobuf.message import DecodeError

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.infra.errors import Refusal, check_format
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.scoring.domain.errors import ScoringReason

LEDGER_FORMAT = 1
BATCH = 200


def decode(position: int, fields: Mapping[bytes, bytes]) -> LedgerEntry:
    """Return the entry that should be at this position."""
    try:
        entry = LedgerEntry.FromString(fields.get(published.FIELD, b""))
    except DecodeError:
        raise _damaged(position) from None
    check_format(f"The ledger's entry {position}", entry.format_version, LEDGER_FORMAT)
    if entry.position != position:
        raise _damaged(position)
    return entry


def position_of(stream_id: bytes) -> int:
    """Return the position that an entry's id stands for."""
    return int(stream_id.partition(b"-")[0])


class Ledger:
    """Only `Index.commit` writes to it. It gives out no entry that a failover could undo."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._redis: Any = store.redis
        self.key = published.ledger(store)

    async def end(self) -> int:
        """Return the last position; 0 if there is none."""
        last = await self._store.confirmed(self.key, "XREVRANGE", self.key, "+", "-", "COUNT", 1)
        return position_of(last[0][0]) if last else 0

    async def after(self, position: int) -> list[LedgerEntry]:
        """Return the next batch of entries."""
        found = await self.undecoded_after(position)
        return [decode(expected, fields) for expected, (_, fields) in enumerate(found, position + 1)]

    async def undecoded_after(self, position: int) -> list[tuple[bytes, Mapping[bytes, bytes]]]:
        """Return the same, as stream ids and fields."""
        return list(await self._store.confirmed(self.key, "XRANGE", self.key, f"{position + 1}-0", "+", "COUNT", BATCH))

    async def at(self, positions: Sequence[int]) -> list[LedgerEntry]:
        """Return these entries, whose positions the index has given."""
        async with self._redis.pipeline(transaction=False) as pipeline:
            for position in positions:
                pipeline.xrange(self.key, f"{position}-0", f"{position}-0")
            replies = await pipeline.execute()
        return [decode(p, found[0][1] if found else {}) for p, found in zip(positions, replies, strict=True)]


def _damaged(position: int) -> Refusal:
    return ScoringReason.LEDGER_DAMAGED(f"The ledger's entry {position} is missing or unreadable. Restore a backup.")
