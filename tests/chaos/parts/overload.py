"""One caller floods every replica of an engine, while two bystanders play there on a clock and answer in time."""

import asyncio
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

from tablestream.api.v1.control_pb2 import Control
from tablestream.client import ApiError
from tablestream.infra.config.settings import LoadSettings
from tablestream.rules.registry import load_title
from tests.chaos.play import SHORT
from tests.chaos.registry import Part, finds, shows

_TITLE = SHORT["title"]
_BANK_SECONDS = 4
_TABLE = {**SHORT, "seat_count": 2, "clock": {"allowance": {"seconds": 6}, "bank": {"seconds": _BANK_SECONDS}}}
_FLOODER_SECONDS = 180
# What the first release's SDK repeats, besides UNAVAILABLE.
_REPEATED = ("RESOURCE_EXHAUSTED RATE_LIMITED", "RESOURCE_EXHAUSTED TOO_MANY_STREAMS")


class Flood(NamedTuple):
    match_id: str
    """The bystanders'."""
    began: float
    ended: float
    endings: Counter


async def _flood(rig, play, fault):
    """The bystanders' match is aborted with the flood's end, since other faults may cost a strike."""
    rng, flooder, bystanders = Random(fault.which), rig.client(), rig.client()
    await flooder.register("Flooder")
    players = [bystanders.with_credential(player.credential) for player in rng.sample(play.players, 2)]
    orders = {
        "ports": [process.link.port for process in rig.processes[_TITLE]],
        "path": f"/{load_title(_TITLE).wire.service.full_name}/GetMatch",
        "token": await flooder.token(),
        "seconds": fault.seconds,
    }
    async with _flooder() as process, asyncio.TaskGroup() as tasks:
        match_id = await play.open_table(_TABLE, players)
        lengths = {each.match_id: len(each.received) for each in play.records.streams if each.title == _TITLE}
        orders["match_id"] = max(lengths, key=lengths.get, default=match_id)
        for player, way in zip(players, ("Watch", "Play"), strict=True):
            tasks.create_task(play.play_out(_TITLE, match_id, [player], rng, ways=(way,)))
        began = time.monotonic()
        printed, _ = await process.communicate(json.dumps(orders).encode())
        play.records.notes["overload"].append(Flood(match_id, began, time.monotonic(), Counter(json.loads(printed))))
        try:
            await play.operator.match(_TITLE, match_id).control(Control(end={"abort": True}))
        except ApiError as error:
            if error.reason != "MATCH_FINISHED":
                raise


@asynccontextmanager
async def _flooder():
    script = Path(__file__).with_name("flooder.py")
    # With -P, the modules beside the script don't hide the standard library's.
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    try:
        async with asyncio.timeout(_FLOODER_SECONDS):
            await process.stdout.readline()
            yield process
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


@finds("bystander-struck", "bystander-charged", "refusal-not-repeated")
def _floods(evidence, matches):
    for flood in evidence.records.notes["overload"]:
        if match := matches.get(flood.match_id):
            for entry, timeout in match.events("timed_out"):
                yield "bystander-struck", f"{flood.match_id}: seat {timeout.seat} timed out at version {entry.version}"
            if lost := _BANK_SECONDS * 1000 - min(seat.bank_ms for record in match.records for seat in record.seats):
                yield "bystander-charged", f"{flood.match_id}: a seat lost {lost} ms of its bank"
        for ending, count in flood.endings.items():
            if not (ending in ("OK", *_REPEATED) or ending.startswith("UNAVAILABLE ")):
                yield "refusal-not-repeated", f"{count} of the flood's calls ended as {ending}"


@shows("bystander-struck")
def a_strike_during_the_flood(evidence):
    log = evidence.logs[evidence.records.notes["overload"][0].match_id]
    log[1][1].entry.match_events.add(timed_out={"seat": 1, "strike": True})


@shows("bystander-charged")
def bank_lost_during_the_flood(evidence):
    log = evidence.logs[evidence.records.notes["overload"][0].match_id]
    log[0][1].seats[0].bank_ms -= 1


@shows("refusal-not-repeated")
def a_bare_cancellation(evidence):
    evidence.records.notes["overload"][0].endings["CANCELLED"] += 1


def _counts(evidence, matches):
    floods = evidence.records.notes["overload"]
    endings = sum((flood.endings for flood in floods), Counter())
    return {
        "floods": len(floods),
        "calls served": endings["OK"],
        "calls refused": endings.total() - endings["OK"],
        "bystanders' moves meanwhile": sum(
            command.match_id == flood.match_id and flood.began < command.answered < flood.ended
            for flood in floods
            for command in evidence.records.commands
            if command.version
        ),
    }


PART = Part(
    "overload",
    _counts,
    settings={"max_wait_seconds": LoadSettings.model_fields["max_wait_seconds"].default},  # Tests have a longer one.
    faults={"caller:flood": _flood},
    alone=True,
)
