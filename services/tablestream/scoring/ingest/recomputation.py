"""Has a title's ratings worked out again, and appends what changed to the ledger."""

from itertools import islice

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1.scoring_pb2 import ResultCorrection
from tablestream.infra.load.long_work import sliced, sliced_map
from tablestream.scoring.domain import careers
from tablestream.scoring.domain.replay import RatingReplay, bears_on_ratings
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.ledger import BATCH, RECOMPUTATION_FORMAT


class _Corrected(Exception):
    """A result was corrected after the replay had passed it."""


class Recomputer:
    """Replays the ledger beside the replicas that go on recording, and corrects the index a batch of players at a time.

    Each batch is decided at the ledger's very end. Matches that are recorded between two batches are replayed too, and
    their players checked again. So whatever is left undone by a failure is done by the next run.
    """

    def __init__(self, index: Index, title: str, note: ResultCorrection) -> None:
        self._index = index
        self._title = title
        self._note = note
        self._corrected: dict[str, LedgerEntry] = {}
        self._scanned = 0
        self._made: list[LedgerEntry] = []

    async def run(self) -> list[LedgerEntry]:
        """Return the entries that were appended."""
        while True:
            await self._find_corrections()
            replay = RatingReplay(self._title, self._corrected)
            try:
                await self._advance(replay, await self._index.catch_up())
                while replay.unchecked:
                    await self._correct(replay, list(islice(replay.unchecked, BATCH)))
            except _Corrected:
                continue
            return self._made

    async def _find_corrections(self) -> None:
        while entries := await self._index.ledger.after(self._scanned):
            async for entry in sliced(entries):
                if bears_on_ratings(entry, self._title):
                    self._corrected[entry.match.id] = entry
            self._scanned = entries[-1].position

    async def _advance(self, replay: RatingReplay, position: int) -> None:
        while replay.position < position and (entries := await self._index.ledger.after(replay.position)):
            async for entry in sliced(entries[: position - replay.position]):
                if entry.position > self._scanned and bears_on_ratings(entry, self._title):
                    raise _Corrected
                replay.take(entry)

    async def _correct(self, replay: RatingReplay, player_ids: list[str]) -> None:
        snapshot = await self._index.read(player_ids=player_ids)
        await self._advance(replay, snapshot.position)
        if snapshot.position != replay.position:
            await self._index.catch_up()
            return
        entry = LedgerEntry(format_version=RECOMPUTATION_FORMAT, position=snapshot.position + 1)
        entry.recomputation.title = self._title
        entry.recomputation.note.CopyFrom(self._note)

        def compare(player_id: str) -> None:
            due = replay.career(player_id)
            if due != careers.rated_part(careers.in_title(snapshot.career(player_id), self._title)):
                entry.recomputation.careers[player_id].CopyFrom(due)

        await sliced_map(compare, player_ids)
        if entry.recomputation.careers:
            snapshot.apply(entry)
            if not await self._index.commit(snapshot, [entry]):
                return
            self._made.append(entry)
        replay.unchecked.difference_update(player_ids)
