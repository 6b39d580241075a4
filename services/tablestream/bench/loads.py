"""The two ways of putting load on tables: as fast as they answer, and on a fixed schedule."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from tablestream.bench.rig import Processes
from tablestream.bench.tables import Table

_TIMER_GRAIN = 0.001
"""The event loop's timers can fire this much early."""


class Run(NamedTuple):
    """The measurements of one run of moves."""

    moves: int
    cpu_seconds: float
    seconds: float

    @property
    def per_cpu_second(self) -> float:
        return self.moves / max(self.cpu_seconds, 0.01)

    @property
    def per_second(self) -> float:
        return self.moves / self.seconds


async def closed_loop(servers: Processes, tables: Sequence[Table], moves: int, at_once: int) -> Run:
    """Make `moves` moves, with `at_once` of them under way at all times, going round the tables."""
    idle, left = deque(tables), iter(range(moves))

    async def mover() -> None:
        for _ in left:
            table = idle.popleft()
            await table.move()
            idle.append(table)

    cpu, started = servers.cpu_seconds(), time.perf_counter()
    await asyncio.gather(*(mover() for _ in range(min(at_once, len(tables)))))
    seconds = time.perf_counter() - started
    return Run(moves, servers.cpu_seconds() - cpu, seconds)


async def open_loop(tables: Sequence[Table], moves: int, per_second: float) -> list[float]:
    """Return each move's seconds from when it was due, however late it was sent, to its last seat's update."""
    started, waits = time.perf_counter() + 0.05, []

    async def mover(number: int, table: Table) -> None:
        for move in range(number, moves, len(tables)):
            due = started + move / per_second
            if (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early + _TIMER_GRAIN)
            await table.move()
            waits.append(time.perf_counter() - due)

    await asyncio.gather(*(mover(number, table) for number, table in enumerate(tables)))
    return waits


def percentile(values: Sequence[float], percent: int) -> float:
    """Return the value that so many hundredths of them don't exceed."""
    return sorted(values)[max(0, -(-len(values) * percent // 100) - 1)]
