"""Finished matches move to the archive, and read as they did before."""

import asyncio
import shutil
import stat

import pytest

from tablestream.api.v1.engine_pb2 import Fork
from tablestream.client import ApiError, AsyncClient
from tablestream.engine.storage.keys import Keys
from tablestream.errors import PlainError
from tablestream.infra.archive import Archive
from tablestream.infra.config.settings import ArchiveSettings, Settings, load
from tablestream.infra.redis.store import Store
from tablestream.runtime.operator import archive_url_for
from tests.integration.archive.matches import TITLE, archived, finished, object_of, place_of, reaches
from tests.integration.backup.stores import command
from tests.integration.engine.test_stored_matches import FOLDERS, put_back
from tests.support.matches import EngineClient, player
from tests.support.stack import eventually, refusal


async def readings(match):
    return [
        await match.get(0),
        await match.get(1, version=3),
        list(await match.history(2)),
        await match.watch(0, after_version=0).rest(),
        await match.export(),
    ]


def failures(replica):
    return replica.running.platform.metrics.counter("archive_failures", "", title=TITLE)._value.get()


async def test_an_archived_match_is_read_exported_and_forked_as_before(stack, folder):
    first = await stack.replica(TITLE, archive_url=None)
    match = await finished(stack, first)
    before = await readings(match)
    await stack.replica(TITLE)
    await reaches(stack, "archive", match)

    cold = await stack.replica(TITLE)
    assert await readings(match.on(cold)) == before
    fork = Fork(match_id=match.id, version=4, requester_id=player(0))
    forked = await EngineClient(stack, TITLE, cold.channel).create(fork=fork)
    assert (await forked.finish()).HasField("result")
    assert (await refusal(match.on(cold).control(match.service, "pause"))).reason == "MATCH_FINISHED"
    assert (await refusal(match.on(cold).engine.create(id=match.id, seed="other"))).reason == "MATCH_EXISTS"
    assert (await match.on(cold).engine.create(id=match.id)).info == match.info
    assert stat.S_IMODE(object_of(folder, match).parent.stat().st_mode) == 0o700


async def test_a_repeated_command_is_recognised_in_the_archive_during_the_retry_period(stack, folder):
    match = await EngineClient(stack, TITLE, (await stack.replica(TITLE)).channel).create()
    version = await match.control(match.service, "end", {"abort": True}, request_id="once")
    await reaches(stack, "archive", match)
    again = match.on(await stack.replica(TITLE))
    assert await again.control(match.service, "end", {"abort": True}, request_id="once") == version


async def test_running_sealed_and_young_matches_stay(stack, folder):
    patient = await stack.replica(TITLE, retry_period_seconds=0, archive_after_seconds=3600)
    young, sealed = await finished(stack, patient), await finished(stack, patient, sealed=True)
    running = await young.engine.create()
    await reaches(stack, "compacted", young)
    assert "(0)" in (await command(stack, "archive", "--older-than", 600)).stdout
    assert await place_of(stack, young) == "compacted"

    await stack.replica(TITLE)  # A shorter delay applies to those that wait.
    await reaches(stack, "archive", young)
    assert [await place_of(stack, each) for each in (sealed, running)] == ["log", "log"]
    await sealed.control(sealed.service, "unseal")
    await patient.stop()
    await reaches(stack, "archive", sealed)


@pytest.mark.parametrize("kept", FOLDERS, ids=lambda path: f"{path.parents[1].name}-{path.name}")
async def test_matches_that_a_release_compacted_move_too(stack, folder, kept):
    names = [path.name.partition(".")[0] for path in kept.glob("*.json.xz")]
    matches = [await put_back(stack, kept, name) for name in names]
    without = await stack.replica(kept.parents[1].name, archive_url=None)
    before = [await match.on(without).export() for match in matches]
    await stack.replica(kept.parents[1].name)
    await reaches(stack, "archive", *matches)
    cold = await stack.replica(kept.parents[1].name)
    assert before and [await match.on(cold).export() for match in matches] == before


async def test_an_engine_searches_for_old_matches_only_at_its_first_start(stack, folder, monkeypatch):
    await archived(stack)
    monkeypatch.setattr(Keys, "any_log", property(lambda _: pytest.fail("searched"), lambda *_: None), raising=False)
    await archived(stack)


