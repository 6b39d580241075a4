"""Past a limit, the caller is told the limit and when to retry."""

from tests.support.stack import refusal


async def check(call, reason, **metadata):
    refused = await refusal(call)
    assert refused.reason == reason
    assert metadata.items() <= refused.metadata.items()
    assert int(refused.metadata["retry_after_ms"]) > 0


async def test_registrations_from_one_address_are_limited_across_replicas(club):
    club.stack.settings |= {"registration_burst": 4, "registrations_per_second": 0.001}
    await club.open()
    there = club.anybody.via(await club.stack.replica("matchmaking"))
    for visitor in [club.anybody, there] * 2:
        await visitor.RegisterPlayer(display_name="Ada")
    for visitor in (club.anybody, there):
        await check(visitor.RegisterPlayer(display_name="Ada"), "RATE_LIMITED", burst="4")


async def test_a_new_players_token_brings_no_new_allowance_of_registrations(club):
    await club.open(registration_burst=2, registrations_per_second=0.001)
    ada, bob = await club.players(2)
    for _ in range(2):
        await ada.RegisterPlayer(display_name="Twin")
    await check(bob.RegisterPlayer(display_name="Twin"), "RATE_LIMITED")


async def test_a_local_script_can_register_a_few_hundred_players(club):
    await club.open()
    assert len({player.id for player in await club.players(300)}) == 300


async def test_one_players_changes_are_limited_and_others_arent_touched(club):
    await club.open(change_burst=2, changes_per_second=0.001)
    ada, bob = await club.players(2)
    table = await ada.table()
    await ada.RenamePlayer(display_name="A")
    await check(ada.table(), "RATE_LIMITED", burst="2")
    assert (await bob.join(table)).match_id


async def test_open_and_running_tables_are_capped_until_one_ends(club):
    await club.open("scoring", max_open_tables=1, max_live_tables=2)
    ada, bob = await club.players(2)
    mine, theirs = await ada.table(3, request_id="r"), await bob.table(3)
    await check(ada.table(), "TOO_MANY_TABLES", limit="1")
    await check(ada.join(theirs), "TOO_MANY_TABLES", limit="1")
    assert await ada.table(3, request_id="r") == mine
    await ada.table(bot_count=1)
    await check(ada.table(bot_count=2), "TOO_MANY_TABLES", limit="2")
    await check(ada.ticket(), "TOO_MANY_TABLES", limit="2")
    await ada.LeaveTable(table_id=mine.id)
    assert (await ada.join(theirs)).seats[1].player_id == ada.id


async def test_tickets_and_waiting_uploads_are_capped_in_all(club):
    await club.open("scoring", max_tickets=1, max_waiting_uploads=1)
    ada, bob = await club.players(2)
    ticket, fork = await ada.ticket(), {"export": b"x", "version": 1}
    await ada.table(fork=fork)
    await check(bob.ticket(), "QUEUE_FULL", limit="1")
    await check(bob.table(fork=fork), "TOO_MANY_UPLOADS", limit="1")
    await ada.CancelTicket(ticket_id=ticket.id)
    assert (await bob.ticket()).id


async def test_streams_are_capped(club):
    await club.open(max_streams=2)
    ada = await club.player()
    streams = [ada.WatchMyMatches(), ada.WatchLobby()]
    for stream in streams:
        await stream.read()
    await check(ada.WatchLobby().read(), "TOO_MANY_STREAMS", limit="2")
