"""What AI seats' moves cost."""

from tablestream.bench.plan import Figures, Plan
from tablestream.bench.rig import Rig, in_batches
from tablestream.bench.tables import SEATS


async def bots(rig: Rig, plan: Plan) -> Figures:
    """AI moves a CPU-second, with the workers' and the broker's CPU counted."""
    figures = {}

    async def play(level: str) -> int:
        match = rig.app.match(plan.title.id, await rig.new_match(plan.title, bot_count=SEATS, bot_levels=[level]))
        return max([update.version async for update in match.updates(events_only=True)]) - 1

    for level in ("random", "greedy"):
        cpu = rig.servers.cpu_seconds()
        moves = sum(await in_batches(play(level) for _ in range(max(1, plan.at_once // 8))))
        figures[f"{level}_ai_moves_per_cpu_second"] = moves / (rig.servers.cpu_seconds() - cpu)
    return figures
