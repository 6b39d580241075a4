"""Appends results and corrections to the ledger, each once, however many replicas try."""

from collections.abc import Sequence
from functools import partial

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis.locks import FailFastLock
from tablestream.scoring.domain import careers, rating_changes
from tablestream.scoring.domain.corrections import Correction
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.reports import is_rated
from tablestream.scoring.domain.snapshot import IndexSnapshot
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.ledger import LEDGER_FORMAT


class Recorder:
    """Appends results and corrections to the ledger.

    It decides on what it has read of the index, and decides again if another replica wrote first.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lock = FailFastLock()  # One write at a time, or a replica would conflict with itself.

    async def record(self, drafts: Sequence[LedgerEntry]) -> None:
        """Append the first revisions of matches, skipping any match that already has one."""
        retry = ConflictRetry(pauses=False)
        async with self._lock:
            while True:
                snapshot = await self._index.read_for(drafts)
                new = (draft for draft in drafts if not snapshot.revisions(draft.match.id))
                entries = await sliced_map(partial(_add_first_revision, snapshot), new)
                if not entries or await self._index.commit(snapshot, entries):
                    return
                await retry.pause()

    async def correct(self, correction: Correction) -> LedgerEntry:
        """Append a later revision, and return it."""
        retry = ConflictRetry(pauses=False)
        async with self._lock:
            while True:
                positions = (await self._index.read([correction.match_id])).revisions(correction.match_id)
                if not positions:
                    raise ScoringReason.RESULT_NOT_FOUND()
                revisions = await self._index.ledger.at(positions)
                if made := correction.already_made(revisions):
                    return made
                entry = correction.revise(revisions)
                snapshot = await self._index.read_for([entry])
                if snapshot.revisions(correction.match_id) == positions:
                    entry.format_version, entry.position = LEDGER_FORMAT, snapshot.position + 1
                    snapshot.apply(entry)
                    if await self._index.commit(snapshot, [entry]):
                        return entry
                await retry.pause()


def _add_first_revision(snapshot: IndexSnapshot, draft: LedgerEntry) -> LedgerEntry:
    position = snapshot.position + 1
    entry = LedgerEntry(format_version=LEDGER_FORMAT, position=position, first_position=position)
    entry.MergeFrom(draft)
    if is_rated(entry):
        parts = [careers.in_title(snapshot.career(seat.player_id), entry.match.title) for seat in entry.match.seats]
        entry.skill_changes.extend(rating_changes.decide(entry, parts))
    snapshot.apply(entry)
    return entry
