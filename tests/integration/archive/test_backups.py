"""A backup holds the archive, or says what it needs of it."""

import re
import shutil

import pytest

from tablestream.backup.cut import take_backup
from tablestream.backup.primaries import connect_primaries
from tablestream.engine.storage.objects import MatchObjects
from tablestream.infra.archive import Archive
from tests.integration.archive.matches import TITLE, archived, finished, object_of, reaches
from tests.integration.backup.stores import command, connected, contents, sibling


@pytest.fixture
async def target(stack, tmp_path):
    other = await sibling(stack)
    (tmp_path / "new archive").mkdir()
    other.settings |= {"archive_url": (tmp_path / "new archive").as_uri(), "poll_seconds": 0.02}
    return other


async def test_a_backup_holds_a_folder_and_fills_a_new_one(stack, folder, target):
    ((old, export),) = await archived(stack)
    waiting = await finished(stack, await stack.replica(TITLE, archive_url=None, retry_period_seconds=0))
    await reaches(stack, "compacted", waiting)
    taken = await command(stack, "backup", "all.backup")
    assert (taken.returncode, "keep the archive" in taken.stdout) == (0, False), taken.stderr

    assert "Set TABLESTREAM_ARCHIVE_URL" in (await command(target, "restore", "all.backup", archive_url=None)).stderr
    typo = await command(target, "restore", "all.backup", archive_url=(folder / "typo").as_uri())
    assert ("no such folder" in typo.stderr, await contents(target)) == (True, {})
    assert (await command(target, "restore", "all.backup")).returncode == 0
    replica = await target.replica(TITLE, archive_after_seconds=0)
    assert await old.on(replica).export() == export
    await reaches(target, "archive", waiting)


async def test_a_restore_checks_what_the_backup_needs_of_the_archive(stack, folder, target):
    ((old, export),) = await archived(stack)
    assert "archived matches (1)" in (await command(stack, "backup", "part.backup", "--without-archive")).stdout

    refused = await command(target, "restore", "part.backup")
    assert refused.returncode == 1
    assert object_of(folder, old).name in refused.stderr
    assert not await contents(target)
    target.settings["archive_url"] = folder.as_uri()
    assert (await command(target, "restore", "part.backup")).returncode == 0
    assert await old.on(await target.replica(TITLE)).export() == export


@pytest.mark.parametrize("fault", ["damaged", "unreadable"])
async def test_a_bad_object_is_found_costs_a_backup_only_itself_and_is_mended(stack, folder, target, fault):
    (bad, bad_export), (good, export) = await archived(stack, 2)
    await command(stack, "backup", "early.backup")
    (path := object_of(folder, bad)).unlink()
    path.write_bytes(b"rot") if fault == "damaged" else path.symlink_to(path)

    checked, taken = await command(stack, "verify-archive"), await command(stack, "backup", "late.backup")
    assert (checked.returncode, taken.returncode) == (1, 1)
    assert f"{path.name} is {fault}" in checked.stdout
    assert f"{path.name} is {fault}" in taken.stderr
    assert (await command(target, "restore", "late.backup", "--allow-missing")).returncode == 0
    assert await good.on(await target.replica(TITLE)).export() == export

    mended = await command(stack, "verify-archive", "--mend-from", "early.backup")
    assert (mended.returncode, "All archived matches (2) are intact." in mended.stdout) == (0, True)
    assert await bad.on(await stack.replica(TITLE)).export() == bad_export


async def test_a_lost_archive_spoils_no_backup_and_is_filled_again_from_one(stack, folder):
    ((old, export),) = await archived(stack)
    await command(stack, "backup", "nightly")
    whole = (stack.folder / "nightly").read_bytes()
    shutil.rmtree(folder)
    for unnamed in ({}, {"archive_url": None}):
        taken = await command(stack, "backup", "nightly", **unnamed)
        assert (taken.returncode, "Wrote nightly.partial" in taken.stdout) == (1, True)
        assert (stack.folder / "nightly").read_bytes() == whole

    folder.mkdir()
    assert "--adopt" in (await command(stack, "verify-archive", "--mend-from", "nightly")).stderr
    assert (await command(stack, "verify-archive", "--mend-from", "nightly", "--adopt")).returncode == 0
    replica = await stack.replica(TITLE)
    assert await old.on(replica).export() == export
    await reaches(stack, "archive", await finished(stack, replica))


async def test_redis_reports_no_changes_while_objects_are_copied(stack, folder, tmp_path, monkeypatch):
    await archived(stack)
    listeners = []

    async def get(*arguments):
        async with connect_primaries(store) as primaries:
            for primary in primaries.values():
                clients = (await primary.ask("CLIENT", "LIST")).decode()
                listeners.append(re.findall(rf"name={store.client_name} .* flags=\S*t", clients))
        return await real(*arguments)

    real = MatchObjects.get
    monkeypatch.setattr(MatchObjects, "get", get)
    async with connected(stack) as store:
        await take_backup(store, tmp_path / "backup", 10, MatchObjects(store, Archive(folder.as_uri())))
    assert listeners
    assert not any(listeners)
