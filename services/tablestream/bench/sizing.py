"""What a server is sized by: a move's cost below capacity, and a whole match's."""

import asyncio
from collections import defaultdict
from statistics import median

from tablestream.bench.loads import closed_loop, open_loop, percentile
from tablestream.bench.plan import Figures, Plan, medians, run_moves
from tablestream.bench.rig import Path, Rig
from tablestream.bench.tables import SEATS, MatchTable
from tablestream.engine.storage.keys import Keys
from tablestream.infra.redis.store import Store

_PATHS: tuple[Path, ...] = ("play", "browser")
_LOADS = {"tenth": 0.1, "half": 0.5}


async def partial_load(rig: Rig, plan: Plan) -> Figures:
    """A move's cost and latency at a tenth and at half of capacity, which is what one core does at saturation.

    The cost is all that the servers use meanwhile, so it includes what they would use if idle.
    """
    samples: dict[str, list[float]] = defaultdict(list)
    seconds = plan.moves / 10
    cpu = rig.servers.cpu_seconds()
    await asyncio.sleep(seconds)
    samples["idle_cpu_share"].append((rig.servers.cpu_seconds() - cpu) / seconds)
    for path in _PATHS:
        async with rig.tables(plan.title, plan.at_once, path) as tables:
            await run_moves(rig, plan, tables, moves_each=5)
            for _ in range(plan.pairs):
                capacity = (await run_moves(rig, plan, tables)).per_cpu_second
                samples[f"{path}_saturated_cpu_ms"].append(1000 / capacity)
                for load, share in _LOADS.items():
                    moves = max(1, round(capacity * share * seconds))
                    await rig.stock(plan.title, tables, 2)
                    cpu = rig.servers.cpu_seconds()
                    waits = await open_loop(tables, moves, capacity * share)
                    cost = (rig.servers.cpu_seconds() - cpu) / moves
                    found = {
                        "moves_per_second": capacity * share,
                        "cpu_ms": cost * 1000,
                        "of_saturated": cost * capacity,
                    }
                    found |= {"median_ms": median(waits) * 1000, "p99_ms": percentile(waits, 99) * 1000}
                    for name, value in found.items():
                        samples[f"{path}_{load}_{name}"].append(value)
    return medians(samples)


async def whole_matches(rig: Rig, plan: Plan) -> Figures:
    """Matches from creating their table to their compaction, with the players connecting, against the floor."""
    samples: dict[str, list[float]] = defaultdict(list)
    store = await Store.connect(rig.stack.settings)
    keys = Keys(store, plan.title.id)

    async def play(table: MatchTable) -> int:
        while not table.is_over:
            await table.move()
        while await store.redis.xlen(keys.log(table.latest[0].match_id)) > 1:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return int(table.latest[0].version) - 1

    try:
        await rig.users(SEATS * plan.at_once)
        async with rig.floor_tables(plan.at_once) as floor:
            for path in _PATHS * plan.pairs:
                bare = await closed_loop(rig.floor, floor, plan.moves * plan.at_once, plan.at_once)
                cpu = rig.servers.cpu_seconds()
                async with rig.tables(plan.title, plan.at_once, path) as tables:
                    moves = sum(await asyncio.gather(*map(play, tables)))
                cpu = rig.servers.cpu_seconds() - cpu
                samples["whole_match_moves"].append(moves / len(tables))
                samples[f"{path}_whole_match_cpu_ms"].append(cpu * 1000 / len(tables))
                samples[f"{path}_whole_match_of_floor"].append(moves / cpu / bare.per_cpu_second)
    finally:
        await store.close()
    return medians(samples)
