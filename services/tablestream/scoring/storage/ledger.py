"""Reads the ledger: every revision of every result, in the order in which they count."""

from collections.abc import Mapping, Sequence

from google.protobuf.message import DecodeError

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.infra.errors import Refusal, check_format
from tablestream.infra.eventlog.streams import FIELD, Entry, entry_id, last_version, read_after
from tablestream.infra.redis.store import Store
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.storage import keys

LEDGER_FORMAT = 1
RECOMPUTATION_FORMAT = 2
"""Of the entries that recompute ratings, so that a release which would pass over them refuses them instead."""
BATCH = 200


def decode(position: int, fields: Mapping[bytes, bytes]) -> LedgerEntry:
    """Return the entry that should be at this position."""
    try:
        entry = LedgerEntry.FromString(fields.get(FIELD, b""))
    except DecodeError:
        raise _damaged(position) from None
    known = RECOMPUTATION_FORMAT if entry.HasField("recomputation") else LEDGER_FORMAT
    check_format(f"The ledger's entry {position}", entry.format_version, known)
    if entry.position != position:
        raise _damaged(position)
    return entry


class Ledger:
    """Reads the ledger, and returns no entry that a failover could undo. Only `Index.commit` writes to it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._redis = store.redis
        self.key = keys.ledger(store)

    async def end(self) -> int:
        """Return the last position; 0 if there is none."""
        return await last_version(self._store, self.key)

    async def after(self, position: int) -> list[LedgerEntry]:
        """Return the next batch of entries."""
        found = await self.undecoded_after(position)
        return [decode(expected, fields) for expected, (_, fields) in enumerate(found, position + 1)]

    async def undecoded_after(self, position: int) -> list[Entry]:
        """Return the same, as stream ids and fields."""
        return await read_after(self._store, self.key, position, BATCH)

    async def at(self, positions: Sequence[int]) -> list[LedgerEntry]:
        """Return these entries, whose positions the index has given."""
        async with self._redis.pipeline(transaction=False) as pipeline:
            for position in positions:
                pipeline.xrange(self.key, entry_id(position), entry_id(position))
            replies = await pipeline.execute()
        return [decode(p, found[0][1] if found else {}) for p, found in zip(positions, replies, strict=True)]


def _damaged(position: int) -> Refusal:
    return ScoringReason.LEDGER_DAMAGED(f"The ledger's entry {position} is missing or unreadable. Restore a backup.")
