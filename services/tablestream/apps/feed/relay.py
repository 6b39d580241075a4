"""Moves events from the services' outboxes to the apps' feeds, and adds the warnings of deadlines."""

import asyncio
from collections.abc import Iterator

from tablestream.api.store.v1.apps_pb2 import PostedAppEvents
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.apps.feed.feeds import Addition, Feeds
from tablestream.apps.settings import AppSettings
from tablestream.apps.storage import keys
from tablestream.infra.app_events import APP_EVENTS_FORMAT, EventType
from tablestream.infra.errors import check_format
from tablestream.infra.eventlog import outboxes
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.eventlog.streams import FIELD, Entry, version_of
from tablestream.infra.load.long_work import drain
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store
from tablestream.infra.telemetry.metrics import Metrics

_DUE_WARNINGS = Script(__file__, LEASES_LUA, "due_warnings.lua")
_BATCH = 500
"""How many entries, or warnings, are moved in one write."""
_SETS_WARNING = (EventType.TURN_STARTED, EventType.TURN_CHANGED, EventType.TURN_ENDED)


class Relay:
    """Every replica runs one. An entry leaves its outbox only once it is in the feeds, which ignore a repeat."""

    def __init__(self, store: Store, settings: AppSettings, feeds: Feeds) -> None:
        self._store = store
        self._settings = settings
        self._feeds = feeds
        self._outboxes = published.app_outboxes(store)

    async def follow(self) -> None:
        """Relay events for ever."""
        while True:
            if await self.relay_once() and await self._warn():
                await outboxes.rest(self._store, [*self._outboxes.values()], self._settings.app_relay_seconds)

    async def relay_once(self) -> bool:
        """Relay a batch, oldest first. Return whether that was all."""
        lengths = await outboxes.lengths(self._store, [*self._outboxes.values()])
        names = [name for name, length in zip(self._outboxes, lengths, strict=True) if length]
        if not names:
            return True
        found = await asyncio.gather(*(self._oldest(name, _BATCH // len(names) + 1) for name in names))
        posted = [(name, entry) for name, entries in zip(names, found, strict=True) for entry in entries]
        posted.sort(key=lambda each: version_of(each[1][0]))
        steps = (addition for name, entry in posted for addition in self._additions(name, entry))
        await self._feeds.append(await drain(steps))
        async with self._store.redis.pipeline(transaction=False) as pipeline:
            for name, entries in zip(names, found, strict=True):
                if entries:
                    pipeline.xdel(self._outboxes[name], *(entry_id for entry_id, _ in entries))
            await pipeline.execute()
        return len(posted) >= sum(lengths)

    async def measure(self, scrape: Metrics) -> None:
        """Measure the outboxes. Every replica finds the same."""
        _, lag = await outboxes.backlog(self._store, [*self._outboxes.values()])
        scrape.gauge("app_relay_lag_seconds", "For how long the oldest event has waited for its app's feed.").set(lag)

    async def _oldest(self, name: str, most: int) -> list[Entry]:
        key = self._outboxes[name]
        return list(await self._store.confirmed(key, "XRANGE", key, "-", "+", "COUNT", most))

    def _additions(self, name: str, entry: Entry) -> Iterator[Addition]:
        entry_id, fields = entry
        posted = PostedAppEvents.FromString(fields[FIELD])
        check_format("An event for an app", posted.format_version, APP_EVENTS_FORMAT)
        for event in posted.events:
            if not event.HasField("time"):
                event.time.FromMilliseconds(version_of(entry_id))
            addition = Addition(name, entry_id, event.app_id, event.SerializeToString())
            yield self._with_warning(addition, event) if event.type in _SETS_WARNING else addition

    def _with_warning(self, addition: Addition, event: AppEvent) -> Addition:
        seat = f"{event.match_id} {event.seats[0]}"
        if not (deadline := event.turn.deadline.ToMilliseconds()):
            return addition._replace(seat=seat)
        due = deadline - round((deadline - event.time.ToMilliseconds()) * self._settings.deadline_warning_share)
        event.type = EventType.DEADLINE_NEAR
        event.time.FromMilliseconds(due)
        return addition._replace(seat=seat, warning=event.SerializeToString(), warning_ms=due)

    async def _warn(self) -> bool:
        """Add the warnings that are due, and return whether that was all. Call it only with the outboxes empty."""
        touched = [keys.warnings_due(self._store), keys.warnings(self._store)]
        now, due = await self._store.run(_DUE_WARNINGS, touched, [_BATCH], lasting=False)
        if not due:
            return True
        additions = []
        for seat, data in due:
            if data is not None:
                event = AppEvent.FromString(data)
                # A warning that comes after its deadline is of no use. If an outage has moved that, another follows.
                app_id = event.app_id if now < event.turn.deadline.ToMilliseconds() else ""
                additions.append(Addition(app_id=app_id, event=data, seat=seat.decode()))
        await self._feeds.append(additions)
        return len(additions) < _BATCH
