"""Asks engines how tournaments' matches stand, with a bound on the calls and a short memory of the answers."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from contextvars import Context
from typing import Any, NamedTuple

import grpc

from tablestream.api.envelope.v1.envelope_pb2 import Update, WatchResponse
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.infra.errors import Refusal
from tablestream.infra.load.budget import spend
from tablestream.infra.lru import LruCache
from tablestream.infra.rpc.peers import Peers
from tablestream.rules.title import Title

FRESH_SECONDS = 2.0
_WAIT_SECONDS = 5
_PRESENCE_SECONDS = 4
_CALLS_AT_ONCE = 8
_REMEMBERED = 5000
_CALL_SECONDS = 0.001
"""An estimate of what a call costs this replica and the engine."""


class Sighting(NamedTuple):
    """A match as a spectator sees it, without the game itself."""

    update: Update
    connected: frozenset[int] | None = None
    """The seats whose players have a stream open, if that was asked for."""


class TableProbe:
    """However many organisers look, a replica asks about a match once in 2 seconds, and about 8 a title at a time."""

    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._asked: LruCache[str, asyncio.Task[tuple[Sighting | None, float]]] = LruCache(_REMEMBERED)

    async def look(self, title: Title, match_ids: Sequence[str], *, presence: bool) -> list[Sighting | None]:
        """Return how each match stands, or None if it hasn't started or its engine doesn't answer in time."""
        tasks = []
        for match_id in match_ids:
            task = self._asked.get(match_id)
            if task is None or (task.done() and not _is_fresh(task)):
                spend(_CALL_SECONDS)
                task = asyncio.create_task(self._ask(title, match_id, presence), context=Context())
                self._asked.put(match_id, task)
            tasks.append(task)
        return [(await asyncio.shield(task))[0] for task in tasks]

    async def _ask(self, title: Title, match_id: str, presence: bool) -> tuple[Sighting | None, float]:
        seen = None
        with suppress(Refusal, grpc.aio.AioRpcError, TimeoutError):
            turn = self._turns.setdefault(title.id, asyncio.Semaphore(_CALLS_AT_ONCE))
            async with asyncio.timeout(_WAIT_SECONDS), turn:
                if presence:
                    seen = await self._watch(title, match_id)
                else:
                    seen = Sighting(_bare((await self._peers.get_match(title, match_id)).update))
        return seen, time.monotonic()

    async def _watch(self, title: Title, match_id: str) -> Sighting | None:
        """Engines tell of presence only on a stream, which starts with that and with the latest version."""
        watch: Any = self._peers.channel(title.id).unary_stream(f"/{title.wire.service.full_name}/Watch")
        request = WatchRequest(match_id=match_id, notices=True).SerializeToString()
        stream = watch(request, metadata=self._peers.headers(match_id=match_id))
        update, connected = None, None
        try:
            async with asyncio.timeout(_PRESENCE_SECONDS):
                async for data in stream:
                    response = WatchResponse.FromString(data)
                    update = _bare(response.updates[-1]) if response.updates else update
                    for notice in response.notices:
                        connected = frozenset(notice.presence.seats) if notice.HasField("presence") else connected
                    if update is not None and connected is not None:
                        break
        except TimeoutError:
            pass  # Presence takes a write, which a full Redis refuses. The rest is still worth showing.
        finally:
            stream.cancel()
        return None if update is None else Sighting(update, connected)


def _is_fresh(task: asyncio.Task[tuple[Sighting | None, float]]) -> bool:
    return not task.cancelled() and task.exception() is None and time.monotonic() < task.result()[1] + FRESH_SECONDS


def _bare(full: Update) -> Update:
    return Update(version=full.version, time=full.time, awaited=full.awaited, seats=full.seats, status=full.status)
