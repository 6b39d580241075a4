"""The archive on a real S3 server."""

import asyncio

import pytest

from tablestream.infra.archive import Archive
from tests.integration.archive.matches import TITLE, archived, finished, place_of, reaches
from tests.integration.backup.stores import command, sibling
from tests.integration.matchmaking.club import Club
from tests.support.s3 import BUCKET, S3Server
from tests.support.stack import eventually, refusal


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(stack, folder, s3, monkeypatch):
    for name, value in s3.variables.items():
        monkeypatch.setenv(name, value)
    stack.settings["archive_url"] = f"s3://{BUCKET}/{stack.settings['key_prefix']}"
    return s3.bucket(stack.settings["key_prefix"])


async def test_a_backup_refers_to_a_bucket_or_on_request_holds_it(stack, bucket, tmp_path):
    ((match, export),) = await archived(stack)
    assert "keep the archive" in (await command(stack, "backup", "part.backup")).stdout
    assert "keep the archive" not in (await command(stack, "backup", "all.backup", "--with-archive")).stdout
    (tmp_path / "new").mkdir()
    for file, url in (("part.backup", stack.settings["archive_url"]), ("all.backup", (tmp_path / "new").as_uri())):
        target = await sibling(stack)
        target.settings["archive_url"] = url
        assert (await command(target, "restore", file)).returncode == 0
        assert await match.on(await target.replica(TITLE)).export() == export


async def test_keys_may_be_in_the_env_file_and_wrong_ones_are_reported(stack, bucket, s3, monkeypatch):
    await archived(stack)
    (stack.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in s3.variables.items()))
    monkeypatch.delenv("AWS_ALLOW_HTTP")
    assert "(1) are intact" in (await command(stack, "verify-archive")).stdout
    refused = await command(stack, "verify-archive", AWS_SECRET_ACCESS_KEY="a wrong one")
    assert (refused.returncode, "SignatureDoesNotMatch" in refused.stderr) == (1, True)
    for wrong, cause in (
        ({"AWS_ENDPOINT_URL": f"127.0.0.1:{s3.port}"}, "AWS_ENDPOINT_URL must look like"),
        ({"AWS_ACCESS_KEY_ID": "two\nlines"}, "keys are malformed"),
    ):
        assert cause in (await command(stack, "verify-archive", **wrong)).stderr.splitlines()[-1]


async def test_a_changed_object_is_not_served(stack, bucket):
    ((match, _),) = await archived(stack)
    (found,) = await bucket.list("matches").collect_async()
    await bucket.put_async(found["path"], b"something else")
    refused = await refusal(match.on(await stack.replica(TITLE)).get())
    assert (refused.reason, refused.metadata["object"]) == ("ARCHIVE_DAMAGED", found["path"])


async def test_play_goes_on_while_the_server_hangs_or_is_gone(stack, bucket, s3, monkeypatch):
    stack.settings["partitions"] = 1
    ((old, export),) = await archived(stack)
    running = await old.on(await stack.replica(TITLE)).engine.create()
    replica = await stack.replica(TITLE)
    old = old.on(replica)

    asked, real = asyncio.Event(), Archive.get
    monkeypatch.setattr(Archive, "get", lambda *arguments: asked.set() or real(*arguments))
    s3.pause()
    waiting = asyncio.ensure_future(refusal(old.get()))
    await asyncio.wait_for(asked.wait(), 30)
    await running.on(replica).step()  # Loading it takes the same lock as loading the archived one.
    assert not waiting.done()
    assert (await waiting).reason == "ARCHIVE_UNAVAILABLE"

    s3.kill()
    new = await finished(stack, replica)
    refused = await refusal(old.export())
    assert (refused.code.name, refused.retry.passing) == ("UNAVAILABLE", True)
    await reaches(stack, "compacted", new)

    await asyncio.to_thread(s3.start)
    await eventually(lambda: is_archived(stack, new), 90)
    assert await old.export() == export


async def is_archived(stack, match):
    return await place_of(stack, match) == "archive"


async def test_a_bucket_keeps_a_deletion_for_a_restore(stack, bucket):
    club = Club(stack)
    await stack.start("matchmaking", TITLE)
    ada = await club.player()
    await eventually(lambda: bucket.list("removals/since").collect())
    await command(stack, "backup", "saved.backup")
    await ada.DeletePlayer(player_id=ada.id)

    async def copied():
        return any(ada.id in each["path"] for each in await bucket.list("removals").collect_async())

    await eventually(copied)
    target = await sibling(stack)
    done = await command(target, "restore", "saved.backup", archive_url=stack.settings["archive_url"])
    assert ("deletions (1)" in done.stdout, "WARNING" in done.stderr) == (True, False), done.stderr
    assert (await command(stack, "verify-archive")).returncode == 0
