"""Challenges and rematch offers, and the tables that an app makes."""

import asyncio
from functools import partial

from tests.integration.matchmaking.club import CLOSED, EXPIRED, FAILED, FINISHED, OPEN, STARTED
from tests.support.stack import eventually, refusal


async def challenge(host, *invitees, seat_count=None, **fields):
    return await host.table(seat_count or 1 + len(invitees), invited_player_ids=[p.id for p in invitees], **fields)


async def invitations(player):
    return [table.id for table in (await player.ListTables(invited=True)).tables]


async def reason(call):
    return (await refusal(call)).reason


async def finished(club, table, *joiners):
    for player in joiners:
        table = await player.join(table)
    await club.abort(table.match_id)
    return await club.operator.until(table, FINISHED)


async def test_a_challenge_is_hidden_from_others_and_starts_when_all_have_accepted(club):
    await club.open()
    ada, bob, cat, eve = await club.players(4)
    table = await challenge(ada, bob, cat, seat_count=4, bot_count=1, chat_forbidden=True)
    seats = [(seat.player_id, seat.reserved) for seat in table.seats]
    assert seats == [(ada.id, False), (bob.id, True), (cat.id, True), ("", False)]
    assert [await invitations(each) for each in (ada, bob, cat, eve)] == [[], [table.id], [table.id], []]
    assert not (await eve.ListTables()).tables
    assert not (await bob.ListTables(mine=True)).tables
    assert await reason(eve.join(table)) == "TABLE_NOT_FOUND"
    assert await reason(eve.join(table, invite_code=table.invite_code)) == "SEAT_TAKEN"
    assert ((await bob.join(table)).state, await invitations(bob)) == (OPEN, [])
    started = await cat.join(table)
    match = (await club.match(started.match_id)).match
    assert (started.chat_forbidden, match.chat_forbidden, match.app_id) == (True, True, "")


async def test_a_declined_challenge_closes_unless_somebody_is_left_and_its_seat_stays_private(club):
    await club.open()
    ada, bob, cat, eve = await club.players(4)
    duel, larger = await challenge(ada, bob), await challenge(ada, bob, cat)
    for table in (duel, duel, larger):
        await bob.LeaveTable(table_id=table.id)
    assert [(await ada.read(table)).state for table in (duel, larger)] == [CLOSED, OPEN]
    assert (await invitations(bob), list((await eve.ListTables()).tables)) == ([], [])
    assert await reason(eve.join(larger)) == "TABLE_NOT_FOUND"
    await cat.join(larger)
    assert [seat.player_id for seat in (await ada.StartTable(table_id=larger.id)).table.seats] == [ada.id, cat.id]


async def test_a_bad_challenge_is_refused_and_stores_nothing(club):
    await club.open()
    ada, bob, cat = await club.players(3)
    app = await club.account("APP")
    await club.operator.SetBan(account_id=cat.id, banned=True)
    for ids, seats, expected in (
        ([ada.id], 2, "INVALID_FIELD"),
        ([bob.id, bob.id], 3, "INVALID_FIELD"),
        ([bob.id, cat.id], 2, "INVALID_FIELD"),
        (["a b"], 2, "INVALID_FIELD"),
        (["p_nobody"], 2, "INVITATION_REFUSED"),
        ([app.id], 2, "INVITATION_REFUSED"),
        ([cat.id], 2, "INVITATION_REFUSED"),
    ):
        assert await reason(ada.table(seats, invited_player_ids=ids)) == expected
    assert await reason(ada.ListTables(invited=True, mine=True)) == "INVALID_FIELD"
    assert await reason(ada.ListTables(made=True)) == "INVALID_FIELD"
    assert await reason(club.anybody.ListTables(invited=True)) == "TOKEN_MISSING"
    assert await club.keys("{lobby}:*") == []


