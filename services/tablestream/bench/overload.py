"""The measure of a server that is offered more than it can do, and of one that comes back to a waiting crowd."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from statistics import median

from tablestream.bench.crowd import ALLOWANCE_SECONDS, Crowd
from tablestream.bench.loads import Run, percentile
from tablestream.bench.rig import Path, Rig

TIMES_CAPACITY = 5

_DOWN_SECONDS = ALLOWANCE_SECONDS + 2
_LONGEST_RETURN = 300
_NAMES = {"unary": "act_overload", "play": "overload", "browser": "browser_overload"}


async def overload(
    rig: Rig, crowd: Crowd, peaks: Mapping[Path, Callable[[], Awaitable[Run]]], pairs: int, seconds: float
) -> dict[str, float]:
    """On each path, pair runs at its peak with runs of so many seconds in which the crowd offers five times as much."""
    figures: dict[str, float] = {}
    names = {path: _NAMES[path] for path in peaks}
    capacities = {path: (await peak()).per_second for path, peak in peaks.items()}
    # Clocks and refusals are judged in one long run for each path, since every pause costs the crowd a little time.
    async with crowd.moving():
        for path, name in names.items():
            harm = crowd.clocks_harmed()
            crowd.refusal_seconds.clear()
            run = await _offer(rig, crowd, path, capacities[path], 2 * seconds)
            figures |= {
                f"{name}_moves": run.moves,
                f"{name}_refusals": len(crowd.refusal_seconds),
                f"{name}_refusal_ms": median(crowd.refusal_seconds or [0]) * 1000,
                f"{name}_refusal_p99_ms": percentile(crowd.refusal_seconds or [0], 99) * 1000,
                **_harm_since(harm, crowd, name),
            }
    for path, name in names.items():
        ratios = []
        for _ in range(pairs):
            best = await peaks[path]()
            async with crowd.moving():
                ratios.append((await _offer(rig, crowd, path, best.per_second, seconds)).per_cpu_second)
                ratios[-1] /= best.per_cpu_second
        figures[f"{name}_of_peak"] = median(ratios)
    return figures


async def restart(rig: Rig, crowd: Crowd, seconds: float) -> dict[str, float]:
    """Kill every process for longer than a turn lasts. Once all seats are back, play on for so many seconds."""
    async with crowd.moving():
        await asyncio.sleep(seconds)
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
        name = "browser_restart" if crowd.http_address else "restart"
        return {f"{name}_crowd_back_seconds": back, **_harm_since(harm, crowd, name)}


async def _offer(rig: Rig, crowd: Crowd, path: Path, capacity: float, seconds: float) -> Run:
    crowd.unary, crowd.think_seconds = path == "unary", len(crowd.matches) / (TIMES_CAPACITY * capacity)
    accepted, cpu = crowd.accepted, rig.servers.cpu_seconds()
    await asyncio.sleep(seconds)
    return Run(crowd.accepted - accepted, rig.servers.cpu_seconds() - cpu, seconds)


def _harm_since(before: tuple[int, float], crowd: Crowd, name: str) -> dict[str, float]:
    strikes, bank = crowd.clocks_harmed()
    return {f"{name}_strikes": strikes - before[0], f"{name}_bank_lost_seconds": bank - before[1]}
