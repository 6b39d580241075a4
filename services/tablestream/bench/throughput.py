"""What a move costs on each path."""

from collections import defaultdict

from tablestream.bench.loads import closed_loop
from tablestream.bench.plan import Figures, Plan, medians, run_moves
from tablestream.bench.rig import Path, Rig
from tablestream.rules.title import Title


async def throughput(rig: Rig, plan: Plan) -> Figures:
    """Moves a CPU-second on each path, every run paired with one of the floor just before it."""
    rows: dict[str, tuple[Title, Path, bool]] = {
        "whole_view": (plan.title, "play", False),
        "browser": (plan.title, "browser", False),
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
                await run_moves(rig, plan, tables, title, 5)
                for _ in range(plan.pairs):
                    bare = await closed_loop(rig.floor, floor, plan.moves * plan.at_once, plan.at_once)
                    real = await run_moves(rig, plan, tables, title)
                    samples[f"{row}_of_floor"].append(real.per_cpu_second / bare.per_cpu_second)
                    if row == "whole_view":
                        samples["moves_per_cpu_second"].append(real.per_cpu_second)
                        samples["floor_moves_per_cpu_second"].append(bare.per_cpu_second)
    return medians(samples)
