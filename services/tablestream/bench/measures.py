"""The benchmark's measures. Each returns its figures by name."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from statistics import median
from typing import Any

import psutil

from tablestream.bench import gallery
from tablestream.bench.ai_flood import ai_opponent_wait
from tablestream.bench.bots import bots
from tablestream.bench.crowd import gathered
from tablestream.bench.loads import closed_loop, open_loop, percentile
from tablestream.bench.neighbours import neighbours
from tablestream.bench.overload import overload, restart
from tablestream.bench.plan import Figures, Plan, medians, run_moves
from tablestream.bench.replicas import replicas
from tablestream.bench.rig import STACK_SETTINGS, Path, Rig, in_batches
from tablestream.bench.sizing import partial_load, whole_matches
from tablestream.bench.tables import SEATS, MatchTable
from tablestream.bench.throughput import throughput
from tablestream.engine.domain.due_work import Compaction
from tablestream.engine.storage.keys import Keys
from tablestream.engine.storage.log import MatchLog
from tablestream.infra.redis.store import Store
from tablestream.runtime.local_stack import LocalStack

_OWN_SETTINGS = {"whole-matches": {"retry_period_seconds": 0}, "browser-overload": {"trusted_proxies": 1}}
_MOST_AI_TABLES = 499
"""One fewer than a player may have by default."""


async def latency(rig: Rig, plan: Plan) -> Figures:
    """From a command to the last seat's update, with each system at half of what it can do."""
    samples: dict[str, list[float]] = defaultdict(list)
    moves = plan.moves * plan.at_once
    async with rig.floor_tables(plan.at_once) as floor, rig.tables(plan.title, plan.at_once) as tables:
        floor_rate = (await closed_loop(rig.floor, floor, moves, plan.at_once)).per_second / 2
        rate = (await run_moves(rig, plan, tables)).per_second / 2
        for _ in range(plan.pairs):
            await rig.stock(plan.title, tables, 2)
            bare = percentile(await open_loop(floor, moves // 2, floor_rate), 99)
            real = percentile(await open_loop(tables, moves // 2, rate), 99)
            samples["p99_ms"].append(real * 1000)
            samples["floor_p99_ms"].append(bare * 1000)
            samples["p99_of_floor"].append(real / bare)
    return {**medians(samples), "p99_at_moves_per_second": rate, "floor_p99_at_moves_per_second": floor_rate}


async def late_moves(rig: Rig, plan: Plan) -> Figures:
    """The cost of moves late in matches, against that of moves at the start of others."""
    ratios = []
    span = max(1, plan.moves // 5)
    async with rig.tables(plan.title, plan.at_once) as old:
        await run_moves(rig, plan, old, moves_each=2 * plan.moves)
        version = median(table.latest[0].version for table in old)
        for _ in range(plan.pairs):
            async with rig.tables(plan.title, plan.at_once) as new:
                early = await run_moves(rig, plan, new, moves_each=span)
                ratios.append(early.per_cpu_second / (await run_moves(rig, plan, old, moves_each=span)).per_cpu_second)
    return {"late_move_of_early": median(ratios), "late_moves_from_version": version}


async def many_matches(rig: Rig, plan: Plan) -> Figures:
    """One replica's memory with every match open, and a move's cost against that with a tenth of them."""

    async def cost(tables: Sequence[MatchTable]) -> float:
        """Return a move's cost relative to the floor, since the sizes run minutes apart and speed drifts."""
        await run_moves(rig, plan, tables, moves_each=-(-len(tables) // plan.at_once))
        costs = []
        async with rig.floor_tables(plan.at_once) as floor:
            for _ in range(plan.pairs):
                bare = await closed_loop(rig.floor, floor, plan.moves * plan.at_once, plan.at_once)
                costs.append(bare.per_cpu_second / (await run_moves(rig, plan, tables)).per_cpu_second)
        return median(costs)

    async with rig.tables(plan.title, plan.open_matches // 10) as tables:
        few = await cost(tables)
    async with rig.tables(plan.title, plan.open_matches) as tables:
        many = await cost(tables)
        memory = psutil.Process(rig.stack.process.pid).memory_info().rss
    return {"open_matches": plan.open_matches, "open_matches_mb": memory / 1e6, "many_matches_of_few": many / few}


async def spectators(rig: Rig, plan: Plan) -> Figures:
    """How long players wait for a move's acknowledgement and updates, with and without a crowd."""
    async with rig.tables(plan.title, 1) as tables:
        await rig.stock(plan.title, tables, 1)
        alone = await open_loop(tables, plan.moves, 10)
        command = [sys.executable, "-m", gallery.__name__, plan.title.id, rig.stack.address]
        command += [tables[0].latest[0].match_id, str(plan.spectators)]
        async with rig.other_caller("gallery", command, await rig.app.token()):
            cpu = rig.servers.cpu_seconds()
            watched = await open_loop(tables, plan.moves, 10)
            cpu = rig.servers.cpu_seconds() - cpu
    return {
        "spectators": plan.spectators,
        "move_ms_unwatched": median(alone) * 1000,
        "move_ms_watched": median(watched) * 1000,
        "move_p99_ms_watched": percentile(watched, 99) * 1000,
        "cpu_us_per_spectator_update": cpu / plan.moves / plan.spectators * 1e6,
    }


async def timeouts(rig: Rig, plan: Plan) -> Figures:
    """How late default moves are made, at half of capacity and with `search` seats filling the workers."""
    players = [player_id for player_id, _ in await rig.users(SEATS)]

    async def lateness(number: int) -> float:
        clock = {"allowance": {"seconds": 1 + number % 3}, "max_strikes": 100}
        match = rig.app.match(plan.title.id, await rig.new_match(plan.title, player_ids=players, clock=clock))
        seen: list[Any] = []
        async for update in match.updates(after=0):
            if len(seen := [*seen, update]) == 2:
                break
        await rig.abort(match.id, plan.title)
        return float(seen[1].time.ToMilliseconds() - seen[0].awaited[0].deadline.ToMilliseconds())

    async with rig.tables(plan.title, plan.at_once) as tables:
        rate = (await run_moves(rig, plan, tables)).per_second / 2
        await rig.stock(plan.title, tables, 5)
        thinking = [await rig.new_match(plan.title, bot_count=SEATS, bot_levels=["search"]) for _ in range(16)]
        load = asyncio.create_task(open_loop(tables, int(rate * 8), rate))
        late = await asyncio.gather(*map(lateness, range(plan.at_once)))
        await load
        await in_batches(rig.abort(match_id, plan.title) for match_id in thinking)
    return {"timeout_late_ms": median(late), "timeout_late_p99_ms": percentile(late, 99)}


async def storage(rig: Rig, plan: Plan) -> Figures:
    """Redis's own count of the bytes in a match's log: half-way, at the end, and compacted."""
    figures: Figures = {}
    store = await Store.connect(rig.stack.settings)
    redis = store.redis
    try:
        for title in (plan.title, *plan.other_titles):
            keys, samples = Keys(store, title.id), defaultdict(list)
            for _ in range(plan.pairs):
                match = rig.app.match(title.id, await rig.new_match(title, bot_count=SEATS))
                sizes = [await redis.memory_usage(keys.log(match.id), 0) async for _ in match.updates()]
                await MatchLog(store, keys).compact(Compaction(match.id))
                samples[f"{title.id}_versions"].append(len(sizes))
                samples[f"{title.id}_running_bytes"].append(sizes[len(sizes) // 2])
                samples[f"{title.id}_finished_bytes"].append(sizes[-1])
                samples[f"{title.id}_compacted_bytes"].append(await redis.memory_usage(keys.log(match.id), 0))
            figures |= medians(samples)
    finally:
        await store.close()
    return figures


async def overload_and_restart(rig: Rig, plan: Plan) -> Figures:
    """Moves a CPU-second at five times the capacity, against the peak; and what that and a restart cost clocks."""
    async with gathered(rig, plan.title, plan.crowd) as crowd:
        async with (
            rig.tables(plan.title, plan.at_once, "unary") as acting,
            rig.tables(plan.title, plan.at_once, "play") as playing,
        ):
            peaks: dict[Path, Any] = {
                "unary": partial(run_moves, rig, plan, acting),
                "play": partial(run_moves, rig, plan, playing),
            }
            figures = await overload(rig, crowd, peaks, plan.pairs, plan.moves / 4)
        return figures | await restart(rig, crowd, plan.moves / 4)


async def browser_overload(rig: Rig, plan: Plan) -> Figures:
    """The same for a crowd of browsers."""
    async with gathered(rig, plan.title, plan.crowd, browsers=True) as crowd:
        async with rig.tables(plan.title, plan.at_once, "browser") as tables:
            peak = partial(run_moves, rig, plan, tables)
            figures = await overload(rig, crowd, {"browser": peak}, plan.pairs, plan.moves / 4)
        return figures | await restart(rig, crowd, plan.moves / 4)


async def floods(rig: Rig, plan: Plan) -> Figures:
    """What one caller's floods do to others' moves, and AI tables to others' AI opponents."""
    figures = await neighbours(rig, plan.title, plan.moves / 4)
    return figures | await ai_opponent_wait(rig, plan.title, min(plan.crowd, _MOST_AI_TABLES))


MEASURES: dict[str, Callable[[Rig, Plan], Awaitable[Figures]]] = {
    "throughput": throughput,
    "latency": latency,
    "partial-load": partial_load,
    "whole-matches": whole_matches,
    "late-moves": late_moves,
    "spectators": spectators,
    "replicas": replicas,
    "bots": bots,
    "timeouts": timeouts,
    "storage": storage,
    "many-matches": many_matches,
    "overload": overload_and_restart,
    "browser-overload": browser_overload,
    "neighbours": floods,
}


class Bench:
    """Takes measures, each on a new stack, so that none pays for what another left behind."""

    def __init__(
        self,
        plan: Plan,
        runner: asyncio.Runner,
        start: Callable[[Mapping[str, object]], AbstractContextManager[LocalStack]],
    ) -> None:
        """`start` runs a stack with the settings that it is given."""
        self._start = start
        self._plan = plan
        self._runner = runner

    def measure(self, name: str) -> Figures:
        """Return one measure's figures."""

        async def run(rig: Rig) -> Figures:
            async with rig.app:
                await rig.sign_in()
                await rig.settle()
                return await MEASURES[name](rig, self._plan)

        with ExitStack() as exits:
            stack = exits.enter_context(self._start({**STACK_SETTINGS, **_OWN_SETTINGS.get(name, {})}))
            return self._runner.run(run(Rig(stack, exits)))
