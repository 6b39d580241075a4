"""Opening, joining and arranging tables."""

import asyncio

import grpc

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.envelope.v1.envelope_pb2 import ExportMatchResponse
from tablestream.api.v1.engine_pb2 import ExportMatchRequest
from tablestream.rules.chance import seed_from_text, seed_hash
from tests.integration.matchmaking.club import (
    CLOSED,
    EXPIRED,
    FAILED,
    FINISHED,
    OPEN,
    STARTED,
    TITLE,
    cooperative_title,
)
from tests.support.stack import eventually, refusal


def holders(table):
    return [seat.player_id or seat.bot_level for seat in table.seats]


async def finished_table(club, *players, **fields):
    table = await players[0].table(len(players), options={"rounds": "1"}, **fields)
    for player in players[1:]:
        table = await player.join(table)
    await club.play_out(table.match_id, players)
    return table


async def test_anybody_can_list_the_titles_with_their_options(club):
    await club.open()
    listed = await club.anybody.ListTitles()
    (title,) = (each for each in listed.titles if each.id == TITLE)
    assert (title.min_seats, title.max_seats, title.cooperative) == (2, 5, False)
    assert [(each.name, each.choices, each.default_choice) for each in title.options] == [("rounds", list("123"), "3")]
    assert listed.default_bot_level == "greedy"
    assert [level.id for level in listed.levels] == listed.bot_levels
    assert all(level.name and level.description for level in listed.levels)
    assert [title.newcomer_bot_level for title in listed.titles if title.cooperative] == ["greedy"]


async def test_a_table_that_is_full_at_once_has_its_match_with_all_that_the_host_chose(club):
    await club.open()
    ada = await club.player("Ada", bot_account=True)
    chosen = {"options": {"rounds": "2"}, "undo_allowed": True, "bot_pace": {"seconds": 2}}
    chosen |= {"clock": {"allowance": {"seconds": 60}}, "spectating": {"delay": {"seconds": 9}}}
    table = await ada.table(3, bot_count=2, bot_levels=["random", ""], **chosen)
    match = (await club.match(table.match_id)).match
    assert (table.state, table.seats[0].display_name) == (STARTED, "Ada")
    assert holders(table) == holders(match) == [ada.id, "random", DEFAULT_LEVEL]
    assert (match.table_id, match.options["rounds"], match.undo_allowed) == (table.id, "2", True)
    assert (match.clock.allowance.seconds, match.spectating.delay.seconds, match.bot_pace.seconds) == (60, 9, 2)
    assert match.seats[0].bot_account


async def test_the_host_of_a_table_of_ai_seats_only_watches(club):
    await club.open()
    ada = await club.player()
    assert holders(await ada.table(2, bot_count=2)) == [DEFAULT_LEVEL] * 2
    assert holders(await ada.table(2, watch_only=True)) == ["", ""]


async def test_a_bad_table_is_refused_at_once_and_nothing_is_stored(club):
    await club.open()
    ada = await club.player()
    before = await club.dump()
    for fields, cause in [
        ({"title": "chess"}, "UNKNOWN_TITLE"),
        ({"seat_count": 6}, "INVALID_SETUP"),
        ({"seat_count": -1}, "INVALID_SETUP"),
        ({"options": {"rounds": "9"}}, "INVALID_SETUP"),
        ({"options": {"colour": "red"}}, "INVALID_SETUP"),
        ({"bot_count": 1, "bot_levels": ["genius"]}, "INVALID_SETUP"),
        ({"bot_count": 3}, "bot_count"),
        ({"bot_count": -1}, "bot_count"),
        ({"bot_count": 1, "bot_levels": ["", ""]}, "bot_levels"),
        ({"clock": {"allowance": {"seconds": -1}}}, "clock.allowance"),
        ({"spectating": {"delay": {"seconds": 10**9}}}, "spectating.delay"),
        ({"seed": "s" * 257}, "seed"),
        ({"display_name": "a\tb"}, "display_name"),
        ({"request_id": "r" * 129}, "request_id"),
        ({"player_ids": [ada.id] * 3}, "player_ids"),
        ({"player_ids": ["p_other"]}, "NOT_YOUR_USER"),
        ({"fork": {"version": 1}}, "fork"),
        ({"fork": {"match_id": "a b", "version": 1}}, "fork.match_id"),
        ({"fork": {"match_id": "m", "version": 1}, "options": {"rounds": "1"}}, "options"),
        ({"fork": {"export": bytes(2**20 + 1), "version": 1}}, "MESSAGE_TOO_LARGE"),
        ({"rated": True, "bot_count": 1}, "CANNOT_BE_RATED"),
        ({"rated": True, "seed": "s"}, "CANNOT_BE_RATED"),
        ({"rated": True, "title": cooperative_title()}, "CANNOT_BE_RATED"),
    ]:
        refused = await refusal(ada.table(**fields))
        assert refused.metadata.get("field", refused.reason) == cause
    assert await club.dump() == before


