"""One `Play` stream: any number of watches and commands, whose refusals don't end it."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from time import perf_counter
from typing import Any

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, PlayRequest, PlayResponse
from tablestream.api.v1.engine_pb2 import Acknowledgement, Unwatch, WatchRequest
from tablestream.engine.application.match_service import MatchService
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import Refusal, invalid
from tablestream.infra.load.budget import metered
from tablestream.infra.load.priority import Priority
from tablestream.infra.rpc.requests import parse
from tablestream.rules.splicing import bytes_head, number_field

MAX_ACTS = 100
"""The most commands in one message."""

_USUAL_ACT_BYTES = 1024
_acknowledgement = bytes_head(PlayResponse.ACKNOWLEDGEMENTS_FIELD_NUMBER)
_match_id = bytes_head(Acknowledgement.MATCH_ID_FIELD_NUMBER)
_request_id = bytes_head(Acknowledgement.REQUEST_ID_FIELD_NUMBER)
_version = number_field(Acknowledgement.VERSION_FIELD_NUMBER)
_WatchKey = tuple[str, str, int | None]


class PlayStream:
    """Serves one `Play` stream. Commands run concurrently, so those of many matches share a write to Redis."""

    def __init__(self, service: MatchService, caller: Caller) -> None:
        self.buffer = SendBuffer(service.settings.stream_buffer_bytes)
        self._service = service
        self._caller = caller
        self._count = service.platform.admission.count
        self._share = service.platform.admission.share_of(caller)
        self._run = service.platform.scheduler.run
        self._limit = service.settings.max_watches * (
            service.platform.settings.app_factor if caller.role is Role.APP else 1
        )
        self._watches: dict[_WatchKey, asyncio.Task[None]] = {}
        self._commands: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()

    async def read(self, requests: AsyncIterator[bytes]) -> None:
        """Take requests until the client has sent its last, and end the stream once all that they began is done."""
        try:
            await metered(self._take_all(requests))
            if unfinished := [*self._watches.values(), *self._commands]:
                await asyncio.wait(unfinished)
        finally:
            # Commands are left to finish: one that is being stored must still reach the other watchers.
            while self._watches:
                self._watches.popitem()[1].cancel()

    async def _take_all(self, requests: AsyncIterator[bytes]) -> None:
        max_bytes = self._service.platform.settings.max_message_bytes
        async for data in requests:
            arrived = perf_counter()
            try:
                request = parse(PlayRequest, data, max_bytes)
                kind, acts, token = request.WhichOneof("kind"), request.acts or (), request.token
                if len(acts) > MAX_ACTS or not (kind or acts or token):
                    await self._count(self._caller)
                    if acts:
                        raise invalid("acts", f"must be at most {MAX_ACTS} commands")
                    raise invalid("kind", "must be set: give a `watch`, an `act`, an `unwatch`, `acts` or a `token`")
            except Exception as error:
                data = b""  # It may be 4 MB, and the next may never come.
                self._refuse(ActRequest(), error)
                await self._share.slow_down()
                continue
            if token:
                await self._take_token(token)
            if kind == "act":
                await self._begin(request.act, arrived)
            elif kind is not None:
                await self._change_watches(getattr(request, kind))
            for act in acts:
                await self._begin(act, arrived)
            if self._commands and len(data) > _USUAL_ACT_BYTES * (len(acts) + 1):
                await asyncio.wait(self._commands)  # A command keeps its whole message in memory.
            if self._share.budget.overdrawn:
                await self._share.keep_pace()

    async def _take_token(self, token: str) -> None:
        """Go on under a newer token of the same account. A refusal that is raised here ends the stream."""
        admission, old = self._service.platform.admission, self._caller
        new = admission.verify(token)
        if _account(new) != _account(old):
            raise invalid("token", "must be of the account that opened the stream")
        self._caller = new
        admission.renew(new)
        self.buffer.put(b"")  # A response, if only an empty one, says that the token was accepted.
        try:
            await self._count(new)
        except Refusal:
            await self._share.slow_down()  # Refusing it would end a stream that is only over its rate.

    def _caller_of(self, request: ActRequest | WatchRequest) -> Caller:
        """Return as whom a command or a watch is served. A refusal that is raised here answers only that one."""
        return self._caller

    async def _begin(self, request: ActRequest, arrived: float) -> None:
        try:
            await self._count(self._caller)
        except Exception as error:
            self._refuse(request, error)
            await self._share.slow_down()
            return
        command = self._loop.create_task(self._act(request, arrived))
        self._commands.add(command)
        command.add_done_callback(self._commands.discard)
        if len(self._commands) >= self._limit:
            await asyncio.wait(self._commands, return_when=asyncio.FIRST_COMPLETED)

    async def _change_watches(self, request: WatchRequest | Unwatch) -> None:
        key = _key(request)
        try:
            # Ending a watch isn't rate-limited, so that a caller over its rate can still reduce its load.
            if isinstance(request, WatchRequest) or key not in self._watches:
                await self._count(self._caller)
            if isinstance(request, Unwatch):
                await self._unwatch(request)
                return
            if key in self._watches:
                raise EngineReason.ALREADY_WATCHING()
            if len(self._watches) >= self._limit:
                raise EngineReason.TOO_MANY_WATCHES(f"A stream may follow {self._limit} matches.", limit=self._limit)
        except Exception as error:
            self._ended(request, self._service.refusals.of(error, "Play", request))
            await self._share.slow_down()
            return
        request.DiscardUnknownFields()
        request = WatchRequest.FromString(request.SerializeToString())  # Let go of the message that it came in.
        self.buffer.extra_watches = len(self._watches)
        self._watches[key] = asyncio.create_task(self._watch(request))

    async def _unwatch(self, request: Unwatch) -> None:
        if (watch := self._watches.pop(_key(request), None)) is not None:
            while watch.cancel():  # Until it has stopped, it can be told of another version.
                await asyncio.wait([watch], timeout=0.2)
        self._ended(request, None)

    async def _act(self, request: ActRequest, arrived: float) -> None:
        try:
            act = partial(self._service.act, request, self._caller_of(request))
            self._acknowledge(request, _version(await self._run(self._share, Priority.COMMAND, act, arrived)))
        except Exception as error:
            self._refuse(request, error)

    async def _watch(self, request: WatchRequest) -> None:
        refusal = None
        try:
            await self._service.follow(request, self._caller_of(request), self.buffer)
        except Exception as error:
            refusal = self._service.refusals.of(error, "Play", request)
        self._watches.pop(_key(request), None)
        self._ended(request, refusal)

    def _refuse(self, request: ActRequest, error: Exception) -> None:
        refusal = self._service.refusals.of(error, "Play", request)
        self._acknowledge(request, Acknowledgement(error=refusal.error()).SerializeToString())

    def _acknowledge(self, request: ActRequest, answer: bytes) -> None:
        match_id, request_id = request.match_id.encode(), request.request_id.encode()
        named = _match_id(len(match_id)) + match_id + _request_id(len(request_id)) + request_id + answer
        self.buffer.put(_acknowledgement(len(named)) + named)

    def _ended(self, request: WatchRequest | Unwatch, refusal: Refusal | None) -> None:
        match_id, player_id, seat = _key(request)
        ended: Any = {"match_id": match_id, "player_id": player_id, "seat": seat, "error": refusal and refusal.error()}
        self.buffer.put(PlayResponse(ended=[ended]).SerializeToString())


def _account(caller: Caller) -> tuple[Role, str, str]:
    return caller.role, caller.subject, "" if caller.app is None else caller.app.subject


def _key(request: WatchRequest | Unwatch) -> _WatchKey:
    return request.match_id, request.player_id, request.seat if request.HasField("seat") else None
