"""Reads and writes an index of the ledger. The index stores its own position, so no entry is applied twice."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.infra.app_events import outbox_entry
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, entry_id
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis.store import Argument, Script, Store
from tablestream.scoring.domain.app_events import app_events
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.snapshot import IndexSnapshot, fields_for
from tablestream.scoring.storage.keys import IndexKeys, app_outbox
from tablestream.scoring.storage.ledger import Ledger

_COMMIT = Script(__file__, STREAMS_LUA, "commit.lua")


class Index:
    """An index of the ledger: the served one, or with `lifetime_ms` a spare one, which expires if it is abandoned."""

    def __init__(self, store: Store, keys: IndexKeys, lifetime_ms: int = 0) -> None:
        self._store = store
        self._lifetime_ms = lifetime_ms
        self.keys = keys
        self.ledger = Ledger(store)

    async def read(self, match_ids: Iterable[str] = (), player_ids: Iterable[str] = ()) -> IndexSnapshot:
        """Return what the index says about these, all at one moment, once no failover can undo it."""
        fields = fields_for(match_ids, player_ids)
        values = await self._store.confirmed(self.keys.records, "HMGET", self.keys.records, *fields)
        return IndexSnapshot({field: value or b"" for field, value in zip(fields, values, strict=True)})

    async def read_for(self, entries: Sequence[LedgerEntry]) -> IndexSnapshot:
        """Return all that these entries touch."""
        players = [seat.player_id for entry in entries for seat in entry.match.seats if seat.player_id]
        players += (player_id for entry in entries for player_id in entry.recomputation.careers)
        return await self.read((entry.match.id for entry in entries if entry.match.id), players)

    async def commit(self, snapshot: IndexSnapshot, new_entries: Sequence[LedgerEntry] = ()) -> bool:
        """Store a snapshot's changes, and append the entries that made them. Return False on a conflict."""
        sections: list[Collection[tuple[Argument, Argument]]] = [
            snapshot.read.items(),
            [(entry_id(entry.position), entry.SerializeToString(deterministic=True)) for entry in new_entries],
            snapshot.changed_fields().items(),
            [(row, int(exists)) for row, exists in snapshot.rows.items()],
        ]
        posted = outbox_entry([event for entry in new_entries for event in app_events(entry)])
        arguments: list[Argument] = [snapshot.start, self._lifetime_ms, FIELD, posted]
        for section in sections:
            arguments += [len(section), *chain.from_iterable(section)]
        verdict = await self._store.run(_COMMIT, [self.ledger.key, *self.keys, app_outbox(self._store)], arguments)
        if verdict == b"ahead":
            raise ScoringReason.LEDGER_DAMAGED(
                "The ledger is shorter than its index. Restore a backup, or run `tablestream admin rebuild`."
            )
        if verdict == b"behind":
            await self.catch_up()
        return bool(verdict == b"done")

    async def catch_up(self) -> int:
        """Take in whatever the ledger has and the index hasn't, and return the position reached."""
        position = (await self.read()).position
        while entries := await self.ledger.after(position):
            snapshot = await self.read_for(entries)
            if snapshot.position == position:
                await sliced_map(snapshot.apply, entries)
                position = snapshot.position if await self.commit(snapshot) else snapshot.start
            else:
                position = snapshot.position
        return position
