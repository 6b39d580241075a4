"""Compare times between appends: a browser's move's cost and latency at 300 moves a second, on stacks side by side."""

import asyncio
import sys
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack
from statistics import median

import uvloop

from tablestream.bench.loads import open_loop, percentile
from tablestream.bench.rig import STACK_SETTINGS, Rig
from tablestream.cli.local_stack import local_stack
from tablestream.rules.registry import load_title

INTERVALS = (0.002, 0.005, 0.01, 0.02)
MATCHES, MOVES, PER_SECOND, ROUNDS = 64, 600, 300, 7


async def compare(rigs: dict[float, Rig], title_id: str) -> None:
    """Give each stack the same load in turn, and print the medians."""
    found: dict[float, list[tuple[float, ...]]] = defaultdict(list)
    async with AsyncExitStack() as exits:
        tables = {}
        for interval, rig in rigs.items():
            await exits.enter_async_context(rig.app)
            await rig.sign_in()
            tables[interval] = await exits.enter_async_context(rig.tables(load_title(title_id), MATCHES, "browser"))
        await asyncio.sleep(10)  # Matchmaking looks at each new match once, after so long.
        for _ in range(ROUNDS):
            for interval, rig in rigs.items():
                cpu = rig.servers.cpu_seconds()
                waits = await open_loop(tables[interval], MOVES, PER_SECOND)
                cost = (rig.servers.cpu_seconds() - cpu) / MOVES
                first = found[INTERVALS[0]][-1][0] if interval != INTERVALS[0] else cost
                found[interval].append((cost, cost / first, median(waits), percentile(waits, 99)))
    print("interval   CPU a move   of the first   median latency   99th percentile")
    for interval, runs in found.items():
        cost, ratio, usual, slow = map(median, zip(*runs, strict=True))
        print(f"{interval * 1e3:5g} ms {cost * 1e3:9.2f} ms {ratio:14.2f} {usual * 1e3:13.1f} ms {slow * 1e3:14.1f} ms")


def main() -> None:
    """Start one stack for each interval."""
    with ExitStack() as exits:
        settings = {interval: {**STACK_SETTINGS, "append_interval_seconds": interval} for interval in INTERVALS}
        rigs = {interval: Rig(exits.enter_context(local_stack(each)), exits) for interval, each in settings.items()}
        uvloop.run(compare(rigs, sys.argv[1] if len(sys.argv) > 1 else "elgrande"))


if __name__ == "__main__":
    main()
