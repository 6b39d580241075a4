"""The methods that read an app's feed."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from tablestream.api.v1 import app_events_pb2 as api
from tablestream.apps.feed.feeds import Feeds
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.paging import check_page_size
from tablestream.infra.load.priority import Priority
from tablestream.infra.rpc.handlers import rpc

_BATCH = 200
_LOOK_SECONDS = 5
"""How often a waiting stream reads its feed, in case it wasn't woken."""


def _checked(position: int) -> int:
    """A position is about its event's time in microseconds, so one that is a day ahead was never given out."""
    if not 0 <= position < (time.time() + 86_400) * 1e6:
        raise invalid("after_position", "must be 0, or a position that the feed has given")
    return position


class FeedMethods:
    """Implements the methods of `AppService` that read the feed."""

    def __init__(self, feeds: Feeds, max_page_size: int) -> None:
        self._feeds = feeds
        self._max_page_size = max_page_size

    @rpc(Role.APP, priority=Priority.CONNECT)
    async def watch_events(
        self, request: api.WatchEventsRequest, caller: Caller
    ) -> AsyncIterator[api.WatchEventsResponse]:
        app_id = caller.subject
        resumed = request.HasField("after_position")
        position = _checked(request.after_position) if resumed else await self._feeds.end(app_id)
        with self._feeds.growth(app_id) as grown:
            events = await self._feeds.after(app_id, position, _BATCH)
            yield api.WatchEventsResponse(position=position)
            while True:
                if events:
                    position = events[-1].position
                    yield api.WatchEventsResponse(events=events, position=position)
                if len(events) < _BATCH:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_LOOK_SECONDS):
                            await grown.wait()
                grown.clear()
                events = await self._feeds.after(app_id, position, _BATCH)

    @rpc(Role.APP)
    async def list_events(self, request: api.ListEventsRequest, caller: Caller) -> api.ListEventsResponse:
        size = check_page_size(request.page_size, self._max_page_size)
        events = await self._feeds.after(caller.subject, _checked(request.after_position), size)
        return api.ListEventsResponse(events=events, position=events[-1].position if events else request.after_position)
