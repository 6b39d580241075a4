"""More players than a server can serve. Each acts on their own, and retries and reconnects as the SDK does."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from ipaddress import IPv4Address
from random import Random
from typing import Any

import grpc
from websockets import WebSocketException

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, PlayRequest, PlayResponse
from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.bench.links import connection, socket_to
from tablestream.bench.rig import Rig, in_batches
from tablestream.bench.tables import SEATS
from tablestream.client.errors import OVERTAKEN, UNREACHABLE, ApiError, from_rpc_error
from tablestream.client.retries import Backoff, passing
from tablestream.errors import PlainError
from tablestream.infra.auth.addresses import FORWARDED_FOR
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS
from tablestream.rules.title import Title

ALLOWANCE_SECONDS, BANK_SECONDS = 10, 5
CLOCK = {
    "allowance": {"seconds": ALLOWANCE_SECONDS},
    "bank": {"seconds": BANK_SECONDS},
    "window": {"seconds": ALLOWANCE_SECONDS},
    "max_strikes": 100,
}
_PATIENCE_SECONDS = 86_400
_FIRST_ADDRESS = IPv4Address("127.1.0.0")
_PAUSE, _RESUME = Control(pause=Control.Pause()), Control(resume=Control.Resume())


class Crowd:
    """The seats of many matches on a short clock, and what happened to their commands."""

    def __init__(self, rig: Rig, title: Title, *, browsers: bool) -> None:
        self._rig = rig
        self.http_address = rig.stack.http_address if browsers else None
        """Where the seats open WebSockets, if they are browsers."""
        self.title = title
        self.address = rig.stack.address
        self.matches: list[str] = []
        self.think_seconds = 0.0
        """How long a seat takes to answer."""
        self.unary = False
        """Whether moves go by `Act`, or else on the seat's `Play` stream."""
        self.may_move = asyncio.Event()
        self.accepted = 0
        self.refusal_seconds: list[float] = []
        self.seats: list[_Seat] = []
        self.playing: list[asyncio.Task[None]] = []

    @property
    def all_connected(self) -> bool:
        return all(seat.connected or task.done() for seat, task in zip(self.seats, self.playing, strict=True))

    def clocks_harmed(self) -> tuple[int, float]:
        """Return the strikes and the lost bank so far, or raise what has stopped a seat."""
        for task in self.playing:
            if task.done():
                task.result()
        own = [seat.update.seats[seat.update.seat] for seat in self.seats if seat.update is not None]
        lost_ms = sum(BANK_SECONDS * 1000 - status.bank.ToMilliseconds() for status in own)
        return sum(status.strikes for status in own), lost_ms / 1000

    @asynccontextmanager
    async def moving(self) -> AsyncIterator[None]:
        """Let the crowd play. Outside this block its matches are paused."""
        await in_batches(self._rig.control(match_id, self.title, _RESUME) for match_id in self.matches)
        self.may_move.set()
        yield
        self.may_move.clear()
        await in_batches(self._rig.control(match_id, self.title, _PAUSE) for match_id in self.matches)