async def test_a_stream_that_asks_for_invitations_sees_each_come_and_go_and_another_hears_nothing(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    ada, bob = await club.players(2)
    first = await challenge(ada, bob)
    stream, plain = bob.via(other).WatchMyMatches(include_invitations=True), bob.WatchMyMatches()

    async def shown():
        while not (response := await stream.read()).HasField("invitations"):
            pass
        return list(response.invitations.tables)

    assert (await shown(), (await plain.read()).HasField("invitations")) == ([first], False)
    await ada.CloseTable(table_id=first.id)
    assert await shown() == []
    for end in (partial(ada.ClearSeat, seat=1), ada.LeaveTable, bob.LeaveTable, bob.JoinTable):
        table = await challenge(ada, bob)
        assert await shown() == [table]
        await end(table_id=table.id)
        assert await shown() == []
    assert [match.table_id for match in (await plain.read()).matches] == [table.id]


async def test_strangers_can_fill_neither_a_players_caps_nor_the_room_that_their_own_app_has(club):
    await club.open(max_invitations=3, max_invitations_from_one=2, max_open_tables=3)
    ada, bob = await club.players(2)
    app = await club.account("APP")
    user, friend = await club.user(app, "user"), await club.user(app, "friend")
    sent = [await challenge(ada, user, request_id=f"challenge-{number}") for number in range(2)]
    assert await reason(challenge(ada, user)) == "TOO_MANY_INVITATIONS"
    assert await challenge(ada, user, request_id="challenge-1") == sent[1]
    await challenge(bob, user)
    assert await reason(challenge(bob, user)) == "TOO_MANY_INVITATIONS"
    await user.LeaveTable(table_id=sent[0].id)
    await challenge(bob, user)
    await challenge(friend, user)
    assert (len(await invitations(user)), (await user.table()).state) == (4, OPEN)


async def test_inviting_and_withdrawing_over_and_over_is_limited_but_not_for_an_app_at_home(club):
    await club.open(invitation_burst=2, invitations_per_second=1e-6)
    app, ada = await club.account("APP"), await club.player()
    user = await club.user(app, "user")
    old = await finished(club, await ada.table(), user)
    for _ in range(2):
        await ada.CloseTable(table_id=(await challenge(ada, user)).id)
        await ada.CloseTable(table_id=(await ada.Rematch(table_id=old.id)).table.id)
    assert await reason(challenge(ada, user)) == await reason(ada.Rematch(table_id=old.id)) == "RATE_LIMITED"
    for _ in range(4):
        await challenge(app, user)
    assert len(await invitations(user)) == 4


async def test_a_table_waits_for_a_turn_and_an_unset_window_grows_with_the_allowance(club):
    await club.open()
    ada, bob = await club.players(2)
    day = 86_400
    for allowance, invited, waits, window in (
        (0, [], 3600, 15),
        (0, [bob.id], day, 15),
        (90, [bob.id], 3600, 15),
        (day, [], day, day // 6),
        (3 * day, [bob.id], 3 * day, day // 2),
    ):
        clock = {"allowance": {"seconds": allowance}} if allowance else None
        table = await ada.table(clock=clock, invited_player_ids=invited)
        assert round((table.expire_time.ToMilliseconds() - table.create_time.ToMilliseconds()) / 60_000) * 60 == waits
        assert table.clock.window.seconds == window
    assert (await club.match((await bob.join(table)).match_id)).match.clock == table.clock
    assert (await ada.table(clock={"allowance": {"seconds": day}, "window": {"seconds": 5}})).clock.window.seconds == 5


async def test_an_expired_invitation_is_withdrawn_and_a_finished_slow_table_outlasts_a_fast_one(club):
    await club.open(table_idle_seconds=0.2, invitation_seconds=0.2, table_kept_seconds=0.2)
    app = await club.account("APP")
    ada, bob = await club.user(app, "ada"), await club.user(app, "bob")
    slow = await finished(club, await challenge(ada, bob, clock={"allowance": {"seconds": 86_400}}), bob)
    lapsing = await challenge(ada, bob)
    ((withdrawn,), (ended,)) = await app.told("invitation.withdrawn"), await app.told("table.ended")
    assert (withdrawn.player_id, withdrawn.table_id) == (bob.id, lapsing.id)
    assert (ended.player_id, ended.table_state, await invitations(bob)) == (ada.id, EXPIRED, [])

    async def forgotten():
        return not await club.keys(f"*{lapsing.id}")

    await eventually(forgotten)
    assert (await bob.Rematch(table_id=slow.id)).table.state == OPEN


async def test_a_rematch_offer_is_an_invitation_and_disappears_when_declined_or_withdrawn(club):
    await club.open()
    ada, bob = await club.players(2)
    old = await finished(club, await ada.table(), bob)
    for end in (bob.LeaveTable, ada.LeaveTable, ada.CloseTable, partial(ada.ClearSeat, seat=0)):
        offer = (await ada.Rematch(table_id=old.id)).table
        assert (offer.rematch_of_table_id, await invitations(bob)) == (old.id, [offer.id])
        assert (await bob.read(old)).rematch_table_id == offer.id
        await end(table_id=offer.id)
        assert ((await bob.read(old)).rematch_table_id, await invitations(bob)) == ("", [])
    offer = (await ada.Rematch(table_id=old.id)).table
    assert ((await bob.join(offer)).state, (await bob.read(old)).rematch_table_id) == (STARTED, offer.id)


async def test_each_app_is_told_of_its_own_users_invitations(club):
    await club.open()
    home, away = await club.account("APP"), await club.account("APP")
    ada, bob, cat = await club.user(home, "ada"), await club.user(away, "bob"), await club.user(away, "cat")
    table = await challenge(ada, bob, cat, watch_only=True, seat_count=3)
    await bob.join(table)
    await cat.LeaveTable(table_id=table.id)
    await ada.CloseTable(table_id=table.id)
    await home.told("table.ended")
    assert [(each.type, each.player_id, each.invitation.invitee_id) for each in await home.events()] == [
        ("invitation.accepted", ada.id, bob.id),
        ("invitation.declined", ada.id, cat.id),
        ("table.ended", ada.id, ""),
    ]
    await away.told("table.ended")
    events = await away.events()
    assert [(each.type, each.player_id, each.seats) for each in events] == [
        ("invitation.received", bob.id, [0]),
        ("invitation.received", cat.id, [1]),
        ("table.ended", bob.id, []),
    ]
    assert (events[0].invitation.inviter_id, events[0].invitation.expire_time) == (ada.id, table.expire_time)


async def test_an_app_that_hosts_is_told_itself_and_a_removed_seat_is_a_withdrawal(club):
    await club.open()
    app = await club.account("APP")
    users = [await club.user(app, name) for name in "abcde"]
    table = await challenge(app, *users, seat_count=5)
    await app.ClearSeat(table_id=table.id, seat=4)
    await app.LeaveTable(table_id=table.id, player_id=users[3].id)
    for user in users[:2]:
        await app.join(table, player_id=user.id)
    await app.StartTable(table_id=table.id)
    assert [each.player_id for each in await app.told("invitation.withdrawn", 2)] == [users[4].id, users[2].id]
    answers = await app.events("invitation.accepted", "invitation.declined")
    assert [(each.player_id, each.invitation.inviter_id) for each in answers] == [("", app.id)] * 3
    assert await reason(app.table(player_ids=[users[0].id] * 2, fork={"match_id": "m_none", "version": 1}))
    ended = [(each.player_id, each.table_state) for each in await app.told("table.ended")]
    assert ended == [("", FAILED), (users[0].id, FAILED)]


async def test_an_app_reads_lists_and_closes_the_tables_that_it_made_and_no_others(club):
    await club.open()
    app, rival = await club.account("APP"), await club.account("APP")
    user = await club.user(app, "user")
    made, users_own = await app.table(player_id=user.id, invite_only=True), await user.table(invite_only=True)
    running = await app.table(player_id=user.id, bot_count=1)
    assert (made.app_id, users_own.app_id, (await club.match(running.match_id)).match.app_id) == (app.id, "", app.id)
    assert list((await app.ListTables(made=True)).tables) == [running, await app.read(made)]
    assert not (await rival.ListTables(made=True)).tables
    for caller, table in ((rival, made), (app, users_own)):
        assert await reason(caller.CloseTable(table_id=table.id)) == "TABLE_NOT_FOUND"
    assert await reason(rival.CloseTable(table_id=(await app.table()).id)) == "NOT_HOST"
    assert (await app.CloseTable(table_id=made.id)).table.state == CLOSED


async def test_a_rematch_stays_with_the_app_that_made_the_table_only_if_its_user_offers_it(club):
    await club.open()
    app, rival = await club.account("APP"), await club.account("APP")
    ada, bob = await club.user(app, "ada"), await club.user(rival, "bob")
    made = await finished(club, await app.table(player_id=ada.id, chat_forbidden=True), bob)
    unowned = await finished(club, await bob.table(), ada)
    for old, caller, user, owner in ((made, rival, bob, ""), (unowned, app, ada, ""), (made, app, ada, app.id)):
        offer = (await caller.Rematch(table_id=old.id, player_id=user.id)).table
        assert (offer.app_id, offer.chat_forbidden) == (owner, old.chat_forbidden)
        await user.CloseTable(table_id=offer.id)


async def test_an_apps_invitations_are_bound_by_its_cap_on_live_tables_alone(club):
    await club.open(app_factor=2, max_open_tables=1, max_live_tables=4)
    app = await club.account("APP")
    users = [await club.user(app, name) for name in "ab"]
    await asyncio.gather(*(challenge(app, *users, seat_count=2) for _ in range(7)))
    assert (await app.table()).state == OPEN
    assert await reason(challenge(app, *users, seat_count=2)) == "TOO_MANY_TABLES"
    await club.operator.SetBan(account_id=app.id, banned=True)
    assert await club.keys("{lobby}:table:index:invited*") == []


async def test_a_ban_declines_and_withdraws_a_players_invitations(club):
    await club.open()
    ada, bob = await club.players(2)
    sent, received = await challenge(ada, bob), await challenge(bob, ada)
    await club.operator.SetBan(account_id=ada.id, banned=True)
    assert [(await bob.read(table)).state for table in (sent, received)] == [CLOSED, CLOSED]


async def test_a_blocked_player_cant_challenge_offer_a_rematch_or_join_and_isnt_told_why(club):
    await club.open()
    ada, bob = await club.players(2)
    old, earlier = await finished(club, await ada.table(), bob), await challenge(bob, ada)
    hosted = await ada.table()
    await ada.BlockPlayer(target_id=bob.id)
    unknown = await refusal(bob.table(invited_player_ids=["p_nobody"]))
    for call in (challenge(bob, ada), bob.Rematch(table_id=old.id)):
        refused = await refusal(call)
        assert (refused.reason, str(refused)) == (unknown.reason, str(unknown))
    assert await reason(bob.join(hosted)) == await reason(ada.join(earlier)) == "JOIN_REFUSED"
    assert await invitations(ada) == []
    assert not (await ada.WatchMyMatches(include_invitations=True).read()).invitations.tables


async def test_invitations_that_a_block_hides_give_way_to_a_new_challenge(club):
    await club.open(max_invitations=3)
    ada, blocked, blocker, friend, newcomer = await club.players(5)
    *hidden, kept = [await challenge(host, ada) for host in (blocked, blocker, friend)]
    await ada.BlockPlayer(target_id=blocked.id)
    await blocker.BlockPlayer(target_id=ada.id)

    new = await challenge(newcomer, ada)

    assert await invitations(ada) == [new.id, kept.id]
    assert [(await club.operator.read(table)).state for table in hidden] == [CLOSED, CLOSED]
