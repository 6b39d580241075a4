"""The measure of what one caller's floods do to the moves of others."""

import asyncio
import json
import sys
from collections.abc import Sequence
from statistics import median

from tablestream.bench import flood
from tablestream.bench.loads import open_loop, percentile
from tablestream.bench.rig import Rig, line_from
from tablestream.bench.tables import SEATS, MatchTable
from tablestream.rules.title import Title

_TABLES = 4
_MOVES_A_SECOND = 30
"""On each of the two paths. The rates differ a little, so that the paths' moves don't always coincide."""
_SHORTEST_MATCH = 20


async def neighbours(rig: Rig, title: Title, seconds: float) -> dict[str, float]:
    """Return bystanders' p99 on `Play` and `Act` in each flood, against that in the quiet runs between the floods."""
    finished = rig.app.match(title.id, await rig.new_match(title, bot_count=SEATS, bot_levels=["greedy"]))
    figures: dict[str, float] = {"flooded_match_versions": max([each.version async for each in finished.updates()])}
    async with rig.tables(title, _TABLES, "play") as playing, rig.tables(title, _TABLES, "unary") as acting:

        async def p99s() -> Sequence[float]:
            return await asyncio.gather(_p99(playing, seconds, 1), _p99(acting, seconds, 1.03))

        quiet, flooded = [], {}
        for name in flood.FLOODS:
            await rig.stock(title, [*playing, *acting], 1 + int(2 * seconds * _MOVES_A_SECOND) // _SHORTEST_MATCH)
            quiet.append(await p99s())
            command = [sys.executable, "-m", flood.__name__, name, str(seconds), title.id]
            command += [rig.stack.address, rig.stack.http_address, finished.id]
            token = await rig.app.as_user(name, "Flooder").token()
            async with rig.other_caller("flooder", command, token) as flooder:
                flooded[name] = await p99s()
                outcomes = json.loads(await line_from(flooder, "{"))
            figures[f"{name}_served"] = outcomes.pop(flood.SERVED, 0)
            figures[f"{name}_refused"] = sum(outcomes.values())
            await asyncio.sleep(seconds / 5)  # The server lets go of the flooder's calls.
    for number, path in enumerate(("play", "act")):
        figures[f"quiet_{path}_p99_ms"] = usual = median(run[number] for run in quiet) * 1000
        figures |= {f"{name}_{path}_p99_of_quiet": run[number] * 1000 / usual for name, run in flooded.items()}
    return figures


async def _p99(tables: Sequence[MatchTable], seconds: float, pace: float) -> float:
    rate = _MOVES_A_SECOND * pace
    return percentile(await open_loop(tables, int(seconds * rate), rate), 99)
