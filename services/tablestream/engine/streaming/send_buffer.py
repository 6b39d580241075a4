"""What waits to be sent on one stream."""

import asyncio
from collections.abc import AsyncGenerator, Coroutine
from typing import Any

from tablestream.infra.errors import CommonReason

_BYTES_A_WATCH = 16_384
_MAX_RESPONSE_BYTES = 512 * 1024


class SendBuffer:
    """Collects serialised fields of a response. Putting never waits: a stream that falls too far behind is cut off."""

    def __init__(self, limit_bytes: int) -> None:
        self.extra_watches = 0
        """A stream that follows more matches may fall further behind."""
        self.closed = False
        self.catching_up = asyncio.Lock()
        """Held by the one watch that is being sent old versions, so that an unread stream holds one history."""
        self._filling: asyncio.Task[None] | None = None
        self._limit = limit_bytes
        self._fields: list[bytes] = []
        self._size = 0
        self._error: Exception | None = None
        self._filled: asyncio.Future[None] | None = None
        self._emptied: asyncio.Event | None = None
        self._loop = asyncio.get_running_loop()

    def put(self, field: bytes) -> None:
        """Add to the next response."""
        if self.closed:
            return
        if self._size > self._limit and self._size > self._limit + _BYTES_A_WATCH * self.extra_watches:
            self._fields.clear()
            self.close(CommonReason.TOO_SLOW())
            if self._filling is not None:
                self._filling.cancel()  # The reader may never come back to end it.
            return
        self._fields.append(field)
        self._size += len(field)
        if (filled := self._filled) is not None and not filled.done():
            filled.set_result(None)

    @property
    def has_room(self) -> bool:
        """Whether more of a history may be put."""
        return self._size <= self._limit // 4 or self.closed

    async def room(self) -> None:
        """Wait until the buffer has room, so that sending a long history doesn't get the stream cut off as too slow."""
        while not self.has_room:
            self._emptied = self._emptied or asyncio.Event()
            await self._emptied.wait()

    def close(self, error: Exception | None = None) -> None:
        """End the stream, after what has been put."""
        if not self.closed:
            self.closed, self._error = True, error
            self._made_room()
            if self._filled is not None and not self._filled.done():
                self._filled.set_result(None)

    async def responses(self, filling: Coroutine[Any, Any, None]) -> AsyncGenerator[bytes]:
        """Run `filling`, and yield what it puts, joining all that came since the last response. End when it does."""
        task = self._filling = asyncio.create_task(filling)
        task.add_done_callback(self._close_as)
        try:
            while self._fields or not self.closed:
                if self._fields:
                    yield self._take()
                else:
                    self._filled = self._loop.create_future()
                    await self._filled
        finally:
            task.cancel()
            # A cancelled task refers back to this buffer, and cycles are seldom collected.
            self.closed, self._filling, self._fields = True, None, []
        if self._error is not None:
            raise self._error

    def _close_as(self, task: asyncio.Task[None]) -> None:
        error = None if task.cancelled() else task.exception()
        self.close(error if isinstance(error, Exception) else None)

    def _take(self) -> bytes:
        fields, self._fields = self._fields, []
        if self._size > _MAX_RESPONSE_BYTES:
            count = size = 0
            while size < _MAX_RESPONSE_BYTES:
                size += len(fields[count])
                count += 1
            fields, self._fields = fields[:count], fields[count:]
        response = b"".join(fields)
        self._size -= len(response)
        if self._emptied is not None:
            self._made_room()
        return response

    def _made_room(self) -> None:
        if self._emptied is not None:
            self._emptied.set()
            self._emptied = None
