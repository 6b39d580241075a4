"""A restore applies the deletions and bans that came after its backup."""

from dataclasses import replace

import pytest

from tablestream.backup.file import reading
from tablestream.backup.removals import LaterRemovals
from tablestream.backup.restore import restore
from tablestream.errors import PlainError
from tests.integration.backup.stores import back_up, command, connected, contents, sibling
from tests.integration.matchmaking.club import TITLE, Club
from tests.integration.personal_data.traces import in_redis, leave_traces, start_match
from tests.support.stack import eventually, refusal


async def restored_with(stack, file, *sources):
    async with connected(await sibling(stack)) as store:
        with reading(file) as saved:
            await restore(store, saved, removals=(later := LaterRemovals([str(source) for source in sources])))
    return later


async def test_the_archive_keeps_later_deletions_and_bans_and_a_restore_applies_them(club, archive, tmp_path):
    await club.open("scoring")
    left, app, pardoned = await leave_traces(club), await club.account("APP"), await club.player()
    user = await club.user(app, "early")
    await club.operator.SetBan(account_id=pardoned.id, banned=True)
    await eventually(lambda: list(archive.glob("removals/since/[0-9]*")))
    await back_up(club.stack, file := tmp_path / "saved.backup")
    await left.ada.DeletePlayer(player_id=left.ada.id)
    await club.operator.SetBan(account_id=left.bob.id, banned=True)
    await club.operator.SetBan(account_id=pardoned.id)
    for each in (user, await club.user(app, "late")):
        await app.SetBan(account_id=each.id, banned=True)
    await eventually(lambda: len(list(archive.glob("removals/[0-9]*"))) == 6)

    target = await sibling(club.stack)
    target.settings["archive_url"] = archive.as_uri()
    done = await command(target, "restore", file)
    assert "deletions (1), bans (3) and lifted bans (1)" in done.stdout, done.stderr
    assert "WARNING" not in done.stderr
    assert await in_redis(target, [*left.words, "Hello"]) == ["Hello"]
    after = Club(target)
    await after.open("scoring")
    app = replace(app, channel=after.anybody.channel)
    for player, reason in ((left.ada, "CREDENTIAL_INVALID"), (left.bob, "BANNED")):
        assert (await refusal(after.anybody.RefreshToken(credential=player.credential))).reason == reason
    assert (await refusal(left.ada.via(after.anybody).ExportPlayerData())).reason == "TOKEN_REVOKED"
    assert (await after.anybody.RefreshToken(credential=pardoned.credential)).token
    for user_id in ("early", "late"):
        assert (await refusal(after.user(app, user_id))).reason == "BANNED"
    assert not (await app.SetBan(account_id=user.id)).account.banned
    board = (await after.anybody.GetLeaderboard(title="lanterns")).players
    assert [each.display_name for each in board] == ["Deleted player"]


async def test_other_sources_serve_as_well_and_with_none_the_restore_warns(club, archive, tmp_path):
    await club.open()
    ada, bob = await club.players(2)
    await eventually(lambda: list(archive.glob("removals/since/[0-9]*")))
    await back_up(club.stack, file := tmp_path / "saved.backup")
    await ada.DeletePlayer(player_id=ada.id)
    await club.operator.SetBan(account_id=bob.id, banned=True)
    await eventually(lambda: len(list(archive.glob("removals/[0-9]*"))) == 2)
    await back_up(club.stack, later := tmp_path / "later.backup")
    (listed := tmp_path / "removals.txt").write_text((await command(club.stack, "list-removals")).stdout)
    (tmp_path / "tablestream.format").touch()
    for source in (listed, later, archive, archive.as_uri(), tmp_path):
        done = await restored_with(club.stack, file, source)
        assert [(each.kind, each.account_id) for each in done.applied] == [("deleted", ada.id), ("banned", bob.id)]
        assert done.known
    assert not (await restored_with(club.stack, later, listed)).applied
    assert not (await restored_with(club.stack, file, file)).known

    target = await sibling(club.stack)
    done = await command(target, "restore", file, archive_url=(tmp_path / "lost").as_uri())
    assert (done.returncode, "WARNING: players who were deleted or banned" in done.stderr) == (0, True)


async def test_a_source_that_cant_be_read_stops_the_restore_before_it_writes(club, tmp_path):
    await club.open()
    await club.player()
    await back_up(club.stack, file := tmp_path / "saved.backup")
    (tmp_path / "notes").write_bytes(b"\n1.deleted.p_1\nwarning request_id=2.deleted.p_2 \xff")
    (tmp_path / "folder").mkdir()
    target = await sibling(club.stack)
    for name, message in (("notes", "Line 3 of"), ("folder", "is no archive"), ("missing", "Can't read")):
        async with connected(target) as store:
            with reading(file) as saved, pytest.raises(PlainError, match=message):
                await restore(store, saved, removals=LaterRemovals([str(tmp_path / name)]))
    assert not await contents(target)


async def test_an_apps_leaderboard_comes_back_without_those_who_were_banned_later(club, tmp_path):
    await club.open("scoring")
    app = await club.account("APP")
    ada, bob, cy = await club.user(app, "ada"), await club.user(app, "bob"), await club.player()
    for host, guest in ((ada, cy), (bob, cy)):
        await club.play_out((await start_match(host, guest)).match_id, [host, guest])

    async def board(asker):
        return {each.player_id for each in (await asker.GetLeaderboard(title=TITLE, app_id=app.id)).players}

    async def both_ranked():
        return await board(app) == {ada.id, bob.id}

    await eventually(both_ranked)
    await back_up(club.stack, file := tmp_path / "saved.backup")
    await app.SetBan(account_id=bob.id, banned=True)
    (listed := tmp_path / "removals.txt").write_text((await command(club.stack, "list-removals")).stdout)

    async with connected(target := await sibling(club.stack)) as store:
        with reading(file) as saved:
            await restore(store, saved, removals=LaterRemovals([str(listed)]))

    restored = app.via(await Club(target).open("scoring"))
    assert await board(restored) == {ada.id}
    assert (await restored.ListResults(app_id=app.id)).total_size == 2
