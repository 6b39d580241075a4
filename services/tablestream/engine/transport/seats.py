"""A worker's `Play` stream, which carries AI seats of many matches, each under its own token."""

import asyncio
import time

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import Unwatch, WatchRequest
from tablestream.engine.application.match_service import MatchService
from tablestream.engine.transport.play import PlayStream
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, Refusal

MAX_SEATS = 2048


class SeatStream(PlayStream):
    """Serves a watch or a command as the AI seat that it names, whose `token` came with the watch.

    The token that opened the stream grants nothing. The stream lasts as long as the newest that it was given.
    """

    def __init__(self, service: MatchService, caller: Caller) -> None:
        super().__init__(service, caller)
        self._limit = MAX_SEATS
        self._seats: dict[tuple[str, int], Caller] = {}

    async def _take_token(self, token: str) -> None:
        admission = self._service.platform.admission
        try:
            seat = admission.verify(token)
        except Refusal:
            return  # Its watch is refused, and the other seats play on.
        if seat.role is not Role.BOT:
            return
        if len(self._seats) >= 2 * self._limit:
            self._seats = {key: each for key, each in self._seats.items() if (key[0], "", key[1]) in self._watches}
        self._seats[seat.subject, seat.seat] = seat
        if seat.expires > self._caller.expires:
            self._caller = seat
            admission.renew(seat)

    def _caller_of(self, request: ActRequest | WatchRequest) -> Caller:
        seat = self._seats.get((request.match_id, request.seat))
        if seat is None:
            raise CommonReason.TOKEN_INVALID("Send the seat's own valid token with its watch.")
        if seat.expires <= time.time():
            raise CommonReason.TOKEN_EXPIRED()
        return seat

    async def _unwatch(self, request: Unwatch) -> None:
        # A seat that its own move asks again gets no task for that. It gets one if it is let go afterwards.
        if self._commands:
            await asyncio.wait(self._commands)
        await super()._unwatch(request)
