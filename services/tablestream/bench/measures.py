"""The benchmark's measures. Each returns its figures by name."""

import asyncio
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import psutil

from tablestream.bench import gallery
from tablestream.bench.ai_flood import ai_opponent_wait
from tablestream.bench.crowd import gathered
from tablestream.bench.links import PlayLink
from tablestream.bench.loads import Run, closed_loop, open_loop, percentile
from tablestream.bench.neighbours import neighbours
from tablestream.bench.overload import overload, restart
from tablestream.bench.rig import Path, Rig, in_batches
from tablestream.bench.tables import SEATS, MatchTable
from tablestream.engine.domain.due_work import Compaction
from tablestream.engine.storage.keys import Keys
from tablestream.engine.storage.log import MatchLog
from tablestream.infra.redis.store import Store
from tablestream.rules.title import Title

Figures = dict[str, float]

_SHORTEST_MATCH = 20
_MOST_AI_TABLES = 499
"""One fewer than a player may have by default."""


@dataclass(frozen=True)
class Plan:
    """What is measured, and how much."""

    title: Title
    other_titles: Sequence[Title]
    pairs: int
    at_once: int
    """Matches with a move under way."""
    moves: int
    """For each of those matches, in one run."""
    open_matches: int
    spectators: int
    crowd: int = 800
    """Matches that overload the server."""


