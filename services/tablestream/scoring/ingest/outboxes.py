"""Takes finished matches out of the engines' outboxes, as one consumer of a group."""

import secrets

from tablestream.infra.eventlog import outboxes
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Script, Store
from tablestream.scoring.domain.reports import read_report
from tablestream.scoring.ingest.recorder import Recorder
from tablestream.scoring.ingest.set_aside import SetAside
from tablestream.scoring.settings import ScoringSettings

GROUP = "scoring"

_TAKE = Script(__file__, "take.lua")
_SETTLE = Script(__file__, "settle.lua")
_BATCH = 100


class Outboxes:
    """Reads the engines' outboxes, and has each finished match recorded.

    An entry is deleted only once it is in the ledger or set aside. Both ignore a repeat, so a crash loses nothing.
    """

    def __init__(self, store: Store, settings: ScoringSettings, recorder: Recorder, set_aside: SetAside) -> None:
        self._store = store
        self._settings = settings
        self._recorder = recorder
        self._set_aside = set_aside
        self._consumer = secrets.token_hex(8)
        self._keys = [published.outbox(store, partition) for partition in range(store.partitions)]

    async def follow(self) -> None:
        """Record results for ever."""
        while True:
            if not await self.drain_once():
                await outboxes.rest(self._store, self._keys, self._settings.outbox_poll_seconds, until_entry=True)

    async def drain_once(self) -> int:
        """Deal with a batch from each outbox, and return how many entries that was."""
        lengths = await outboxes.lengths(self._store, self._keys)
        return sum([await self._drain(partition) for partition, length in enumerate(lengths) if length])

    async def _drain(self, partition: int) -> int:
        outbox = self._keys[partition]
        takeover_ms = round(self._settings.outbox_takeover_seconds * 1000)
        taken = await self._store.run(_TAKE, [outbox], [GROUP, self._consumer, _BATCH, takeover_ms])
        drafts = []
        for entry_id, fields in taken:
            if not fields:
                continue  # Deleted from outside while it was held.
            data = dict(zip(fields[::2], fields[1::2], strict=True)).get(FIELD, b"")
            try:
                drafts.append(read_report(data))
            except Exception as error:
                await self._set_aside.add(f"{partition}-{entry_id.decode()}", data, str(refusal_for(error)))
        if drafts:
            await self._recorder.record(drafts)
        if taken:
            await self._store.run(_SETTLE, [outbox], [GROUP, *(entry_id for entry_id, _ in taken)])
        return len(taken)
