from tests.integration.apps.test_feed import site, start
from tests.integration.backup.stores import back_up, bring_back, sibling


async def test_a_reader_goes_on_from_a_position_that_a_restore_undid_and_is_told(club, tmp_path):
    await club.open()
    app, *users = await site(club)
    (idle,) = await site(club, "Idle", users=())
    match_id = await start(app, *users)
    turns = await app.told("turn.started")
    await back_up(club.stack, tmp_path / "saved")
    await club.play_out(match_id, users)
    end = (await app.told("match.finished", 2))[-1]

    target = await sibling(club.stack)
    await bring_back(target, tmp_path / "saved")
    replica = await target.start("matchmaking")
    await app.via(replica).told("turn.started", 2 * len(turns))
    restored, *again = (await app.via(replica).ListEvents(after_position=end.position)).events
    assert restored.type == "server.restored"
    assert turns[0].time.ToMilliseconds() <= restored.backup_time.ToMilliseconds() < end.time.ToMilliseconds()
    assert [(each.type, each.player_id) for each in again] == [(each.type, each.player_id) for each in turns]
    assert [each.type for each in await idle.via(replica).events()] == ["server.restored"]