class Bench:
    """Runs the measures on one rig."""

    def __init__(self, rig: Rig, plan: Plan) -> None:
        self._rig = rig
        self._plan = plan

    async def _run(self, tables: Sequence[MatchTable], title: Title | None = None, moves_each: int = 0) -> Run:
        plan = self._plan
        moves = (moves_each or plan.moves) * plan.at_once
        await self._rig.stock(title or plan.title, tables, -(-moves // len(tables) // _SHORTEST_MATCH))
        return await closed_loop(self._rig.servers, tables, moves, plan.at_once)

    async def throughput(self) -> Figures:
        """Moves a CPU-second on each path, every run paired with one of the floor just before it."""
        rig, plan = self._rig, self._plan
        rows: dict[str, tuple[Title, Path, bool]] = {
            "whole_view": (plan.title, "play", False),
            "events_only": (plan.title, "play", True),
            **{f"{title.id}_whole_view": (title, "play", False) for title in plan.other_titles},
            "one_stream": (plan.title, "app", False),
            "unary": (plan.title, "unary", False),
        }
        samples: dict[str, list[float]] = defaultdict(list)
        async with rig.floor_tables(plan.at_once) as floor:
            for row, (title, path, events_only) in rows.items():
                async with rig.tables(title, plan.at_once, path, events_only=events_only) as tables:
                    await closed_loop(rig.floor, floor, 5 * plan.at_once, plan.at_once)
                    await self._run(tables, title, 5)
                    for _ in range(plan.pairs):
                        bare = await closed_loop(rig.floor, floor, plan.moves * plan.at_once, plan.at_once)
                        real = await self._run(tables, title)
                        samples[f"{row}_of_floor"].append(real.per_cpu_second / bare.per_cpu_second)
                        if row == "whole_view":
                            samples["moves_per_cpu_second"].append(real.per_cpu_second)
                            samples["floor_moves_per_cpu_second"].append(bare.per_cpu_second)
        return _medians(samples)

    async def latency(self) -> Figures:
        """From a command to the last seat's update, with each system at half of what it can do."""
        rig, plan = self._rig, self._plan
        samples: dict[str, list[float]] = defaultdict(list)
        moves = plan.moves * plan.at_once
        async with rig.floor_tables(plan.at_once) as floor, rig.tables(plan.title, plan.at_once) as tables:
            floor_rate = (await closed_loop(rig.floor, floor, moves, plan.at_once)).per_second / 2
            rate = (await self._run(tables)).per_second / 2
            for _ in range(plan.pairs):
                await rig.stock(plan.title, tables, 2)
                bare = percentile(await open_loop(floor, moves // 2, floor_rate), 99)
                real = percentile(await open_loop(tables, moves // 2, rate), 99)
                samples["p99_ms"].append(real * 1000)
                samples["floor_p99_ms"].append(bare * 1000)
                samples["p99_of_floor"].append(real / bare)
        return {**_medians(samples), "p99_at_moves_per_second": rate, "floor_p99_at_moves_per_second": floor_rate}

    async def late_moves(self) -> Figures:
        """The cost of moves late in matches, against that of moves at the start of others."""
        rig, plan, ratios = self._rig, self._plan, []
        span = max(1, plan.moves // 5)
        async with rig.tables(plan.title, plan.at_once) as old:
            await self._run(old, moves_each=2 * plan.moves)
            version = median(table.latest[0].version for table in old)
            for _ in range(plan.pairs):
                async with rig.tables(plan.title, plan.at_once) as new:
                    early = await self._run(new, moves_each=span)
                    ratios.append(early.per_cpu_second / (await self._run(old, moves_each=span)).per_cpu_second)
        return {"late_move_of_early": median(ratios), "late_moves_from_version": version}

    async def many_matches(self) -> Figures:
        """One replica's memory with every match open, and a move's cost against that with a tenth of them."""
        rig, plan = self._rig, self._plan

        async def cost(tables: Sequence[MatchTable]) -> float:
            """Return a move's cost relative to the floor, since the sizes run minutes apart and speed drifts."""
            await self._run(tables, moves_each=-(-len(tables) // plan.at_once))
            costs = []
            async with rig.floor_tables(plan.at_once) as floor:
                for _ in range(plan.pairs):
                    bare = await closed_loop(rig.floor, floor, plan.moves * plan.at_once, plan.at_once)
                    costs.append(bare.per_cpu_second / (await self._run(tables)).per_cpu_second)
            return median(costs)

        async with rig.tables(plan.title, plan.open_matches // 10) as tables:
            few = await cost(tables)
        async with rig.tables(plan.title, plan.open_matches) as tables:
            many = await cost(tables)
            memory = psutil.Process(rig.stack.process.pid).memory_info().rss
        return {"open_matches": plan.open_matches, "open_matches_mb": memory / 1e6, "many_matches_of_few": many / few}

    async def spectators(self) -> Figures:
        """How long players wait for a move's acknowledgement and updates, with and without a crowd."""
        rig, plan = self._rig, self._plan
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

    async def replicas(self) -> Figures:
        """A move's cost on two replicas against one, and the first move on a replica that hasn't seen the match."""
        rig, plan = self._rig, self._plan
        samples: dict[str, list[float]] = defaultdict(list)

        async def cost(*addresses: str, affinity: bool = True) -> float:
            def address(table: int, seat: int) -> str:
                return addresses[(table if affinity else seat) % len(addresses)]

            async with rig.tables(plan.title, plan.at_once, address=address) as tables:
                await self._run(tables, moves_each=5)
                return 1 / (await self._run(tables)).per_cpu_second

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
        return _medians(samples)

    async def bots(self) -> Figures:
        """AI moves a CPU-second, with the workers' and the broker's CPU counted."""
        rig, plan, figures = self._rig, self._plan, {}

        async def play(level: str) -> int:
            match = rig.app.match(plan.title.id, await rig.new_match(plan.title, bot_count=SEATS, bot_levels=[level]))
            return max([update.version async for update in match.updates(events_only=True)]) - 1

        for level in ("random", "greedy"):
            cpu = rig.servers.cpu_seconds()
            moves = sum(await in_batches(play(level) for _ in range(max(1, plan.at_once // 8))))
            figures[f"{level}_ai_moves_per_cpu_second"] = moves / (rig.servers.cpu_seconds() - cpu)
        return figures

    async def timeouts(self) -> Figures:
        """How late default moves are made, at half of capacity and with `search` seats filling the workers."""
        rig, plan = self._rig, self._plan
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
            rate = (await self._run(tables)).per_second / 2
            await rig.stock(plan.title, tables, 5)
            thinking = [await rig.new_match(plan.title, bot_count=SEATS, bot_levels=["search"]) for _ in range(16)]
            load = asyncio.create_task(open_loop(tables, int(rate * 8), rate))
            late = await asyncio.gather(*map(lateness, range(plan.at_once)))
            await load
            await in_batches(rig.abort(match_id, plan.title) for match_id in thinking)
        return {"timeout_late_ms": median(late), "timeout_late_p99_ms": percentile(late, 99)}

    async def storage(self) -> Figures:
        """Redis's own count of the bytes in a match's log: half-way, at the end, and compacted."""
        rig = self._rig
        figures: Figures = {}
        store = await Store.connect(rig.stack.settings)
        redis = store.redis
        try:
            for title in (self._plan.title, *self._plan.other_titles):
                keys, samples = Keys(store, title.id), defaultdict(list)
                for _ in range(self._plan.pairs):
                    match = rig.app.match(title.id, await rig.new_match(title, bot_count=SEATS))
                    sizes = [await redis.memory_usage(keys.log(match.id), 0) async for _ in match.updates()]
                    await MatchLog(store, keys).compact(Compaction(match.id))
                    samples[f"{title.id}_versions"].append(len(sizes))
                    samples[f"{title.id}_running_bytes"].append(sizes[len(sizes) // 2])
                    samples[f"{title.id}_finished_bytes"].append(sizes[-1])
                    samples[f"{title.id}_compacted_bytes"].append(await redis.memory_usage(keys.log(match.id), 0))
                figures |= _medians(samples)
        finally:
            await store.close()
        return figures

    async def overload(self) -> Figures:
        """Moves a CPU-second at five times the capacity, against the peak; and what that and a restart cost clocks."""
        rig, plan = self._rig, self._plan
        async with gathered(rig, plan.title, plan.crowd) as crowd:
            async with (
                rig.tables(plan.title, plan.at_once, "unary") as acting,
                rig.tables(plan.title, plan.at_once, "play") as playing,
            ):
                peaks: dict[Path, Any] = {"unary": partial(self._run, acting), "play": partial(self._run, playing)}
                figures = await overload(rig, crowd, peaks, plan.pairs, plan.moves / 4)
            return figures | await restart(rig, crowd, plan.moves / 4)

    async def neighbours(self) -> Figures:
        """What one caller's floods do to others' moves, and AI tables to others' AI opponents."""
        rig, plan = self._rig, self._plan
        figures = await neighbours(rig, plan.title, plan.moves / 4)
        return figures | await ai_opponent_wait(rig, plan.title, min(plan.crowd, _MOST_AI_TABLES))


MEASURES: dict[str, Callable[[Bench], Awaitable[Figures]]] = {
    "throughput": Bench.throughput,
    "latency": Bench.latency,
    "late-moves": Bench.late_moves,
    "spectators": Bench.spectators,
    "replicas": Bench.replicas,
    "bots": Bench.bots,
    "timeouts": Bench.timeouts,
    "storage": Bench.storage,
    "many-matches": Bench.many_matches,
    "overload": Bench.overload,
    "neighbours": Bench.neighbours,
}


def _medians(samples: dict[str, list[Any]]) -> Figures:
    return {name: median(values) for name, values in samples.items()}
