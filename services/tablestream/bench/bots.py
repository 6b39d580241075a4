"""What AI seats' moves cost, with the workers' and the broker's CPU counted."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random

from tablestream.api.v1.engine_pb2 import Acknowledgement, Notice, WatchEnded
from tablestream.bench.loads import closed_loop
from tablestream.bench.plan import Figures, Plan, medians
from tablestream.bench.rig import Rig
from tablestream.bench.tables import SEATS

_MATCHES = 16
_LOOK_SECONDS = 0.25
_THINKING_SECONDS = 0.25
"""A person's mean, in a run of the usual length. The servers do nothing for the table meanwhile."""
_USUAL_MOVES = 80


async def bots(rig: Rig, plan: Plan) -> Figures:
    """Moves a CPU-second in whole matches, with their creation. Every run is paired with one of the floor."""
    matches = min(_MATCHES, plan.at_once)
    looking = asyncio.Lock()
    rows: dict[str, Callable[[int], Awaitable[int]]] = {
        "random": partial(_ai_match, rig, plan, looking, "random"),
        "greedy": partial(_ai_match, rig, plan, looking, "greedy"),
        "person_and_greedy": partial(_persons_match, rig, plan, await rig.users(matches)),
    }
    samples: dict[str, list[float]] = defaultdict(list)
    async with rig.floor_tables(plan.at_once) as floor:
        await closed_loop(rig.floor, floor, 5 * plan.at_once, plan.at_once)
        await asyncio.gather(*map(rows["random"], range(2)))  # The workers have started.
        for row, play in rows.items():
            for _ in range(plan.pairs):
                bare = await closed_loop(rig.floor, floor, plan.moves * plan.at_once, plan.at_once)
                cpu = rig.servers.cpu_seconds()
                moves = sum(await asyncio.gather(*map(play, range(matches))))
                rate = moves / (rig.servers.cpu_seconds() - cpu)
                samples[f"{row}_of_floor"].append(rate / bare.per_cpu_second)
                samples[f"{row}_{'moves' if 'person' in row else 'ai_moves'}_per_cpu_second"].append(rate)
    return medians(samples)


async def _ai_match(rig: Rig, plan: Plan, looking: asyncio.Lock, level: str, _: int) -> int:
    """Have AI seats play a match, and return its moves. A spectator would add to their cost, so it only looks in."""
    match = rig.app.match(plan.title.id, await rig.new_match(plan.title, bot_count=SEATS, bot_levels=[level]))
    async with looking:
        while not (update := (await match.get()).update).HasField("result"):  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_SECONDS)
    return int(update.version) - 1


async def _persons_match(rig: Rig, plan: Plan, users: list[tuple[str, str]], number: int) -> int:
    """Play a match at random against `greedy` seats, on a `Play` stream, and return all its moves."""
    (player_id, token), rng = users[number], Random(number)
    longest = 2 * _THINKING_SECONDS * min(1, plan.moves / _USUAL_MOVES) ** 2
    match_id = await rig.new_match(plan.title, player_ids=[player_id], bot_count=SEATS - 1, bot_levels=["greedy"])
    stream, answered, version = rig.app.with_token(token).play_stream(plan.title.id), "", 0
    stream.watch(match_id)
    async for item in stream:
        if not isinstance(item, Acknowledgement | Notice | WatchEnded):
            version = item.version
            if item.decisions and (decision := item.decisions[0]).required and decision.id != answered:
                await asyncio.sleep(rng.uniform(0, longest))
                stream.act(match_id, answered := decision.id, rng.randrange(len(decision.options)))
    return version - 1
