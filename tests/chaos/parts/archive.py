"""One title's finished matches move to a real S3 server a second after their end, while that server fails too.

They keep their request ids, so every other check runs on the objects, which are read here with a client of its own.
"""

import asyncio
import hashlib
import lzma
from contextlib import suppress
from random import Random

from redis.exceptions import RedisClusterException, RedisError

from tablestream.api.store.v1.match_log_pb2 import MatchArchive
from tablestream.engine.storage.keys import Keys
from tests.chaos.plan import TITLES
from tests.chaos.processes import hold
from tests.chaos.registry import Part, finds, shows
from tests.chaos.relays import Relay
from tests.support.s3 import BUCKET, S3Server

TITLE = TITLES[1]


async def _prepare(rig):
    server = rig.s3 = S3Server(rig.stack.folder / "s3")
    rig.stack.exits.callback(server.kill)
    rig.s3_started = asyncio.create_task(asyncio.to_thread(server.__enter__))
    rig.s3_relay = await Relay(server.port).listen(rig.stack.exits)
    rig.own_settings[TITLE] = server.variables | {
        "AWS_ENDPOINT_URL": f"http://{rig.s3_relay.address}",
        "archive_url": f"s3://{BUCKET}/chaos",
        "archive_after_seconds": 1,
    }


async def _start(rig):
    await rig.s3_started


async def _strike(rig, play, fault):
    await hold(fault.kind, fault.seconds, rig.s3, rig.s3_relay.links)


async def _read_once_archived(play, title, match_id):
    if title != TITLE:
        return
    store = play.rig.store
    while True:
        with suppress(RedisError, RedisClusterException):
            if b"a" in (await store.redis.xrevrange(Keys(store, title).log(match_id), count=1))[0][1]:
                break
        await asyncio.sleep(0.3)
    play.records.notes["archive"].append(match_id)
    await play.play_out(title, match_id, [play.operator], Random(match_id), ways=("late",))


async def _gather(rig, evidence):
    bucket = rig.s3.bucket("chaos")
    for name in [each["path"] async for page in bucket.list("matches") for each in page]:
        data = bytes(await (await bucket.get_async(name)).bytes_async())
        match_id = name.rpartition("/")[2].partition(".")[0]
        if hashlib.sha256(data[:-32]).digest() == evidence.pointers.get(match_id):
            evidence.objects[match_id] = data
            records = MatchArchive.FromString(lzma.decompress(data.partition(b"\n")[2][:-32])).records
            evidence.logs[match_id] = [(f"{version}-0", record) for version, record in enumerate(records, 1)]


@finds("object-lost", "not-archived")
def _objects(evidence, matches):
    for match_id in evidence.pointers.keys() - evidence.objects.keys():
        yield "object-lost", f"{match_id}: the archive has no object with the checksum that Redis has"
    for match_id in set(evidence.records.notes["archive"]) - evidence.pointers.keys() - evidence.archives.keys():
        yield "not-archived", f"{match_id}: it was archived, and now is neither that nor compacted"


@shows("object-lost")
def a_pointer_to_nothing(evidence):
    evidence.objects.popitem()


@shows("not-archived")
def an_object_that_nothing_points_to(evidence):
    del evidence.pointers[evidence.records.notes["archive"][0]]


def _counts(evidence, matches):
    return {"matches in S3": len(evidence.objects), "read afterwards": len(evidence.records.notes["archive"])}


PART = Part(
    "archive",
    _counts,
    faults={f"archive:{kind}": _strike for kind in ("kill", "pause", "cut")},
    prepare=_prepare,
    start=_start,
    after_match=_read_once_archived,
    gather=_gather,
)
