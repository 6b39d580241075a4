"""Lists of tables, and the streams about tables and matches."""

import asyncio

from tablestream.api.envelope.v1 import envelope_pb2
from tablestream.api.v1 import engine_pb2
from tablestream.api.v1.tables_pb2 import MyMatch
from tablestream.matchmaking.storage import journal, news
from tests.integration.matchmaking.club import CLOSED, FINISHED, OPEN, STARTED, TITLE, cooperative_title
from tests.support.stack import eventually, refusal


async def listed(visitor, **fields):
    ids, token = [], ""
    while True:
        page = await visitor.ListTables(page_token=token, **fields)
        ids += [table.id for table in page.tables]
        if not (token := page.next_page_token):
            return ids


async def follow_until(stream, field, wanted):
    """Return the first wanted item of a stream."""
    while True:
        for item in getattr(await stream.read(), field):
            if wanted(item):
                return item


async def test_pages_list_every_table_once_newest_first(club):
    await club.open(max_page_size=4)
    ada = await club.player()
    made = [(await ada.table()).id for _ in range(9)]
    assert await listed(club.anybody, page_size=3) == made[::-1]
    assert len((await ada.ListTables(page_size=1000)).tables) == 4
    assert (await refusal(ada.ListTables(page_token="next"))).metadata["field"] == "page_token"


async def test_pages_lose_no_table_when_several_were_opened_at_the_same_instant(club, monkeypatch):
    await club.open()
    ada, instant = await club.player(), journal.now()
    monkeypatch.setattr(journal, "now", lambda *_: instant)
    made = [(await ada.table()).id for _ in range(5)]
    assert sorted(await listed(ada, page_size=2)) == sorted(made)


async def test_lists_are_filtered_and_show_no_match_that_cant_be_watched(club):
    await club.open()
    ada, bob = await club.players(2)
    rated, casual, coop = await ada.table(2), await ada.table(3, rated=False), await bob.table(2, cooperative_title())
    hidden, running = await ada.table(invite_only=True), await ada.table(bot_count=1)
    closed_doors = await ada.table(bot_count=1, spectating={"forbidden": True})
    for fields, expected in [
        ({}, [coop, casual, rated]),
        ({"title": TITLE}, [casual, rated]),
        ({"seat_count": 3}, [casual]),
        ({"rated": True}, [rated]),
        ({"rated": False}, [coop, casual]),
        ({"state": STARTED}, [running]),
        ({"mine": True}, [closed_doors, running, hidden, casual, rated]),
        ({"mine": True, "state": OPEN, "seat_count": 2}, [hidden, rated]),
    ]:
        assert await listed(ada, page_size=1, **fields) == [table.id for table in expected], fields
    assert (await refusal(club.anybody.ListTables(mine=True))).reason == "TOKEN_MISSING"


