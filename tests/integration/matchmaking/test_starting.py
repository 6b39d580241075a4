"""A full table starts exactly once, whatever dies meanwhile."""

from redis.exceptions import ConnectionError as StoreAway

from tablestream.matchmaking.matches.launcher import Launcher
from tests.integration.matchmaking.club import FINISHED, STARTED, STARTING, TITLE
from tests.support.stack import refusal


async def test_a_table_filled_while_the_engine_is_away_starts_though_its_matchmaker_is_killed(club):
    stack = club.stack
    engine_port = stack.place(TITLE)
    doomed = await stack.process("matchmaking", port=stack.port)
    ada, bob = await club.players(2)
    table = await bob.join(await ada.table())
    assert (table.state, table.match_id) == (STARTING, "")
    doomed.kill()
    survivor, _ = await stack.replica("matchmaking"), await stack.replica("matchmaking")
    await stack.replica(TITLE, port=engine_port)
    table = await ada.via(survivor).until(table, STARTED)
    assert await club.engine_matches() == {table.match_id}
    assert [each.match_id for each in (await bob.via(survivor).WatchMyMatches().read()).matches] == [table.match_id]


async def test_creating_a_full_table_with_the_engine_away_can_be_repeated_until_it_has_its_one_match(club):
    engine_port = club.stack.place(TITLE)
    await club.stack.start("matchmaking")
    ada = await club.player()
    refused = await refusal(ada.table(bot_count=1, request_id="r"))
    assert refused.reason == "SERVICE_UNAVAILABLE"
    await club.stack.replica(TITLE, port=engine_port)
    async for response in ada.WatchTable(table_id=refused.metadata["table_id"]):
        if response.table.match_id:
            break
    assert await ada.table(bot_count=1, request_id="r") == response.table
    assert await club.engine_matches() == {response.table.match_id}


def lose_the_first_answer(monkeypatch, after=None):
    launch, launched = Launcher.launch, []

    async def launch_and_fail(self, request, *host):
        match = await launch(self, request, *host)
        launched.append(match.id)
        if len(launched) == 1:
            if after:
                await after(match.id)
            raise StoreAway
        return match

    monkeypatch.setattr(Launcher, "launch", launch_and_fail)
    return launched


async def test_a_match_that_was_made_but_not_recorded_isnt_made_again(club, monkeypatch):
    await club.open(start_retry_seconds=3)
    ada, bob = await club.players(2)
    table, launched = await ada.table(), lose_the_first_answer(monkeypatch)
    await refusal(bob.join(table))
    table = await ada.until(table, STARTED)
    assert len(launched) > 1
    assert await club.engine_matches() == set(launched) == {table.match_id}


async def test_a_match_that_ends_before_its_start_is_recorded_still_finishes_its_table(club, monkeypatch):
    await club.open(start_retry_seconds=600)
    ada, bob = await club.players(2)
    table, launched = await ada.table(), lose_the_first_answer(monkeypatch, after=club.abort)
    await refusal(bob.join(table))
    assert [(await ada.until(table, FINISHED)).match_id] == launched
