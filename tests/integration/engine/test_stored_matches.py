"""What any release has stored still opens, and its running matches can be played to their end."""

import asyncio
import json
import lzma
from pathlib import Path

import grpc
import pytest

from tablestream.api.store.v1.match_log_pb2 import MatchArchive
from tablestream.engine.exports.files import read_export, untyped_export
from tablestream.engine.exports.verification import verify
from tablestream.engine.storage.keys import Keys
from tablestream.rules.registry import load_title, title_ids
from tests.support.matches import EngineClient, MatchDriver, kinds
from tests.support.stack import refusal_in

TITLES = Path(__file__).parents[2] / "titles"
FOLDERS = sorted(TITLES.glob("*/fixtures/*"))
each_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parents[1].name}-{path.name}")


async def put_back(stack, folder, name, version=None):
    """Write a match's entries up to a version into Redis, or with none its archive."""
    engine, store = EngineClient(stack, folder.parents[1].name), await stack.store()
    archive = (folder / f"{name}.log.xz").read_bytes()
    records = MatchArchive.FromString(lzma.decompress(archive)).records
    info = records[0].entry.match_events[0].match_created.match
    if version is not None:
        info.id = f"{name}-at-{version}"
    key = Keys(store, engine.title.id).log(info.id)
    async with store.redis.pipeline(transaction=False) as pipeline:
        if version is None:
            pipeline.xadd(key, {"t": "tag", "z": archive}, f"{len(records)}-1")
        for record in records[: version or 0]:
            pipeline.xadd(key, {"t": "tag", "e": record.SerializeToString()}, f"{record.entry.version}-0")
        await pipeline.execute()
    return MatchDriver(engine, info)


@pytest.mark.parametrize("title_id", title_ids())
def test_a_match_is_kept_in_each_kind_of_frame(title_id):
    stops = [stop for path in TITLES.glob(f"{title_id}/fixtures/*/stops.json") for stop in json.loads(path.read_text())]
    frames = load_title(title_id).wire.message("Entry").DESCRIPTOR.fields_by_name["agenda"].message_type.fields_by_name
    assert {stop["frame"] for stop in stops} == set(frames)


@each_folder
async def test_finished_matches_and_their_exports_open_whole(stack, folder, tmp_path):
    await stack.start(folder.parents[1].name)
    for packed in folder.glob("*.json.xz"):
        (path := tmp_path / "export.json").write_bytes(lzma.decompress(packed.read_bytes()))
        title, export = read_export(path)
        match = await put_back(stack, folder, export.match.id)

        assert await match.export() == export
        assert (await match.get(0)).result == export.result
        assert len(await match.watch(0, after_version=0).rest()) == len(export.entries)
        assert verify(title, untyped_export(export)).versions == len(export.entries)

        fork = {"export": export.SerializeToString(), "version": len(export.entries) // 2}
        forked = await match.engine.create(len(export.match.seats), fork=fork)
        assert forked.info.rules_version == export.entries[0].rules_version


@each_folder
async def test_running_matches_stopped_in_each_frame_play_to_their_end(stack, folder):
    await stack.start(folder.parents[1].name, bot_deadline_seconds=0, outage_seconds=3600)
    frames_at = {}
    for stop in json.loads((folder / "stops.json").read_text()):
        frames_at.setdefault((stop["match"], stop["version"]), set()).add(stop["frame"])

    async def play_on(name, version, frames):
        match = await put_back(stack, folder, name, version)
        assert await match.step() == version + 1

        # With no time for the AI seats, an expiry makes one default move after another.
        if not (await match.get()).HasField("result"):
            await match.control(match.service, "end")
        while not (await match.get()).HasField("result"):
            try:
                await match.control(match.service, "expire")
            except grpc.aio.AioRpcError as error:
                assert refusal_in(error).reason == "NOT_DUE"

        entries = (await match.export()).entries
        assert frames <= set(kinds(entries[version - 1].agenda))
        assert {entry.rules_version for entry in entries} == {int(folder.name.rpartition("-")[2])}

    await asyncio.gather(*(play_on(*stop, frames) for stop, frames in frames_at.items()))
