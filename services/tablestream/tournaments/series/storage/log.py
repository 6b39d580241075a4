"""Series' logs in Redis."""

import secrets
from collections.abc import Callable, Iterable
from typing import TypeAlias

from tablestream.api.store.v1.series_pb2 import SeriesEntry
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.indexed.log import PAGE, IndexedLog
from tablestream.infra.eventlog.indexed.logs import IndexedLogs
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.state import SeriesChange, SeriesState
from tablestream.tournaments.series.storage import keys, lists

_SYSTEM_CHANCE = secrets.SystemRandom()


class SeriesLog(IndexedLog[SeriesState, SeriesChange, SeriesEntry]):
    """One series' log. Its state never holds a part of an entry."""

    KEYS = keys
    PARSE = staticmethod(SeriesEntry.FromString)
    ID_FIELD = "series_id"
    BUSY = SeriesReason.SERIES_BUSY
    SHORT = PAGE

    def _reset(self) -> None:
        self._state = SeriesState()

    def _not_found(self) -> Refusal:
        return SeriesReason.SERIES_NOT_FOUND(f"There is no series {self.id}.")

    def _applying(self, entry: SeriesEntry) -> Iterable[None]:
        self._state.apply(entry)
        return ()

    async def _decide(self, decide: Callable[[SeriesChange], None]) -> SeriesEntry:
        decide(change := SeriesChange(self._state, self.now, _SYSTEM_CHANCE))
        return change.entry

    def _rows(self) -> Iterable[str]:
        return lists.rows(self._state.plan)

    def _changed_rows(self, entry: SeriesEntry) -> Iterable[str]:
        plans = [event.planned for event in entry.events if event.HasField("planned")]
        return [row for plan in plans for row in lists.rows(plan, self._state.plan)]


SeriesLogs: TypeAlias = IndexedLogs[SeriesLog]