async def test_the_lobby_stream_shows_public_tables_come_and_go_on_another_replica(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    ada, bob = await club.player("Ada"), await club.player("Bob")
    early = await ada.table(3)
    stream = club.anybody.via(other).WatchLobby(title=TITLE)
    first = await stream.read()
    assert (first.reset, list(first.tables)) == (True, [early])
    await ada.table(invite_only=True)
    await ada.table(title=cooperative_title())
    await bob.join(early)
    await ada.CloseTable(table_id=(await ada.table()).id)
    late = await ada.table()
    lobby = {early.id: early}
    while late.id not in lobby:
        response = await stream.read()
        lobby = ({} if response.reset else lobby) | {table.id: table for table in response.tables}
    assert {key for key, table in lobby.items() if table.state == OPEN} == {early.id, late.id}
    assert [seat.display_name for seat in lobby[early.id].seats] == ["Ada", "Bob", ""]
    assert {table.state for table in lobby.values()} <= {OPEN, CLOSED}
    assert not any(table.invite_only for table in lobby.values())


async def test_a_lobby_reader_that_falls_behind_is_given_the_whole_again(club, monkeypatch):
    await club.open()
    ada = await club.player()
    stream = ada.WatchLobby()
    await stream.read()
    monkeypatch.setattr(news, "MAX_UNREAD", 0)
    table = await ada.table()
    while not (response := await stream.read()).tables:
        pass
    assert (response.reset, list(response.tables)) == (True, [table])


async def test_a_tables_stream_tells_of_its_start_its_end_and_a_rematch(club):
    await club.open()
    ada, bob = await club.players(2)
    table = await ada.table()
    stream = ada.WatchTable(table_id=table.id)

    async def first(wanted):
        while not wanted(shown := (await stream.read()).table):
            pass
        return shown

    assert (await stream.read()).table == table
    await bob.join(table)
    await club.abort((await first(lambda shown: shown.match_id)).match_id)
    await first(lambda shown: shown.state == FINISHED)
    offer = await bob.Rematch(table_id=table.id)
    assert (await first(lambda shown: shown.rematch_table_id)).rematch_table_id == offer.table.id


async def test_a_players_stream_begins_with_their_matches_and_tells_of_starts_turns_and_ends(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    ada, bob = await club.players(2)
    earlier = await bob.table(bot_count=1)
    await ada.table(bot_count=1)
    stream = bob.via(other).WatchMyMatches()
    (running,) = (await stream.read()).matches
    assert (running.change, running.match_id, running.version) == (MyMatch.CHANGE_RUNNING, earlier.match_id, 1)
    table = await bob.join(await ada.table(options={"rounds": "2"}))
    (told,) = (await stream.read()).matches
    assert (told.change, told.match_id, told.seats, told.title) == (MyMatch.CHANGE_STARTED, table.match_id, [1], TITLE)
    changes = []
    while await club.move(table.match_id, bob) or await club.move(table.match_id, ada):
        update = (await club.match(table.match_id)).update
        awaited = any(each.seat == 1 for each in update.awaited)
        while told.your_turn != awaited or update.HasField("result") != (told.change == MyMatch.CHANGE_FINISHED):
            (told,) = (await stream.read()).matches
            changes.append(told.change)
    assert set(changes[:-1]) == {MyMatch.CHANGE_YOUR_TURN, MyMatch.CHANGE_WAITING}
    assert changes[-1] == MyMatch.CHANGE_FINISHED


async def test_a_players_stream_learns_what_happened_while_the_news_was_cut_off(club, monkeypatch):
    listen, cut, mended = news.listen, asyncio.Event(), asyncio.Event()

    async def breakable(*arguments):
        async for message in listen(*arguments):
            if cut.is_set() and not mended.is_set():
                await mended.wait()
                raise TimeoutError
            yield message

    monkeypatch.setattr(news, "listen", breakable)
    await club.open()
    ada = await club.player()
    ending = await ada.table(bot_count=1)
    stream = ada.WatchMyMatches()
    await stream.read()
    cut.set()
    await club.abort(ending.match_id)
    starting = await ada.table(bot_count=1)
    mended.set()
    told = {}
    while len(told) < 2:
        told |= {each.match_id: each.change for each in (await stream.read()).matches}
    assert told == {ending.match_id: MyMatch.CHANGE_FINISHED, starting.match_id: MyMatch.CHANGE_STARTED}


async def test_a_players_stream_outlasts_an_engine_that_is_away(club):
    port = club.stack.place(TITLE)
    await club.stack.start("matchmaking")
    engine = await club.stack.replica(TITLE, port=port)
    ada = await club.player()
    table = await ada.table(player_ids=[ada.id, ada.id])
    await engine.stop()
    stream = ada.WatchMyMatches()
    assert [(each.match_id, each.version) for each in (await stream.read()).matches] == [(table.match_id, 0)]
    await club.stack.replica(TITLE, port=port)
    assert (await follow_until(stream, "matches", lambda each: each.your_turn)).version == 1


async def test_a_match_that_ends_unheard_leaves_its_players_lists_though_no_stream_is_opened(club):
    port = club.stack.place(TITLE)
    matchmaker = await club.stack.start("matchmaking", match_check_seconds=0.2)
    await club.stack.replica(TITLE, port=port)
    ada = await club.player()
    table = await ada.table(bot_count=1)
    await matchmaker.stop()
    await club.abort(table.match_id)
    assert await club.keys("{lobby}:match:*")
    later = await club.stack.replica("matchmaking", match_check_seconds=0.2)

    async def unlisted():
        return not await club.keys("{lobby}:match:*")

    await eventually(unlisted)
    assert (await ada.via(later).read(table)).state == FINISHED


async def test_streams_share_one_subscription_to_redis(club):
    await club.open()
    players, store = await club.players(20), await club.stack.store()
    streams = [call() for player in players for call in (player.WatchMyMatches, player.WatchLobby)]
    await asyncio.gather(*(stream.read() for stream in streams))

    async def subscribers():
        everywhere = {"target_nodes": "all"} if store.clustered else {}
        return (await store.redis.pubsub_numsub(store.key("lobby", "table", "news"), **everywhere))[0][1]

    assert await eventually(subscribers) == 1


async def test_a_players_stream_doesnt_begin_with_the_turn_of_a_seat_that_an_ai_has_taken(club):
    await club.open()
    ada = await club.player()
    table = await ada.table(player_ids=[ada.id, ada.id])
    assert (await ada.WatchMyMatches().read()).matches[0].your_turn
    for seat in (0, 1):
        request = envelope_pb2.ActRequest(match_id=table.match_id, seat=seat, control={"resign": {}})
        await club.engine("Act", request, engine_pb2.ActResponse, ada.token)
    assert (await club.match(table.match_id)).update.awaited
    assert not (await ada.WatchMyMatches().read()).matches[0].your_turn
