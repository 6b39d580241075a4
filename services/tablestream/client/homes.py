"""Sends each match's requests to its home replica, on one `Play` stream for each replica.

A proxy picks the replica by a stream's `x-match-id` header, and an engine that has peers names itself in its answer.
So a stream that is closed at once tells where a match's home is, whatever the proxy's hash.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from contextlib import aclosing, suppress
from typing import Any

from tablestream.client.errors import ApiError
from tablestream.client.session import Session, routing
from tablestream.client.transport import SendBuffer
from tablestream.infra.lru import LruCache
from tablestream.rules.title import Title

_LOOKUPS_AT_ONCE = 8
_ANY_HOME_SECONDS = 5
"""After a look-up that names no replica, matches go without one for so long."""
_REMEMBERED = 10_000
_READ_AHEAD = 4


class _Ended(Exception):
    """A stream that had been working is not to be opened again: its matches' homes may have changed."""


class _Stream:
    def __init__(self, session: Session, first_match: str, expected: str) -> None:
        self.headers = routing(first_match)
        self.matches: dict[str, None] = {}
        self.buffer: SendBuffer | None = None
        self.heard = False
        self.room = session.transport.queue()
        """Holds an item for each response that may be read before the user has taken the earlier ones."""
        self._expected = expected
        for _ in range(_READ_AHEAD):
            self.room.put(None)

    @property
    def replica(self) -> str:
        return (self.buffer and self.buffer.replica) or self._expected

    def send(self, requests: Iterable[bytes]) -> None:
        if self.buffer is not None:
            for request in requests:
                self.buffer.put(request)

    def hang_up(self) -> None:
        if self.buffer is not None:
            self.buffer.cancel()
        self.room.put(None)


class Homes:
    """The streams of one reader. Hold `lock` for every method but `next_response`.

    `outstanding` gives the requests that a stream must be sent when it takes a match over.
    """

    def __init__(
        self, session: Session, title: Title, lock: threading.RLock, outstanding: Callable[[str], Iterable[bytes]]
    ) -> None:
        self._session = session
        self._service = title.id
        self._method = title.wire.service.methods_by_name["Play"]
        self._lock = lock
        self._outstanding = outstanding
        self._streams: list[_Stream] = []
        self._homes: dict[str, _Stream | None] = {}
        """None while a match's home is being looked up."""
        self._former: LruCache[str, _Stream] = LruCache(_REMEMBERED)
        self._to_look_up: deque[str] = deque()
        self._lookups = 0
        self._any_home_until = 0.0
        self._inbox = session.transport.queue()
        self._stops: dict[object, Callable[[], object]] = {}

    def add(self, match_id: str) -> None:
        """Send all that is outstanding for a match, as soon as its home is known."""
        self._homes[match_id] = None
        if (former := self._former.pop(match_id, None)) is not None and former in self._streams:
            self._join(former, match_id)
        elif not self._streams or time.monotonic() < self._any_home_until:
            self._settle(match_id, "")
        else:
            self._to_look_up.append(match_id)
            self._start_lookups(1)

    def remove(self, match_id: str) -> None:
        """Note that a match has nothing outstanding."""
        if (stream := self._homes.pop(match_id)) is not None:
            del stream.matches[match_id]
            self._former.put(match_id, stream)

    def send(self, match_id: str, request: bytes) -> None:
        """Send a request that is already among the outstanding."""
        if match_id not in self._homes:
            self.add(match_id)
        elif (buffer := self.buffer_of(match_id)) is not None:
            buffer.put(request)

    def buffer_of(self, match_id: str) -> SendBuffer | None:
        """Return where a match's requests go now. It is another after every break."""
        stream = self._homes.get(match_id)
        return None if stream is None else stream.buffer

    async def next_response(self) -> Any:
        """Wait for any stream's next response. The earlier ones must have been dealt with."""
        while True:
            stream, response = await self._inbox.get()
            if isinstance(response, Exception):
                raise response
            if response is not None:
                stream.room.put(None)
                return response
            with self._lock:
                self._streams.remove(stream)
                stream.hang_up()
                for match_id in stream.matches:
                    self.add(match_id)

    def close(self) -> None:
        """End every stream and look-up."""
        for stream in self._streams:
            stream.hang_up()
        for forgotten in (self._streams, self._homes, self._to_look_up):
            forgotten.clear()
        for stop in list(self._stops.values()):
            stop()

    def _settle(self, match_id: str, replica: str) -> None:
        stream = next((each for each in self._streams if not replica or each.replica == replica), None)
        if stream is None:
            self._streams.append(stream := _Stream(self._session, match_id, replica))
            self._start(self._read, stream)
        self._join(stream, match_id)

    def _join(self, stream: _Stream, match_id: str) -> None:
        self._homes[match_id] = stream
        stream.matches[match_id] = None
        stream.send(self._outstanding(match_id))

    def _start(self, job: Callable[..., Coroutine[Any, Any, None]], *arguments: object) -> None:
        async def run() -> None:
            try:
                await job(*arguments)
            except Exception as error:
                self._inbox.put((None, error))
            finally:
                with self._lock:
                    del self._stops[run]

        self._stops[run] = self._session.transport.spawn(run())

    def _start_lookups(self, most: int) -> None:
        for _ in range(min(most - self._lookups, len(self._to_look_up))):
            self._lookups += 1
            self._start(self._look_up, self._to_look_up.popleft())

    async def _look_up(self, match_id: str) -> None:
        while True:
            replica = ""
            with suppress(ApiError):  # Any replica can serve the match, and a lasting fault will end its stream too.
                replica = await self._session.locate(self._service, self._method, routing(match_id))
            with self._lock:
                if match_id in self._homes:
                    self._settle(match_id, replica)
                if not replica:
                    self._any_home_until = time.monotonic() + _ANY_HOME_SECONDS
                    while self._to_look_up:
                        self._settle(self._to_look_up.popleft(), "")
                if not self._to_look_up:
                    self._lookups -= 1
                    return
                match_id = self._to_look_up.popleft()
                self._start_lookups(_LOOKUPS_AT_ONCE)

    async def _read(self, stream: _Stream) -> None:
        def opening() -> SendBuffer:
            with self._lock:
                if stream.heard or (stream.buffer and stream.buffer.replica) or stream not in self._streams:
                    raise _Ended
                if stream.buffer is not None:
                    stream.buffer.put(None)
                stream.buffer = self._session.transport.buffer()
                for match_id in stream.matches:
                    stream.send(self._outstanding(match_id))
                return stream.buffer

        with suppress(_Ended):
            async with aclosing(
                self._session.stream(self._service, self._method, opening, stream.headers)
            ) as responses:
                async for response in responses:
                    stream.heard = True
                    await stream.room.get()
                    if stream not in self._streams:
                        return
                    self._inbox.put((stream, response))
        self._inbox.put((stream, None))
