"""What more replicas of an engine add to a move's cost."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from random import Random

from tablestream.bench.links import PlayLink
from tablestream.bench.loads import closed_loop, open_loop
from tablestream.bench.plan import Figures, Plan, medians, run_moves
from tablestream.bench.rig import Processes, Rig, in_batches
from tablestream.bench.sdk_link import SdkLink
from tablestream.bench.tables import SEATS, MatchTable

_REPLICAS = 4
_MOVES_PER_SECOND = 300


async def replicas(rig: Rig, plan: Plan) -> Figures:
    """A move's cost on several replicas against one, and what a replica pays for a move that it doesn't serve."""
    return await _two_replicas(rig, plan) | await _unserved_moves(rig, plan) | await _default_clients(rig, plan)


async def _unserved_moves(rig: Rig, plan: Plan) -> Figures:
    """What moves at a steady rate add to the CPU time of a replica that has other matches open."""
    samples: dict[str, list[float]] = defaultdict(list)
    moves, serving = max(plan.at_once, plan.moves * plan.at_once // 4), Processes(*rig.servers.pids)
    async with (
        rig.second_replica(plan.title) as second,
        rig.tables(plan.title, plan.at_once, address=lambda *_: second),
        rig.tables(plan.title, plan.at_once) as tables,
    ):
        other = Processes(rig.servers.pids[-1])
        await run_moves(rig, plan, tables, moves_each=5)
        for _ in range(plan.pairs):
            await rig.stock(plan.title, tables, 2)
            served, start, started = serving.cpu_seconds(), other.cpu_seconds(), time.perf_counter()
            await open_loop(tables, moves, _MOVES_PER_SECOND)
            middle, seconds = other.cpu_seconds(), time.perf_counter() - started
            served = serving.cpu_seconds() - served
            await asyncio.sleep(seconds)
            idle = other.cpu_seconds() - middle
            samples["unserved_move_of_served"].append((middle - start - idle) / served)
            samples["served_move_ms"].append(served / moves * 1000)
            samples["idle_replica_of_a_core"].append(idle / seconds)
    return medians(samples)


async def _default_clients(rig: Rig, plan: Plan) -> Figures:
    """A move's cost through the SDK with four replicas, their idle work included, against that with one."""
    ratios, first = [], Processes(*rig.servers.pids)
    async with AsyncExitStack() as exits:
        others = [await exits.enter_async_context(rig.second_replica(plan.title)) for _ in range(_REPLICAS - 1)]
        alone = await exits.enter_async_context(_sdk_tables(rig, plan, [rig.stack.address]))
        spread = await exits.enter_async_context(_sdk_tables(rig, plan, [rig.stack.address, *others]))

        async def cost(servers: Processes, tables: Sequence[MatchTable]) -> float:
            await rig.stock(plan.title, tables, 1 + plan.moves // 20)
            return (await closed_loop(servers, tables, plan.moves * plan.at_once, plan.at_once)).cpu_seconds

        await cost(rig.servers, spread)  # It fills the new replicas' caches.
        for _ in range(plan.pairs):
            one = await cost(first, alone)
            ratios.append(await cost(rig.servers, spread) / one)
    return medians({"four_replicas_of_one": ratios})


@asynccontextmanager
async def _sdk_tables(rig: Rig, plan: Plan, addresses: Sequence[str]) -> AsyncIterator[list[MatchTable]]:
    users, tables = await rig.users(plan.at_once * SEATS), []
    try:
        for number in range(plan.at_once):
            players, tokens = zip(*users[number * SEATS : (number + 1) * SEATS], strict=True)
            links = [SdkLink(plan.title, addresses, token) for token in tokens]
            tables.append(MatchTable(links, players, Random(number), events_only=False))
        await rig.stock(plan.title, tables, 1)
        await in_batches(table.sit_down() for table in tables)
        yield tables
    finally:
        await in_batches(table.close() for table in tables)


async def _two_replicas(rig: Rig, plan: Plan) -> Figures:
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
