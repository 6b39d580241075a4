"""The measure of a server that is offered more than it can do, and of one that comes back to a waiting crowd."""

import asyncio
import time
from statistics import median

from tablestream.bench.crowd import ALLOWANCE_SECONDS, Crowd, gathered
from tablestream.bench.loads import Run, percentile
from tablestream.bench.rig import Rig
from tablestream.rules.title import Title

TIMES_CAPACITY = 5
_DOWN_SECONDS = ALLOWANCE_SECONDS + 2


async def overload(rig: Rig, title: Title, peak: float, matches: int, moves: int) -> dict[str, float]:
    """Have a crowd offer five times `peak` moves a second, for `moves` in each match; then kill the stack under it."""
    async with gathered(rig, title, matches) as crowd:
        crowd.think_seconds = min(matches / (TIMES_CAPACITY * peak), crowd.think_seconds)
        await crowd.wait_for_moves(matches * moves // 2)
        run = await _measured(rig, crowd, matches * moves)
        strikes, bank = crowd.clocks_harmed()
        figures = {
            "overload_offered_of_capacity": matches / crowd.think_seconds / peak,
            "overload_moves_per_cpu_second": run.per_cpu_second,
            "overload_refusals": crowd.refusals.total(),
            "overload_refusal_ms": median(crowd.refusal_seconds or [0]) * 1000,
            "overload_refusal_p99_ms": percentile(crowd.refusal_seconds or [0], 99) * 1000,
            "overload_strikes": strikes,
            "overload_bank_lost_seconds": bank,
        }
        seconds = await _restart(rig, crowd)
        await crowd.wait_for_moves(matches * moves // 2)
        after = crowd.clocks_harmed()
    return figures | {
        "restart_crowd_back_seconds": seconds,
        "restart_strikes": after[0] - strikes,
        "restart_bank_lost_seconds": after[1] - bank,
    }


async def _measured(rig: Rig, crowd: Crowd, moves: int) -> Run:
    before, cpu, started = crowd.accepted, rig.servers.cpu_seconds(), time.perf_counter()
    await crowd.wait_for_moves(moves)
    return Run(crowd.accepted - before, rig.servers.cpu_seconds() - cpu, time.perf_counter() - started)


async def _restart(rig: Rig, crowd: Crowd) -> float:
    """Kill every process, for longer than a turn lasts. Return the time from their start until all seats are back."""
    rig.stack.process.kill()
    await asyncio.sleep(_DOWN_SECONDS)
    rig.stack.process.start()
    rig.servers.pids, started = [rig.stack.process.pid], time.perf_counter()
    while any(not (seat.connected or task.done()) for seat, task in zip(crowd.seats, crowd.playing, strict=True)):
        await asyncio.sleep(0.1)
    return time.perf_counter() - started
