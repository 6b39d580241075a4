"""A worker's end of one `Play` stream, on which each AI seat has its own watch and token."""

import asyncio
import itertools
import secrets
import time
from collections import Counter
from contextlib import aclosing
from typing import Any, Protocol

import structlog
from grpc import StatusCode

from tablestream.api.envelope.v1.envelope_pb2 import PlayRequest
from tablestream.api.v1.engine_pb2 import Acknowledgement, Unwatch, WatchRequest
from tablestream.client import ApiError, Update
from tablestream.client.transport import Joinable, Route, Transport
from tablestream.infra.seat_queue import SeatTask
from tablestream.rules.title import Title
from tablestream.workers.bots import Answer
from tablestream.workers.seats import Seat, Table, never_rests

_LINGER_SECONDS = 0.05
_CROWDED_SECONDS = 0.2
_log = structlog.get_logger()


class Listener(Protocol):
    """Takes what a stream brings for its seats."""

    def told(self, seat: Seat, update: Update) -> None: ...

    def acknowledged(self, seat: Seat, answer: Acknowledgement) -> None: ...

    def ended(self, seat: Seat, error: ApiError | None) -> None: ...


class SeatStream:
    """Goes to the home replica of the first task's match. It is never resumed: if it breaks, all its watches end."""

    def __init__(self, transport: Transport, address: str, title: Title, first: SeatTask, listener: Listener) -> None:
        self.seats: dict[tuple[str, int], Seat] = {}
        self._listener = listener
        self._buffer = transport.buffer()
        self._unanswered: dict[str, Seat] = {}
        self._held: list[bytes] = []
        self._restless = False
        """Whether a move that is held is of a table that never rests."""
        self._last_move: tuple[Table | None, float] = None, 0
        self._crowded_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._linger: asyncio.TimerHandle | None = None
        self._unwatched: Counter[tuple[str, int]] = Counter()
        """Until the engine confirms an `unwatch`, what it sends for the seat is of the old watch."""
        self._request_ids = map(f"{secrets.token_hex(4)}-{{}}".format, itertools.count())
        self._reading = asyncio.create_task(self._read(transport, address, title, first))

    @property
    def open(self) -> bool:
        return not self._reading.done()

    def watch(self, seat: Seat, token: str) -> None:
        """Have a seat sent all that its memory lacks, and then its questions."""
        match_id, memory = seat.table.task.match_id, seat.memory
        request = WatchRequest(match_id=match_id, seat=seat.number, after_version=memory.version, epoch=memory.epoch)
        self.seats[match_id, seat.number] = seat
        self._buffer.put(PlayRequest(watch=request, token=token).SerializeToString())

    def unwatch(self, seat: Seat) -> None:
        """Let a seat go. If it is asked something, the engine sends a task for it."""
        match_id = seat.table.task.match_id
        del self.seats[match_id, seat.number]
        self._flush()
        self._unwatched[match_id, seat.number] += 1
        self._buffer.put(PlayRequest(unwatch=Unwatch(match_id=match_id, seat=seat.number)).SerializeToString())

    def act(self, seat: Seat, answer: Answer) -> None:
        """Send a seat's move. While other tables are moving too, it is held for a moment, to share their message."""
        request, request_id = PlayRequest(), next(self._request_ids)
        request.acts.add(
            match_id=seat.table.task.match_id,
            seat=seat.number,
            decision_id=answer[0],
            option_index=answer[1],
            request_id=request_id,
        )
        self._unanswered[request_id] = seat
        self._held.append(Joinable(request.SerializeToString()))
        now, (mover, moved) = self._loop.time(), self._last_move
        self._last_move = seat.table, now
        self._restless = self._restless or never_rests(seat.table.task)
        if mover is not seat.table and now - moved < _CROWDED_SECONDS:
            self._crowded_until = now + _CROWDED_SECONDS
        if not self._restless and now >= self._crowded_until:
            self._flush()
        elif self._linger is None:
            # By the clock, so that other processes' moves reach the engine at the same moment.
            self._linger = self._loop.call_later(_LINGER_SECONDS - time.time() % _LINGER_SECONDS, self._flush)

    def push(self) -> None:
        """Send the moves of tables that never rest, unless others are on their way, whose next could join them."""
        if self._restless and len(self._held) == len(self._unanswered):
            self._flush()

    def close(self) -> None:
        """Hang up a stream that has no seats."""
        self._reading.cancel()

    def _flush(self) -> None:
        if self._linger is not None:
            self._linger.cancel()
        held, self._held, self._linger, self._restless = self._held, [], None, False
        for request in held:
            self._buffer.put(request)

    async def _read(self, transport: Transport, address: str, title: Title, first: SeatTask) -> None:
        route, kind = Route(address, f"/{title.wire.service.full_name}/Play"), title.wire.message("PlayResponse")
        headers = ("authorization", f"Bearer {first.token}"), ("x-match-id", first.match_id)
        failure = ApiError(StatusCode.INTERNAL, "INTERNAL", "The stream has ended.")
        try:
            async with aclosing(transport.stream(route, self._buffer, headers)) as responses:
                async for data in responses:
                    self._take(kind.FromString(data))
        except ApiError as error:
            failure = error
        except Exception:
            _log.exception("a stream of AI seats failed")
        finally:
            self._buffer.put(None)
        while self.seats:
            self._listener.ended(self.seats.popitem()[1], failure)

    def _take(self, response: Any) -> None:
        for ended in response.ended:
            key, error = (ended.match_id, ended.seat), ApiError.from_message(ended.error) if ended.error.code else None
            if key in self._unwatched:
                if error is None:
                    self._unwatched -= Counter([key])
            elif (seat := self.seats.pop(key, None)) is not None:
                self._listener.ended(seat, error)
        for answer in response.acknowledgements:
            if (seat := self._unanswered.pop(answer.request_id, None)) is not None and seat.carried:
                self._listener.acknowledged(seat, answer)
        for update in response.updates:
            key = update.match_id, update.seat
            if (seat := self.seats.get(key)) is not None and key not in self._unwatched:
                self._listener.told(seat, update)
