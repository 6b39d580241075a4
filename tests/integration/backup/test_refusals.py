"""What must not be restored is refused before anything is written."""

import stat

import msgspec
import pytest

from tablestream.backup import restore
from tablestream.backup.file import reading, writing
from tablestream.errors import PlainError
from tests.integration.backup.stores import back_up, bring_back, command, contents
from tests.support.matches import EngineClient


@pytest.fixture
async def match(stack, file):
    """A running match, of which `file` is a backup."""
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create()
    await back_up(stack, file)
    return match


async def test_only_its_owner_can_read_a_backup(match, file):
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


async def test_a_file_cut_at_any_byte_or_changed_at_any_is_refused(match, file):
    whole = file.read_bytes()
    flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole)))
    for data in [*(whole[:size] for size in range(len(whole))), *flipped, whole + b"\n", whole * 2]:
        file.write_bytes(data)
        with (
            pytest.raises(PlainError, match=r"cut short or damaged|no Tablestream backup|has format version"),
            reading(file),
        ):
            pass


async def test_the_command_refuses_a_truncated_file_in_a_sentence_and_makes_no_data_folder(match, target, file):
    file.write_bytes(file.read_bytes()[:-1])
    for where in ([], ["--data", "new"]):
        done = await command(target, "restore", file, *where)
        assert (done.returncode, done.stderr) == (1, f"{file} is cut short or damaged, and can't be restored.\n")
    assert await contents(target) == {}
    assert not (target.folder / "new").exists()


async def test_a_file_of_a_newer_format_is_refused(match, target, file):
    file.write_bytes(file.read_bytes().replace(b"BACKUP 2\n", b"BACKUP 3\n"))
    with pytest.raises(PlainError, match="format version 3, and this Tablestream reads up to 2"):
        await bring_back(target, file)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"release": "999.0.0"}, "made by Tablestream 999.0.0"),
        ({"layout": "999 crc32 4"}, "The data in the backup has format version 999"),
        ({"layout": "1 crc32 8"}, "Set TABLESTREAM_PARTITIONS to 8"),
        ({"rules_versions": {"lanterns": 999}}, "rulebook of lanterns has format version 999"),
    ],
)
async def test_a_backup_that_this_installation_could_not_serve_is_refused(match, target, file, change, complaint):
    with reading(file) as saved, writing(file) as writer:
        for frame in (msgspec.structs.replace(saved.manifest, **change), *saved.frames(), saved.ending):
            writer.write(frame)
    with pytest.raises(PlainError, match=complaint):
        await bring_back(target, file)
    assert await contents(target) == {}


async def test_a_backup_with_a_title_that_is_not_installed_is_refused(match, target, file, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    done = await command(target, "restore", file)
    assert done.stderr == "The backup has matches of the title 'lanterns'. Install it first.\n"
    assert await contents(target) == {}


async def test_a_redis_with_data_is_left_as_it_is(match, target, file):
    await bring_back(target, file)
    before = await contents(target)
    with pytest.raises(PlainError, match="already holds Tablestream's data"):
        await bring_back(target, file)
    assert await contents(target) == before


@pytest.mark.parametrize("service", ["lanterns", "scoring", "matchmaking"])
async def test_services_must_be_stopped_but_may_have_been_started(match, target, file, service):
    idle = await target.start(service)
    with pytest.raises(PlainError, match="Stop its services"):
        await bring_back(target, file)
    await idle.stop()
    assert (await bring_back(target, file)).running_matches == 1


async def test_after_an_interrupted_restore_nothing_starts_until_it_is_run_again(match, target, file, monkeypatch):
    resume = restore.resume_matches

    async def die_afterwards(*arguments):
        await resume(*arguments)
        raise ConnectionAbortedError

    with monkeypatch.context() as patch, pytest.raises(ConnectionAbortedError):
        patch.setattr(restore, "resume_matches", die_afterwards)
        await bring_back(target, file)
    with pytest.raises(PlainError, match="restore into this Redis hasn't finished"):
        await target.start("lanterns")
    with pytest.raises(PlainError, match="nothing whole to back up"):
        await back_up(target, file)
    await bring_back(target, file)
    assert (await match.on(await target.start("lanterns")).get()).version == 2


async def test_a_backup_of_the_wrong_redis_or_over_the_wrong_file_is_refused(match, stack, target, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(PlainError, match="holds no Tablestream data"):
        await back_up(target, tmp_path / "empty.backup")
    for path, complaint in [(notes, "is no backup"), (tmp_path, "is no backup"), (notes / "x", "Can't write")]:
        with pytest.raises(PlainError, match=complaint):
            await back_up(stack, path)
    assert notes.read_text() == "mine"
    assert await contents(target) == {}
