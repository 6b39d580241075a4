"""Keeps outbox entries that couldn't be recorded, until an upgrade or an operator deals with them."""

from contextlib import suppress

import structlog

from tablestream.api.store.v1.scoring_pb2 import SetAsideRecord
from tablestream.api.v1.scoring_pb2 import ListSetAsideEntriesResponse, SetAsideEntry
from tablestream.infra.errors import Refusal, check_format
from tablestream.infra.redis.store import Script, Store
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.reports import read_report
from tablestream.scoring.ingest.recorder import Recorder
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.pages import Lists

SET_ASIDE_FORMAT = 1

_WRITE = Script(__file__, "set_aside.lua")
_LIST = "s "
_SHOWN_BYTES = 4096
_log = structlog.get_logger()


class SetAside:
    """The outbox entries that couldn't be recorded. Each may be somebody's result, so none expires."""

    def __init__(self, store: Store, recorder: Recorder) -> None:
        self._store = store
        self._recorder = recorder
        self._keys = keys.set_aside(store)
        self._order = Lists(store, self._keys.order)

    async def add(self, entry_id: str, data: bytes, problem: str) -> None:
        """Keep an entry, and report it."""
        record = SetAsideRecord(
            format_version=SET_ASIDE_FORMAT, entry=SetAsideEntry(id=entry_id, problem=problem, data=data)
        )
        record.entry.create_time.GetCurrentTime()
        if await self._store.run(_WRITE, self._keys, [entry_id, _row(entry_id), record.SerializeToString()]):
            _log.error("an outbox entry was set aside", entry=entry_id, problem=problem)

    async def page(self, size: int, token: str) -> ListSetAsideEntriesResponse:
        """Return a page of entries."""
        page = await self._order.page(_LIST, size, token)
        entries = [entry for row in page.rows if (entry := await self._read(row.split()[0]))]
        for entry in entries:
            entry.data = entry.data[:_SHOWN_BYTES]
        return ListSetAsideEntriesResponse(entries=entries, next_page_token=page.next_token, total_size=page.total)

    async def retry(self, entry_id: str) -> str:
        """Record an entry after all, and return its match's id."""
        entry = await self._read(entry_id)
        if entry is None:
            raise ScoringReason.SET_ASIDE_ENTRY_NOT_FOUND()
        draft = read_report(entry.data)
        await self._recorder.record([draft])
        await self._drop(entry_id)
        _log.info("an entry that was set aside has been recorded", entry=entry_id, match_id=draft.match.id)
        return draft.match.id

    async def retry_all(self) -> None:
        """Record those that this replica can read: it may be newer, or have more titles, than the one that couldn't."""
        token = ""
        while True:
            page = await self._order.page(_LIST, 100, token)
            for row in page.rows:
                with suppress(Refusal):
                    await self.retry(row.split()[0])
            if not (token := page.next_token):
                return

    async def delete(self, entry_id: str) -> None:
        """Drop an entry for good."""
        if not await self._drop(entry_id):
            raise ScoringReason.SET_ASIDE_ENTRY_NOT_FOUND()
        _log.warning("an entry that was set aside has been deleted", entry=entry_id)

    async def _drop(self, entry_id: str) -> bool:
        return bool(await self._store.run(_WRITE, self._keys, [entry_id, _row(entry_id)]))

    async def _read(self, entry_id: str) -> SetAsideEntry | None:
        data = await self._store.redis.hget(self._keys.records, entry_id)
        if data is None:
            return None
        record = SetAsideRecord.FromString(data)
        check_format(f"The entry {entry_id} that was set aside", record.format_version, SET_ASIDE_FORMAT)
        return record.entry


def _row(entry_id: str) -> str:
    return f"{_LIST}{entry_id} -"