class _Seat:
    def __init__(self, crowd: Crowd, match_id: str, token: str, rng: Random) -> None:
        self.update: Any = None
        self.connected = False
        self._crowd = crowd
        self._match_id = match_id
        self._token = token
        self._number = len(crowd.seats)
        self._headers = (("authorization", f"Bearer {token}"),)
        self._rng = rng
        self._channel: Any = connection(crowd.address, *CHANNEL_OPTIONS)
        self._path = f"/{crowd.title.wire.service.full_name}/"
        self._send: Any = None
        self._writing = asyncio.Lock()
        self._sending: set[asyncio.Task[None]] = set()
        self._command: ActRequest | None = None
        self._answered = ""
        self._sent = 0.0
        self._requests = itertools.count()
        self._backoff = Backoff(_PATIENCE_SECONDS)

    async def play(self) -> None:
        async with self._channel:
            while self.update is None or not self.update.HasField("result"):
                try:
                    async with self._connected() as read:
                        self._later(self._watch(0))
                        self._later(self._act(0))
                        while self.update is None or not self.update.HasField("result"):
                            self._hear(PlayResponse.FromString(await read()))
                except ApiError as error:
                    lost = error
                else:
                    return
                finally:
                    for task in self._sending:
                        task.cancel()
                self.connected = False
                await asyncio.sleep(self._pause_after(lost))

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Callable[[], Awaitable[Any]]]:
        """Open a stream, and give what reads it."""
        crowd = self._crowd
        try:
            if crowd.http_address is None:
                call = self._channel.stream_stream(f"{self._path}Play")(metadata=self._headers)
                self._send = call.write
                try:
                    yield call.read
                finally:
                    call.cancel()
            else:
                # Each has an address of its own, as the gateway limits what one address may have under way.
                forwarded = {FORWARDED_FOR: str(_FIRST_ADDRESS + self._number)}
                options = {"additional_headers": forwarded, "open_timeout": 60, "close_timeout": 0}
                async with socket_to(crowd.http_address, crowd.title, self._match_id, **options) as socket:
                    await socket.send(PlayRequest(token=self._token).SerializeToString())
                    self._send = socket.send
                    yield socket.recv
        except grpc.aio.AioRpcError as error:
            raise from_rpc_error(error, crowd.address) from None
        except (OSError, WebSocketException, AssertionError) as error:  # The last: closed before its handshake.
            raise ApiError(grpc.StatusCode.UNAVAILABLE, UNREACHABLE, str(error)) from None

    def _hear(self, response: Any) -> None:
        if response.HasField("error"):
            raise ApiError.from_message(response.error)
        self.connected = self.connected or bool(response.updates)
        self.update = response.updates[-1] if response.updates else self.update
        for ended in response.ended:
            if ended.HasField("error"):
                self._later(self._watch(self._pause_after(ApiError.from_message(ended.error))))
        for answer in response.acknowledgements:
            self._answer(ApiError.from_message(answer.error) if answer.HasField("error") else None)
        self._choose()

    def _answer(self, error: ApiError | None) -> None:
        if error is None or error.code in OVERTAKEN:
            self._crowd.accepted += error is None
            self._answered = "" if error or self._command is None else self._command.decision_id
            self._command, self._backoff = None, Backoff(_PATIENCE_SECONDS)
        else:
            self._crowd.refusal_seconds.append(time.perf_counter() - self._sent)
            self._later(self._act(self._pause_after(error)))

    def _choose(self) -> None:
        decisions = () if self._command is not None or self.update is None else self.update.decisions
        if decisions and (decision := decisions[0]).id != self._answered:
            self._command = ActRequest(match_id=self._match_id, decision_id=decision.id)
            self._command.option_index = self._rng.randrange(len(decision.options))
            self._command.request_id = f"request-{next(self._requests)}"
            self._later(self._act(self._crowd.think_seconds * self._rng.uniform(0.8, 1.2)))

    def _pause_after(self, error: ApiError) -> float:
        if not passing(error) or (pause := self._backoff.pause_after(error)) is None:
            raise PlainError(f"The server refused the benchmark: {error}")
        return pause

    async def _watch(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        await self._write(PlayRequest(watch=WatchRequest(match_id=self._match_id)))

    async def _act(self, seconds: float) -> None:
        if (command := self._command) is None:
            return
        await asyncio.sleep(seconds)
        await self._crowd.may_move.wait()
        self._sent = time.perf_counter()
        if not self._crowd.unary:
            await self._write(PlayRequest(act=command))
            return
        try:
            await self._channel.unary_unary(f"{self._path}Act")(command.SerializeToString(), metadata=self._headers)
        except grpc.aio.AioRpcError as error:
            self._answer(from_rpc_error(error, self._crowd.address))
        else:
            self._answer(None)
        self._choose()

    async def _write(self, request: PlayRequest) -> None:
        async with self._writing:
            # The reader learns why.
            with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError, WebSocketException):
                await self._send(request.SerializeToString())

    def _later(self, sending: Coroutine[Any, Any, None]) -> None:
        self._sending.add(task := asyncio.create_task(sending))
        task.add_done_callback(self._sending.discard)


@asynccontextmanager
async def gathered(rig: Rig, title: Title, matches: int, *, browsers: bool = False) -> AsyncIterator[Crowd]:
    """Seat a crowd, at matches that are paused."""
    crowd, users = Crowd(rig, title, browsers=browsers), await rig.users(matches * SEATS)

    async def seat_one(number: int) -> None:
        players = users[number * SEATS : (number + 1) * SEATS]
        match_id = await rig.new_match(title, player_ids=[player_id for player_id, _ in players], clock=CLOCK)
        await rig.control(match_id, title, _PAUSE)
        crowd.matches.append(match_id)
        for _, token in players:
            crowd.seats.append(seat := _Seat(crowd, match_id, token, Random(len(crowd.seats))))
            crowd.playing.append(asyncio.create_task(seat.play()))

    try:
        await in_batches(map(seat_one, range(matches)))
        yield crowd
    finally:
        for task in crowd.playing:
            task.cancel()
        await asyncio.gather(*crowd.playing, return_exceptions=True)