async def test_a_repeated_request_gets_the_same_table_from_any_replica(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    ada, bob = await club.players(2)
    tables = await asyncio.gather(*(each.table(bot_count=1, request_id="r") for each in [ada, ada.via(other)] * 3))
    assert len({(table.id, table.match_id) for table in tables}) == 1
    assert await club.engine_matches() == {tables[0].match_id}
    assert (await refusal(ada.table(3, request_id="r"))).reason == "REQUEST_ID_REUSED"
    assert (await bob.table(bot_count=1, request_id="r")).id != tables[0].id


async def test_when_many_race_for_the_last_seats_the_table_starts_once_with_the_winners(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    host, *others = await club.players(11)
    table = await host.table(4)
    joins = [(player.via(other) if number % 2 else player).join(table) for number, player in enumerate(others)]
    answers = await asyncio.gather(*joins, return_exceptions=True)
    winners = {p.id for p, answer in zip(others, answers, strict=True) if not isinstance(answer, grpc.RpcError)}
    table = await host.until(table, STARTED)
    assert len(winners) == 3
    assert set(holders((await club.match(table.match_id)).match)) == {host.id, *winners}
    assert await club.engine_matches() == {table.match_id}


async def test_a_match_is_rated_only_with_different_people_and_nothing_chosen(club):
    await club.open(cooperative_title())
    ada, bob = await club.players(2)

    async def rated(title=TITLE, **fields):
        table = await ada.table(3 if "player_ids" in fields or "bot_count" in fields else 2, title, **fields)
        table = await bob.join(table)
        assert (await club.match(table.match_id, title=title)).match.rated == table.rated
        return table.rated

    assert await rated()
    assert await rated(rated=True)
    assert not await rated(rated=False)
    assert not await rated(seed="s")
    assert not await rated(bot_count=1)
    assert not await rated(player_ids=[ada.id, ada.id])
    assert not await rated(cooperative_title())


async def test_a_table_that_must_be_rated_refuses_an_ai_and_a_second_seat(club):
    await club.open()
    ada = await club.player()
    table = await ada.table(3, rated=True)
    assert (await refusal(ada.AddBot(table_id=table.id))).reason == "CANNOT_BE_RATED"
    assert (await refusal(ada.join(table, seat=1))).reason == "CANNOT_BE_RATED"


async def test_a_chosen_seed_is_used_and_flagged_but_never_shown(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await bob.join(await ada.table(seed="open sesame"))
    match = (await club.match(table.match_id)).match
    assert table.seed_chosen
    assert match.seed_hash == seed_hash(match.id, seed_from_text("open sesame"))
    assert seed_from_text("open sesame") not in table.SerializeToString()
    assert b"sesame" not in table.SerializeToString()


async def test_a_fork_starts_from_a_match_or_an_upload_and_keeps_its_options(club):
    await club.open()
    ada, bob = await club.players(2)
    old = await finished_table(club, ada, bob)
    export = (await club.engine("ExportMatch", ExportMatchRequest(match_id=old.match_id), ExportMatchResponse)).export
    for source in ({"match_id": old.match_id}, {"export": export.SerializeToString()}):
        table = await bob.join(await ada.table(fork={"version": 2, **source}))
        assert (table.state, table.rated, table.options["rounds"]) == (STARTED, False, "1")
        assert (await club.match(table.match_id)).match.fork.match_id == old.match_id
    assert await club.keys("*upload*") == []


async def test_a_stranger_cant_fork_a_closed_match_by_naming_one_of_its_players(club):
    await club.open()
    ada, bob, eve = await club.players(3)
    old = await finished_table(club, ada, bob, spectating={"forbidden": True})
    fork = {"match_id": old.match_id, "version": 2, "requester_id": ada.id}
    assert (await refusal(eve.table(bot_count=1, fork=fork))).reason == "SPECTATING_FORBIDDEN"
    assert (await bob.table(bot_count=1, fork=fork)).match_id


async def test_a_table_whose_fork_the_engine_refuses_fails_with_that_reason_and_leaves_nothing(club):
    await club.open()
    ada, bob = await club.players(2)
    fork = {"export": b"\xff" * 2**20, "version": 1}
    for _ in range(2):
        assert (await refusal(ada.table(bot_count=1, fork=fork, request_id="r"))).reason == "BAD_EXPORT"
    table = await bob.join(await ada.table(fork=fork))
    assert (table.state, table.error.reason, table.match_id) == (FAILED, "BAD_EXPORT", "")
    assert not (await ada.ListTables(mine=True)).tables
    assert await club.keys("*upload*") == []
    assert await club.engine_matches() == set()


async def test_joining_or_leaving_twice_changes_nothing(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await ada.table(3)
    assert await bob.join(table) == await bob.join(table)
    for _ in range(2):
        await bob.LeaveTable(table_id=table.id)
    assert holders(await ada.read(table)) == [ada.id, "", ""]
    assert (await refusal(bob.join(table, seat=0))).reason == "SEAT_TAKEN"
    assert (await refusal(bob.join(table, seat=3))).metadata["field"] == "seat"
    assert holders(await bob.join(table, seat=2)) == [ada.id, "", bob.id]


async def test_a_started_table_can_be_neither_joined_nor_left(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await ada.table(bot_count=1)
    assert await ada.join(table) == table
    for call in (bob.JoinTable, ada.LeaveTable, ada.AddBot, ada.ClearSeat, ada.CloseTable):
        assert (await refusal(call(table_id=table.id))).reason == "TABLE_NOT_OPEN"


async def test_a_table_passes_to_the_next_player_and_closes_when_the_last_leaves(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await bob.join(await ada.table(4, bot_count=1))
    await ada.LeaveTable(table_id=table.id)
    assert (await bob.read(table)).host_id == bob.id
    await bob.LeaveTable(table_id=table.id)
    assert (await bob.read(table)).state == CLOSED


async def test_only_the_host_arranges_seats_and_a_removed_player_stays_out(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await bob.join(await ada.table(4))
    for call in (bob.AddBot, bob.ClearSeat, bob.StartTable, bob.CloseTable):
        assert (await refusal(call(table_id=table.id))).reason == "NOT_HOST"
    for _ in range(2):
        added = await ada.AddBot(table_id=table.id, request_id="r")
        assert holders(added.table) == [ada.id, bob.id, "", DEFAULT_LEVEL]
    await ada.ClearSeat(table_id=table.id, seat=3)
    assert holders((await ada.ClearSeat(table_id=table.id, seat=1)).table) == [ada.id, "", "", ""]
    assert (await refusal(bob.join(table))).reason == "REMOVED_FROM_TABLE"
    assert (await club.operator.CloseTable(table_id=table.id)).table.state == CLOSED


async def test_starting_early_drops_the_empty_seats_or_gives_them_to_ais(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await ada.table(4)
    assert (await refusal(ada.StartTable(table_id=table.id))).reason == "INVALID_SETUP"
    await bob.join(table, seat=3)
    started, again = [(await ada.StartTable(table_id=table.id)).table for _ in range(2)]
    assert started == again
    assert holders((await club.match(started.match_id)).match) == [ada.id, bob.id]
    filled = await ada.StartTable(table_id=(await ada.table(3)).id, fill_with_bots=True)
    assert holders(filled.table) == [ada.id, DEFAULT_LEVEL, DEFAULT_LEVEL]


async def test_an_invite_only_table_is_hidden_from_all_who_lack_its_code(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await ada.table(3, invite_only=True)
    assert not (await bob.ListTables()).tables
    for code in ("", "AAAAAAAAAA"):
        for call in (bob.GetTable, bob.JoinTable, club.anybody.GetTable):
            assert (await refusal(call(table_id=table.id, invite_code=code))).reason == "TABLE_NOT_FOUND"
        assert (await refusal(bob.WatchTable(table_id=table.id, invite_code=code).read())).reason == "TABLE_NOT_FOUND"
    joined = await bob.JoinTable(invite_code=f" {table.invite_code.lower()} ")
    assert holders(joined.table) == holders(await bob.read(table)) == [ada.id, bob.id, ""]


async def test_an_app_starts_a_match_for_its_users_in_one_call_and_may_play_for_them(club):
    await club.open()
    app = await club.account("APP")
    users = [await club.user(app, name) for name in ("u1", "u2")]
    table = await app.table(player_ids=[user.id for user in users])
    match = (await club.match(table.match_id)).match
    assert [(seat.player_id, seat.app_id) for seat in match.seats] == [(user.id, app.id) for user in users]
    assert match.rated
    hosted = await app.table(player_id=users[0].id)
    assert (hosted.host_id, holders(hosted)) == (users[0].id, [users[0].id, ""])


async def test_a_rematch_moves_the_seats_on_and_starts_when_all_have_accepted(club):
    await club.open()
    ada, bob, cat, eve = await club.players(4)
    running = await ada.table(bot_count=1)
    assert (await refusal(ada.Rematch(table_id=running.id))).reason == "TABLE_NOT_FINISHED"
    old = await finished_table(club, ada, bob, cat, seed="once")
    assert (await refusal(eve.Rematch(table_id=old.id))).reason == "NOT_AT_TABLE"
    first, second = await asyncio.gather(ada.Rematch(table_id=old.id), bob.Rematch(table_id=old.id))
    assert first.table.id == second.table.id == (await cat.read(old)).rematch_table_id
    assert [seat.reserved for seat in (await cat.read(first.table)).seats] == [True, False, False]
    new = (await cat.Rematch(table_id=old.id)).table
    match = (await club.match(new.match_id)).match
    assert holders(match) == [cat.id, ada.id, bob.id]
    assert (match.options["rounds"], match.seed_chosen) == ("1", False)


async def test_a_declined_rematch_frees_the_seat_and_a_closed_one_can_be_offered_again(club):
    await club.open()
    ada, bob = await club.players(2)
    old = await finished_table(club, ada, bob)
    offer = (await ada.Rematch(table_id=old.id)).table
    await bob.LeaveTable(table_id=offer.id)
    assert holders(await ada.read(offer)) == ["", ada.id]
    await ada.CloseTable(table_id=offer.id)
    again = (await bob.Rematch(table_id=old.id)).table
    assert (again.id != offer.id, again.state, again.host_id) == (True, OPEN, bob.id)


async def test_an_idle_table_expires_and_tables_that_are_over_are_forgotten(club):
    await club.open(table_idle_seconds=0.3, table_kept_seconds=4)
    ada = await club.player()
    played = await ada.table(bot_count=1, invite_only=True)
    idle = await ada.table(fork={"export": b"x", "version": 1})
    assert [each.table.state async for each in ada.WatchTable(table_id=idle.id)][-1] == EXPIRED
    assert (await ada.read(played)).state == STARTED
    await club.abort(played.match_id)
    await ada.until(played, FINISHED)

    async def nothing_left():
        return not await club.keys("{lobby}:*")

    await eventually(nothing_left)
