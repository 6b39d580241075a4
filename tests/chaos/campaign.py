"""Runs a campaign from start to end, and returns its evidence."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from tests.chaos.evidence import Evidence
from tests.chaos.faults import strike_all
from tests.chaos.gathering import gather
from tests.chaos.play import Play
from tests.chaos.rig import open_rig

_STARTING_SECONDS = 600
_SCORING_SECONDS = 60
_GATHERING_SECONDS = 300


@dataclass
class Outcome:
    evidence: Evidence
    seconds: float
    """From the first table to the last result."""
    failovers: int


async def run(plan, folder, say=lambda _: None):
    """Every step has a time limit, and all that was started is stopped, however it ends."""
    async with open_rig(plan, folder) as rig, asyncio.TaskGroup() as background:
        play, supervising = Play(rig), background.create_task(rig.supervise())
        async with asyncio.timeout(_STARTING_SECONDS):
            await rig.ready()
            await play.sign_up()
        say("everything is up")
        began, following = time.monotonic(), background.create_task(play.follow_results())
        await _play_under_faults(rig, play, say)
        expected = len({stream.match_id for stream in play.records.streams})
        with suppress(TimeoutError):  # The checker will say what is missing.
            async with asyncio.timeout(_SCORING_SECONDS):
                while len(play.records.results) < expected and not following.done():  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
        evidence = Evidence(play.records, tuple(part.name for part in rig.parts), exits_unasked=rig.exits_unasked)
        outcome = Outcome(evidence, time.monotonic() - began, rig.failovers)
        say("play is over")
        async with asyncio.timeout(_GATHERING_SECONDS):
            await rig.ready()
            await gather(rig, play, outcome.evidence)
        following.cancel()
        supervising.cancel()
    return outcome


async def _play_under_faults(rig, play, say):
    async def strike():
        await strike_all(rig, play, say)
        play.faults_remain = False

    try:
        async with asyncio.timeout(rig.plan.seconds), asyncio.TaskGroup() as tasks:
            for work in (play.tables(), play.tournament(), play.games_of_parts(), strike()):
                tasks.create_task(work)
    except TimeoutError:
        play.records.errors.append(f"play wasn't over after {rig.plan.seconds:g} seconds")
