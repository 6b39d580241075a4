"""A Redis that reaches its `maxmemory`, refuses writes, and then has room again."""

import asyncio
from contextlib import ExitStack, suppress

import redis

from tests.chaos.registry import Part
from tests.support.stack import eventually

_ROOM, _BALLAST = 4 << 20, 12 << 20
_FULL = "STORE_FULL"


async def _fill(rig, play, fault):
    """Fill every primary, at least until a client has been told so."""
    before = play.records.refusals[_FULL]
    with ExitStack() as exits:
        await asyncio.to_thread(_add_ballast, rig, exits)
        with suppress(AssertionError):  # The count tells if none was.
            await eventually(lambda: play.records.refusals[_FULL] > before)
        await asyncio.sleep(fault.seconds)
        await asyncio.to_thread(exits.close)


def _add_ballast(rig, exits):
    keys = [f"{{p{partition}}}:ballast" for partition in range(rig.stack.settings["partitions"])]
    if rig.clustered:
        rig.redis.wait_until_whole()
    for url, key in {(rig.redis.primary_of(key) if rig.clustered else rig.redis).url: key for key in keys}.items():
        node = exits.enter_context(redis.Redis.from_url(url, socket_timeout=60))
        node.config_set("maxmemory", node.info("memory")["used_memory"] + _ROOM)
        exits.callback(node.config_set, "maxmemory", 0)
        node.setrange(key, _BALLAST, "x")  # Redis checks its memory before a command, so one may take it far over.
        exits.callback(node.delete, key)


def _counts(evidence, matches):
    return {
        "times full and freed": sum(each.fault.kind == "fill" for each in evidence.records.faults if each.healed),
        f"calls refused as {_FULL}": evidence.records.refusals[_FULL],
    }


PART = Part("full-redis", _counts, faults={"redis:fill": _fill})
