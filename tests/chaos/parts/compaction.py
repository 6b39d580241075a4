"""Compaction of finished matches, in the midst of faults.

It drops request ids, so it must wait until no client can repeat a command. The retry period therefore stays an hour,
and a match's compaction is made due once its clients are done and its log has been copied.
"""

import asyncio
import copy
from contextlib import suppress
from random import Random

from redis.exceptions import RedisClusterException, RedisError

from tablestream.api.store.v1.match_log_pb2 import MatchRecord
from tablestream.engine.domain.due_work import Compaction
from tablestream.engine.storage.keys import Keys
from tests.chaos.registry import Part, finds, shows


async def _compact(play, title, match_id):
    if "archive_url" in play.rig.own_settings.get(title, ()):
        return
    store, before = play.rig.store, None
    keys, member = Keys(store, title), Compaction(match_id).member()
    log, due = keys.log(match_id), keys.due[store.partition_of(match_id)]
    while True:
        with suppress(RedisError, RedisClusterException):  # A failover may also undo what is written here.
            if before is None:
                if await store.redis.zscore(due, member):  # A sealed match has none until it is unsealed.
                    before = await store.redis.xrange(log)
            elif await store.redis.xlen(log) == 1:
                break
            if before is not None and (await store.redis.zscore(due, member) or 0) > play.now() + 60_000:
                await store.redis.zadd(due, {member: 1}, xx=True)
        await asyncio.sleep(0.3)
    copied = [(entry_id.decode(), MatchRecord.FromString(fields[b"e"])) for entry_id, fields in before]
    play.records.notes["compaction"].append((match_id, copied))
    await play.play_out(title, match_id, [play.operator], Random(match_id), ways=("late",))


async def _gather(rig, evidence):
    """Give the other checks the copies, which have the request ids."""
    for match_id, copied in evidence.records.notes["compaction"]:
        evidence.logs[match_id] = copied


@finds("archive-differs")
def _archives(evidence, matches):
    for match_id, _ in evidence.records.notes["compaction"]:
        due = copy.deepcopy(matches[match_id].records if match_id in matches else [])
        for record in due[1:]:
            record.request_key = record.request_content = b""
        if evidence.archives.get(match_id) != due:
            yield "archive-differs", f"{match_id}: the compacted log isn't the log as it was, less its request ids"


@shows("archive-differs")
def an_archive_without_its_last_record(evidence):
    evidence.archives[evidence.records.notes["compaction"][0][0]].pop()


@shows("archive-differs")
def an_archive_without_the_seed(evidence):
    evidence.archives[evidence.records.notes["compaction"][0][0]][0].ClearField("seed")


def _counts(evidence, matches):
    copied = dict(evidence.records.notes["compaction"])
    late = [stream for stream in evidence.records.streams if stream.way == "late" and stream.match_id in copied]
    return {"logs": len(copied), "updates read afterwards": sum(len(stream.received) for stream in late)}


PART = Part("compaction", _counts, after_match=_compact, gather=_gather)
