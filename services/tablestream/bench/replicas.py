"""What more replicas of an engine add to a move's cost."""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack

from tablestream.bench.links import PlayLink
from tablestream.bench.loads import closed_loop
from tablestream.bench.plan import Figures, Plan, medians, run_moves
from tablestream.bench.rig import Rig
from tablestream.bench.tables import SEATS


async def replicas(rig: Rig, plan: Plan) -> Figures:
    """A move's cost on two replicas against one, and the first move on a replica that hasn't seen the match."""
    samples: dict[str, list[float]] = defaultdict(list)

    async def cost(*addresses: str, affinity: bool = True) -> float:
        def address(table: int, seat: int) -> str:
            return addresses[(table if affinity else seat) % len(addresses)]

        async with rig.tables(plan.title, plan.at_once, address=address) as tables:
            await run_moves(rig, plan, tables, moves_each=5)
            return 1 / (await run_moves(rig, plan, tables)).per_cpu_second

    for _ in range(plan.pairs):
        one = await cost(rig.stack.address)
        async with rig.second_replica(plan.title) as second:
            both = (rig.stack.address, second)
            samples["two_replicas_of_one"].append(await cost(*both) / one)
            samples["two_replicas_without_affinity"].append(await cost(*both, affinity=False) / one)
    async with (
        rig.tables(plan.title, 16) as tables,
        rig.second_replica(plan.title) as second,
        AsyncExitStack() as links,
    ):
        await rig.stock(plan.title, tables, 2)
        await closed_loop(rig.servers, tables, 2 * plan.moves * len(tables), len(tables))
        tokens = dict(await rig.users(len(tables) * SEATS))
        for table in tables:
            for name in ("cold_move_ms", "warm_move_ms"):
                seat, request = table.command()
                link = PlayLink(plan.title, second, tokens[table.players[seat]])
                links.push_async_callback(link.close)
                await asyncio.sleep(0.05)  # It connects meanwhile.
                started = time.perf_counter()
                await link.act(request)
                await link.updates()
                samples[name].append((time.perf_counter() - started) * 1000)
                await table.hear()
    return medians(samples)
