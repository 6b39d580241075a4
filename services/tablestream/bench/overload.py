"""The measure of a server that is offered more than it can do, and of one that comes back to a waiting crowd."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from statistics import median

from tablestream.bench.crowd import ALLOWANCE_SECONDS, Crowd
from tablestream.bench.loads import Run, percentile
from tablestream.bench.rig import Rig
from tablestream.bench.tables import SEATS

TIMES_CAPACITY = 5
PEAK_SECONDS = 1.5
"""The crowd's clocks run while it holds still for a run at the peak, so that run must be short."""

_SETTLE_SECONDS = 1.5
_DOWN_SECONDS = ALLOWANCE_SECONDS + 2
_LONGEST_RETURN = 300


async def overload(
    rig: Rig, crowd: Crowd, peak: Callable[[], Awaitable[Run]], pairs: int, seconds: float
) -> dict[str, float]:
    """Alternate runs at the `peak` with runs of so many seconds in which the crowd offers five times as much."""
    ratios, rates, matches = [], [], len(crowd.seats) / SEATS
    before, harm = crowd.accepted, crowd.clocks_harmed()
    crowd.refusal_seconds.clear()
    for _ in range(pairs):
        crowd.may_move.clear()
        await asyncio.sleep(_SETTLE_SECONDS)
        best = await peak()
        crowd.think_seconds = matches / (TIMES_CAPACITY * best.per_second)
        crowd.may_move.set()
        accepted, cpu = crowd.accepted, rig.servers.cpu_seconds()
        await asyncio.sleep(seconds)
        rates.append(Run(crowd.accepted - accepted, rig.servers.cpu_seconds() - cpu, seconds).per_cpu_second)
        ratios.append(rates[-1] / best.per_cpu_second)
    (strikes, bank), refusals = crowd.clocks_harmed(), crowd.refusal_seconds
    return {
        "of_peak": median(ratios),
        "moves_per_cpu_second": median(rates),
        "moves": crowd.accepted - before,
        "refusals": len(refusals),
        "refusal_ms": median(refusals or [0]) * 1000,
        "refusal_p99_ms": percentile(refusals or [0], 99) * 1000,
        "strikes": strikes - harm[0],
        "bank_lost_seconds": bank - harm[1],
    }


async def restart(rig: Rig, crowd: Crowd, seconds: float) -> dict[str, float]:
    """Kill every process for longer than a turn lasts. Once all seats are back, play on for so many seconds."""
    harm = crowd.clocks_harmed()
    rig.stack.process.kill()
    await asyncio.sleep(_DOWN_SECONDS)
    rig.stack.process.start()
    rig.servers.pids, started = [rig.stack.process.pid], time.perf_counter()
    while (back := time.perf_counter() - started) < _LONGEST_RETURN:
        if crowd.all_connected:
            break
        await asyncio.sleep(0.1)
    await asyncio.sleep(seconds)
    strikes, bank = crowd.clocks_harmed()
    return {"crowd_back_seconds": back, "strikes": strikes - harm[0], "bank_lost_seconds": bank - harm[1]}
