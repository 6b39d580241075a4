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

_TABLES = 8
_MOVES_A_SECOND = 30
"""On each of the two paths."""
_SHORTEST_MATCH = 20


async def neighbours(rig: Rig, title: Title, seconds: float) -> dict[str, float]:
    """Return bystanders' p99 on `Play` and `Act` in each flood, against that in the quiet runs between the floods."""
    finished = rig.app.match(title.id, await rig.new_match(title, bot_count=SEATS, bot_levels=["greedy"]))
    figures: dict[str, float] = {"flooded_match_versions": max([each.version async for each in finished.updates()])}
    quiet, flooded = [], {}
    for name in flood.FLOODS:
        # New matches each time, so that few end during a run: opening the next one would count as a slow move.
        async with rig.tables(title, _TABLES, "play") as playing, rig.tables(title, _TABLES, "unary") as acting:
            moves_each = int(2 * seconds * _MOVES_A_SECOND / _TABLES)
            await rig.stock(title, [*playing, *acting], 1 + moves_each // _SHORTEST_MATCH)
            quiet.append(await _p99s(playing, acting, seconds))
            command = [sys.executable, "-m", flood.__name__, name, str(seconds), title.id]
            command += [rig.stack.address, rig.stack.http_address, finished.id]
            token = await rig.app.as_user(name, "Flooder").token()
            async with rig.other_caller("flooder", command, token) as flooder:
                flooded[name] = await _p99s(playing, acting, seconds)
                outcomes = json.loads(await line_from(flooder, "{"))
            figures[f"{name}_served"] = outcomes.pop(flood.SERVED, 0)
            figures[f"{name}_refused"] = sum(outcomes.values())
            await asyncio.sleep(seconds / 5)  # The server lets go of the flooder's calls.
    for number, path in enumerate(("play", "act")):
        figures[f"quiet_{path}_p99_ms"] = usual = median(run[number] for run in quiet) * 1000
        figures |= {f"{name}_{path}_p99_of_quiet": run[number] * 1000 / usual for name, run in flooded.items()}
    return figures


async def _p99s(playing: Sequence[MatchTable], acting: Sequence[MatchTable], seconds: float) -> list[float]:
    # The rates differ a little, so that the two paths' moves don't always coincide.
    rates = ((playing, _MOVES_A_SECOND), (acting, _MOVES_A_SECOND + 1))
    waits = await asyncio.gather(*(open_loop(tables, int(seconds * rate), rate) for tables, rate in rates))
    return [percentile(each, 99) for each in waits]