@pytest.mark.parametrize("applied", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("step", ["queueing", "compacting", "claiming", "writing", "reading back", "pointing"])
async def test_an_engine_that_stops_at_any_step_loses_nothing(stack, folder, monkeypatch, step, applied):
    owner, method, sign = {
        "queueing": (Store, "run", "'NX', 1"),
        "compacting": (Store, "run", " compact'"),
        "claiming": (Store, "run", "{archive}:id"),
        "writing": (Archive, "put", "matches/"),
        "reading back": (Archive, "get", "matches/"),
        "pointing": (Store, "run", ":scratch"),
    }[step]
    real, stopped = getattr(owner, method), asyncio.Event()

    async def stopping(self, *arguments, **options):
        if sign not in repr(arguments).replace("'1", "1"):
            return await real(self, *arguments, **options)
        if applied:
            await real(self, *arguments, **options)
        stopped.set()
        return await asyncio.Future()

    with monkeypatch.context() as patch:
        replica = await stack.replica(TITLE)
        match = await finished(stack, replica, sealed=True)
        patch.setattr(owner, method, stopping)
        history = list(await match.history(match.service))
        await match.control(match.service, "unseal")
        await asyncio.wait_for(stopped.wait(), 30)
        await replica.stop()
    replica = await stack.replica(TITLE)
    await reaches(stack, "archive", match)
    assert list(await match.on(replica).history(match.service))[:-1] == history
    assert object_of(folder, match)


async def test_a_log_stays_in_redis_until_its_object_reads_back_as_written(stack, folder, monkeypatch):
    real = Archive._put
    with monkeypatch.context() as patch:
        patch.setattr(Archive, "_put", lambda self, name, data: real(self, name, data[:-1]))
        match = await finished(stack, replica := await stack.replica(TITLE))
        await eventually(lambda: failures(replica) > 1)
        assert await place_of(stack, match) == "compacted"
    await reaches(stack, "archive", match)
    assert (await match.on(await stack.replica(TITLE)).get()).HasField("result")


@pytest.mark.parametrize("harm", ["a bit flipped", "cut short", "emptied", "another match's", "deleted"])
async def test_a_damaged_object_is_named_and_never_served(stack, folder, harm):
    (match, _), (other, export) = await archived(stack, 2)
    path = object_of(folder, match)
    data = path.read_bytes()
    flipped, others = data[:40] + bytes([data[40] ^ 1]) + data[41:], object_of(folder, other).read_bytes()
    path.write_bytes({"a bit flipped": flipped, "cut short": data[:-1], "another match's": others}.get(harm, b""))
    if harm == "deleted":
        path.unlink()

    replica, name = await stack.replica(TITLE), path.relative_to(folder).as_posix()
    for call in (match.on(replica).get(), match.on(replica).export(), match.on(replica).watch().next()):
        refused = await refusal(call)
        assert (refused.code.name, refused.reason, refused.metadata["object"]) == ("DATA_LOSS", "ARCHIVE_DAMAGED", name)
    assert await other.on(replica).export() == export
    path.write_bytes(data)
    assert (await match.on(replica).get()).HasField("result")


async def test_a_folder_that_is_not_mounted_is_away_and_gets_no_matches(stack, folder):
    ((old, export),) = await archived(stack)
    elsewhere = folder.rename(folder.with_name("elsewhere"))
    folder.mkdir()
    new = await finished(stack, replica := await stack.replica(TITLE))
    refused = await refusal(old.on(replica).get())
    assert (refused.code.name, refused.reason, refused.retry.passing) == ("UNAVAILABLE", "ARCHIVE_UNAVAILABLE", True)
    assert str(folder) not in str(refused)
    await eventually(lambda: failures(replica))
    assert await place_of(stack, new) == "compacted"
    assert not list(folder.iterdir())

    shutil.copytree(elsewhere, folder, dirs_exist_ok=True)
    await reaches(stack, "archive", new)
    assert await old.on(replica).export() == export


async def test_a_folder_that_does_not_exist_is_not_made(stack, folder):
    folder.rmdir()
    match = await finished(stack, replica := await stack.replica(TITLE))
    await eventually(lambda: failures(replica))
    assert (await place_of(stack, match), folder.exists()) == ("compacted", False)
    folder.mkdir()
    await reaches(stack, "archive", match)


def test_only_a_data_folder_that_holds_the_log_has_an_archive_by_default(tmp_path):
    assert archive_url_for(tmp_path, Settings(redis_url="redis://127.0.0.1:1")) is None
    assert archive_url_for(tmp_path, Settings()) == (tmp_path / "archive").as_uri()
    assert stat.S_IMODE((tmp_path / "archive").stat().st_mode) == 0o700


async def test_the_sdk_gives_up_in_time_on_a_watch_that_waits_for_the_archive(stack, folder, monkeypatch):
    ((match, _),) = await archived(stack)
    monkeypatch.setattr("tablestream.client.session._SETTLED_SECONDS", 0)
    replica = await stack.replica(TITLE, archive_url=None)
    async with AsyncClient(
        f"127.0.0.1:{replica.port}", token=match.service[0][1].removeprefix("Bearer "), timeout=1
    ) as client:
        with pytest.raises(ApiError) as raised:
            await asyncio.wait_for(anext(client.match(TITLE, match.id).updates(after=0)), 30)
    assert raised.value.reason == "ARCHIVE_UNAVAILABLE"


async def test_an_engine_with_no_archive_says_that_it_is_away(stack, folder):
    ((match, _),) = await archived(stack)
    replica = await stack.replica(TITLE, archive_url=None)
    assert (await refusal(match.on(replica).get())).reason == "ARCHIVE_UNAVAILABLE"


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("/var/archive", "write it as"),
        ("memory:///", "write it as"),
        ("s3://", "write it as"),
        ("file://archive", "full path"),
        ("s3://key:secret@bucket", "AWS_ENDPOINT_URL"),
        ("s3://localhost:9000/bucket", "AWS_ENDPOINT_URL"),
        ("az://container", "AZURE_STORAGE_ACCOUNT_NAME"),
    ],
)
def test_a_url_that_can_not_be_an_archive_is_refused(url, complaint):
    with pytest.raises(PlainError, match=f"TABLESTREAM_ARCHIVE_URL.*{complaint}") as raised:
        Archive.of(load(ArchiveSettings, archive_url=url))
    assert "secret" not in str(raised.value)
