"""A backup holds the archive, or says what it needs of it."""

import pytest

from tests.integration.archive.matches import TITLE, archived, finished, object_of, reaches
from tests.integration.backup.stores import command, contents, sibling


@pytest.fixture
async def target(stack, tmp_path):
    other = await sibling(stack)
    other.settings |= {"archive_url": (tmp_path / "new archive").as_uri(), "poll_seconds": 0.02}
    return other


async def test_a_backup_holds_a_folder_and_fills_a_new_one(stack, folder, target):
    ((old, export),) = await archived(stack)
    waiting = await finished(stack, await stack.replica(TITLE, archive_url=None, retry_period_seconds=0))
    await reaches(stack, "compacted", waiting)
    taken = await command(stack, "backup", "all.backup")
    assert (taken.returncode, "keep the archive" in taken.stdout) == (0, False), taken.stderr

    assert "Set TABLESTREAM_ARCHIVE_URL" in (await command(target, "restore", "all.backup", archive_url=None)).stderr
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


async def test_a_damaged_object_is_found_costs_a_backup_only_itself_and_is_mended(stack, folder, target):
    (bad, bad_export), (good, export) = await archived(stack, 2)
    await command(stack, "backup", "early.backup")
    (path := object_of(folder, bad)).write_bytes(b"rot")

    checked, taken = await command(stack, "verify-archive"), await command(stack, "backup", "late.backup")
    assert (checked.returncode, taken.returncode) == (1, 1)
    assert f"{path.name} is damaged" in checked.stdout
    assert f"{path.name} is damaged" in taken.stderr
    assert (await command(target, "restore", "late.backup", "--allow-missing")).returncode == 0
    assert await good.on(await target.replica(TITLE)).export() == export

    mended = await command(stack, "verify-archive", "--mend-from", "early.backup")
    assert (mended.returncode, "All archived matches (2) are intact." in mended.stdout) == (0, True)
    assert await bad.on(await stack.replica(TITLE)).export() == bad_export
