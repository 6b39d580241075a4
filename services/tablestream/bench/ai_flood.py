"""The measure of a person's wait for an AI opponent, while another player floods the workers with AI tables."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from random import Random
from statistics import median
from typing import Any

from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.bench.rig import Rig, in_batches
from tablestream.bench.tables import SEATS
from tablestream.client import ApiError, AsyncClient, AsyncMatch
from tablestream.client.errors import OVERTAKEN
from tablestream.rules.title import Title

_MOVES, _WARMING_MOVES = 100, 20
_SECONDS = 20
"""A run ends with the first AI move after so long."""
_LONGEST_RUN = 90
_FLOODS: dict[str, dict[str, Any]] = {
    "flooded": {"bot_count": SEATS},
    # Default moves play the flooder's seat, so that these count as tables with people, and yet never rest.
    "seated_flood": {"bot_count": SEATS - 1, "clock": {"allowance": {"nanos": 100_000_000}, "max_strikes": 100}},
}


async def ai_opponent_wait(rig: Rig, title: Title, tables: int) -> dict[str, float]:
    """Return a player's median and worst wait for each move of AI opponents: alone, and beside `tables` of `search`."""
    person, flooder = (rig.app.as_user(name, name) for name in ("Person", "Flooder"))
    await _waits(rig, person, title, _WARMING_MOVES)
    waits = {"quiet": await _waits(rig, person, title, _MOVES)}
    for name, table in _FLOODS.items():
        async with _matches(rig, flooder, title, tables, bot_levels=["search"], **table):
            waits[name] = await _waits(rig, person, title, _MOVES)
    return {
        f"ai_wait_{name}_{figure}": summary(seconds) * 1000
        for name, seconds in waits.items()
        for figure, summary in (("ms", median), ("worst_ms", max))
    }


@asynccontextmanager
async def _matches(
    rig: Rig, host: AsyncClient, title: Title, count: int, **table: Any
) -> AsyncIterator[list[AsyncMatch]]:
    async def start() -> AsyncMatch:
        request = CreateTableRequest(title=title.id, seat_count=SEATS, **table)
        return await host.wait_for_match((await host.matchmaking.CreateTable(request)).table)

    matches = [await start() for _ in range(count)]
    yield matches
    await in_batches(rig.abort(match.id, title) for match in matches)


async def _waits(rig: Rig, person: AsyncClient, title: Title, moves: int) -> list[float]:
    """Play at random, and return the seconds from each update that awaits only AI seats until the next."""
    waits: list[float] = []
    rng, ends, since = Random(0), time.perf_counter() + _SECONDS, 0.0
    async with _matches(rig, person, title, 1, bot_count=SEATS - 1) as [match]:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_RUN), aclosing(match.updates(after=0)) as updates:
                async for update in updates:
                    now, asked = time.perf_counter(), any(each.seat == update.seat for each in update.awaited)
                    waits += [now - since] if since else []
                    since = 0 if asked or not update.awaited else now
                    if len(waits) >= moves or (waits and now > ends):
                        return waits
                    if asked and update.decisions:
                        await _answer(match, update.decisions[0], rng)
        return [*waits, time.perf_counter() - since] if since else waits


async def _answer(match: AsyncMatch, decision: Any, rng: Random) -> None:
    try:
        await match.act(decision, rng.randrange(len(decision.options)))
    except ApiError as error:
        if error.code not in OVERTAKEN:
            raise
