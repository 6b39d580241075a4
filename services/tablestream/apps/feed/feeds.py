"""Stores and reads apps' feeds."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.apps.errors import AppReason
from tablestream.apps.settings import AppSettings
from tablestream.apps.storage import keys
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, last_version, read_after, version_of
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis.store import BLOCK_MS, Argument, Script, Store

_APPEND = Script(__file__, STREAMS_LUA, "append.lua")
_PREVIOUS = b"p"
"""The field of an entry that holds the position before it, by which a reader can tell that it has missed nothing."""


class Addition(NamedTuple):
    """An event for a feed."""

    outbox: str = ""
    entry: bytes = b""
    """The id of the outbox's entry. An entry that has been taken before is ignored."""
    app_id: str = ""
    """Empty if there is nothing to add, but a warning to drop."""
    event: bytes = b""
    seat: str = ""
    """The seat whose waiting warning this replaces. With no outbox, it is added only if it is that very warning."""
    warning: bytes = b""
    warning_ms: int = 0


class Feeds:
    """Every app's feed. One connection serves all the readers that wait on this replica."""

    def __init__(self, store: Store, settings: AppSettings) -> None:
        self._store = store
        self._limits = [round(settings.app_events_kept_seconds * 1e6), settings.max_app_events]
        self._waiting: dict[str, set[asyncio.Event]] = {}
        self.listeners: list[Callable[[str], None]] = []
        """Each is called with the id of an app whose feed has grown. A call can be missed, so look now and then too."""

    async def append(self, additions: Sequence[Addition]) -> None:
        """Add events in one write."""
        store, numbers = self._store, {"": 0}
        touched = [keys.relayed(store), keys.news(store), keys.warnings(store), keys.warnings_due(store)]
        arguments: list[Argument] = [*self._limits]
        for addition in additions:
            if addition.app_id not in numbers:
                touched.append(keys.feed(store, addition.app_id))
                numbers[addition.app_id] = len(touched)
            arguments += *addition, numbers[addition.app_id]
        await store.run(_APPEND, touched, arguments)

    async def end(self, app_id: str) -> int:
        """Return the position of an app's last event, or 0."""
        return await last_version(self._store, keys.feed(self._store, app_id))

    async def after(self, app_id: str, position: int, most: int) -> list[AppEvent]:
        """Return the next events. Refuse if some have been trimmed, unless the position is 0."""
        entries = await read_after(self._store, keys.feed(self._store, app_id), position, most)
        if entries and 0 < position < int(entries[0][1][_PREVIOUS]):
            raise AppReason.POSITION_EXPIRED()
        events = await sliced_map(AppEvent.FromString, [fields[FIELD] for _, fields in entries])
        for event, (entry_id, _) in zip(events, entries, strict=True):
            event.position = version_of(entry_id)
        return events

    @contextmanager
    def growth(self, app_id: str) -> Iterator[asyncio.Event]:
        """Give a flag that is set when an app's feed grows."""
        flags = self._waiting.setdefault(app_id, set())
        flags.add(flag := asyncio.Event())
        try:
            yield flag
        finally:
            flags.remove(flag)
            if not flags:
                del self._waiting[app_id]

    async def follow(self) -> None:
        """Wake the readers of feeds that grow, for ever."""
        key, last = keys.news(self._store), b"0"
        while True:
            for _, entries in await self._store.redis.xread({key: last}, block=BLOCK_MS) or ():
                last = entries[-1][0]
                for app_id in {app_id for _, fields in entries for app_id in fields[FIELD].decode().split()}:
                    for flag in self._waiting.get(app_id, ()):
                        flag.set()
                    for listener in self.listeners:
                        listener(app_id)
