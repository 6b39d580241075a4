"""Four seats that play: real matches, or the floor's empty ones."""

import asyncio
import itertools
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Any, Protocol, Self

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.bench import floor_server
from tablestream.bench.links import Link, connection

SEATS = 4


class Table(Protocol):
    """Four seats that a measure can ask for one move after another."""

    async def move(self) -> None:
        """Send one command, and return when the last seat has its update."""

    async def close(self) -> None: ...


class MatchTable:
    """Four players who make random moves, in one match after another."""

    def __init__(self, links: Sequence[Link], players: Sequence[str], rng: Random, *, events_only: bool) -> None:
        self.links = links
        self.players = players
        self.next_matches: deque[str] = deque()
        self.latest: list[Any] = []
        """Each seat's last update."""
        self._rng = rng
        self._events_only = events_only
        self._requests = itertools.count()

    async def sit_down(self) -> None:
        """Begin to follow the next match."""
        match_id = self.next_matches.popleft()
        for link in self.links:
            await link.watch(WatchRequest(match_id=match_id, events_only=self._events_only))
        self.latest = [await _update(link, 1) for link in self.links]

    def command(self) -> tuple[int, ActRequest]:
        """Return a seat that is asked, and a random answer."""
        seat: int = self.latest[0].awaited[0].seat
        update = self.latest[seat]
        decision = update.decisions[0]
        return seat, ActRequest(
            match_id=update.match_id,
            decision_id=decision.id,
            option_index=self._rng.randrange(len(decision.options)),
            request_id=f"request-{next(self._requests)}",
        )

    async def move(self) -> None:
        seat, request = self.command()
        await self.links[seat].act(request)
        await self.hear()

    async def hear(self) -> None:
        """Wait until every seat has the next version."""
        version = self.latest[0].version + 1
        self.latest = [await _update(link, version) for link in self.links]
        if self.is_over and self.next_matches:
            await self.sit_down()

    @property
    def is_over(self) -> bool:
        """Whether its last match has ended."""
        return bool(self.latest[0].HasField("result"))

    async def close(self) -> None:
        await asyncio.gather(*(link.close() for link in self.links))


async def _update(link: Link, version: int) -> Any:
    while True:
        updates = await link.updates()
        if updates and updates[-1].version >= version:
            return updates[-1]


class FloorTable:
    """Four seats that take turns on the floor's server."""

    _numbers = itertools.count()

    def __init__(self, address: str) -> None:
        self._number, self._version = next(self._numbers), 0
        self._channels = [connection(address) for _ in range(SEATS)]
        self._calls: list[Any] = [c.stream_stream(floor_server.METHOD)(wait_for_ready=True) for c in self._channels]

    async def sit_down(self) -> Self:
        """Open the streams."""
        for seat, call in enumerate(self._calls):
            await call.write(floor_server.MESSAGE.pack(self._number, seat, 0))
            await call.read()
        return self

    async def move(self) -> None:
        seat = self._version % SEATS
        await self._calls[seat].write(floor_server.MESSAGE.pack(self._number, seat, self._version))
        for call in self._calls:
            self._version = floor_server.MESSAGE.unpack_from(await call.read())[2]

    async def close(self) -> None:
        await asyncio.gather(*(channel.close() for channel in self._channels))
