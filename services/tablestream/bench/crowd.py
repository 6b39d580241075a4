"""More players than a server can serve. Each acts on their own, and retries and reconnects as the SDK does."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from random import Random
from typing import Any

import grpc

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, PlayRequest, PlayResponse
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.bench.links import connection
from tablestream.bench.rig import Rig, in_batches
from tablestream.bench.tables import SEATS
from tablestream.client.errors import OVERTAKEN, ApiError, from_rpc_error
from tablestream.client.retries import Backoff, passing
from tablestream.errors import PlainError
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS
from tablestream.rules.title import Title

ALLOWANCE_SECONDS, BANK_SECONDS = 10, 5
CLOCK = {
    "allowance": {"seconds": ALLOWANCE_SECONDS},
    "bank": {"seconds": BANK_SECONDS},
    "window": {"seconds": ALLOWANCE_SECONDS},
    "max_strikes": 100,
}
_PATIENCE_SECONDS = 300


class Crowd:
    """The seats of many matches on a short clock, and what happened to their commands."""

    def __init__(self, title: Title, address: str) -> None:
        self.title = title
        self.address = address
        self.think_seconds = ALLOWANCE_SECONDS / 2
        """How long a seat takes to answer."""
        self.accepted = 0
        self.refusals: Counter[str] = Counter()
        self.refusal_seconds: list[float] = []
        self.seats: list[_Seat] = []
        self.playing: list[asyncio.Task[None]] = []

    async def wait_for_moves(self, moves: int) -> None:
        """Wait until so many more have been accepted, or half of the matches are over."""
        enough = self.accepted + moves
        while self.accepted < enough and len(over := [t.result() for t in self.playing if t.done()]) * 2 < len(
            self.seats
        ):
            await asyncio.sleep(0.1)

    def clocks_harmed(self) -> tuple[int, float]:
        """Return the strikes that the seats have been given, and the seconds that their banks have lost."""
        own = [seat.update.seats[seat.update.seat] for seat in self.seats]
        lost_ms = sum(BANK_SECONDS * 1000 - status.bank.ToMilliseconds() for status in own)
        return sum(status.strikes for status in own), lost_ms / 1000


class _Seat:
    def __init__(self, crowd: Crowd, match_id: str, token: str, rng: Random) -> None:
        self.update: Any = None
        self.connected = False
        self._crowd = crowd
        self._match_id = match_id
        self._token = token
        self._rng = rng
        self._call: Any = None
        self._writing = asyncio.Lock()
        self._sending: set[asyncio.Task[None]] = set()
        self._command: ActRequest | None = None
        self._sent = 0.0
        self._requests = itertools.count()
        self._backoff = Backoff(_PATIENCE_SECONDS)

    async def play(self) -> None:
        path = f"/{self._crowd.title.wire.service.full_name}/Play"
        async with connection(self._crowd.address, *CHANNEL_OPTIONS) as channel:
            while self.update is None or not self.update.HasField("result"):
                self._call = channel.stream_stream(path)(metadata=(("authorization", f"Bearer {self._token}"),))
                try:
                    self._watch(0)
                    self._act(0)
                    while self.update is None or not self.update.HasField("result"):
                        self._hear(PlayResponse.FromString(await self._call.read()))
                except grpc.aio.AioRpcError as error:
                    self.connected = False
                    await asyncio.sleep(self._pause_after(from_rpc_error(error, self._crowd.address)))
                finally:
                    for task in self._sending:
                        task.cancel()
                    self._call.cancel()

    def _hear(self, response: Any) -> None:
        self.connected = True
        self.update = response.updates[-1] if response.updates else self.update
        for ended in response.ended:
            if ended.HasField("error"):
                self._watch(self._pause_after(ApiError.from_message(ended.error)))
        for answer in response.acknowledgements:
            if answer.HasField("error") and (error := ApiError.from_message(answer.error)).code not in OVERTAKEN:
                self._crowd.refusal_seconds.append(time.perf_counter() - self._sent)
                self._act(self._pause_after(error))
            else:
                self._crowd.accepted += not answer.HasField("error")
                self._command, self._backoff = None, Backoff(_PATIENCE_SECONDS)
        if self._command is None and self.update is not None and self.update.decisions:
            decision = self.update.decisions[0]
            self._command = ActRequest(match_id=self._match_id, decision_id=decision.id)
            self._command.option_index = self._rng.randrange(len(decision.options))
            self._command.request_id = f"request-{next(self._requests)}"
            self._act(self._crowd.think_seconds * self._rng.uniform(0.8, 1.2))

    def _pause_after(self, error: ApiError) -> float:
        self._crowd.refusals[error.reason] += 1
        if not passing(error) or (pause := self._backoff.pause_after(error)) is None:
            raise PlainError(f"The server refused the benchmark: {error}")
        return pause

    def _watch(self, seconds: float) -> None:
        after = None if self.update is None else self.update.version
        self._send(PlayRequest(watch=WatchRequest(match_id=self._match_id, after_version=after)), seconds)

    def _act(self, seconds: float) -> None:
        if self._command is not None:
            self._send(PlayRequest(act=self._command), seconds)

    def _send(self, request: PlayRequest, seconds: float) -> None:
        async def send() -> None:
            await asyncio.sleep(seconds)
            async with self._writing:
                self._sent = time.perf_counter()
                try:
                    await self._call.write(request.SerializeToString())
                except (grpc.aio.AioRpcError, asyncio.InvalidStateError):
                    return  # The reader learns why.

        self._sending.add(task := asyncio.create_task(send()))
        task.add_done_callback(self._sending.discard)


@asynccontextmanager
async def gathered(rig: Rig, title: Title, matches: int) -> AsyncIterator[Crowd]:
    """Seat a crowd, which thinks slowly until it is told otherwise."""
    crowd, users = Crowd(title, rig.stack.address), await rig.users(matches * SEATS)

    async def seat_one(number: int) -> str:
        players = users[number * SEATS : (number + 1) * SEATS]
        match_id = await rig.new_match(title, player_ids=[player_id for player_id, _ in players], clock=CLOCK)
        for _, token in players:
            crowd.seats.append(seat := _Seat(crowd, match_id, token, Random(len(crowd.seats))))
            crowd.playing.append(asyncio.create_task(seat.play()))
        return match_id

    try:
        await in_batches(map(seat_one, range(matches)))
        yield crowd
    finally:
        for task in crowd.playing:
            task.cancel()
        await asyncio.gather(*crowd.playing, return_exceptions=True)
