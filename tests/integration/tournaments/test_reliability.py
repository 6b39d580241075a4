import asyncio

from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.client import AsyncClient
from tablestream.infra.auth.callers import Role
from tablestream.tournaments import service
from tablestream.tournaments.domain import progress
from tablestream.tournaments.scheduler import outages
from tablestream.tournaments.storage import keys
from tablestream.tournaments.storage.log import TournamentLog
from tests.integration.tournaments.venue import Venue, creation, refused
from tests.support.stack import eventually
from tests.unit.tournaments.hall import stage


def seating(tables):
    return [[seat.entrant_id for seat in table.seats] for table in tables]


async def test_a_kill_half_way_through_seating_changes_no_table(stack, venue):
    engine_port = stack.place("lanterns")
    stack.place("scoring")
    await stack.replica("lanterns", port=engine_port)
    doomed = await stack.process("matchmaking", port=stack.port)
    await venue.create(stage("swiss", 2))
    await venue.add_bots(400)
    await venue.act(start_round={"round": 1})
    async with AsyncClient(f"127.0.0.1:{engine_port}") as client:
        engine = Venue(stack, client, client, title="lanterns")
        await engine.match(f"{venue.id}-r1-t1")
        doomed.kill()
        await stack.start("matchmaking")
        tables = await venue.tables(1)
        for table in tables:
            assert (await engine.match(table.match_id)).version == 1

    await venue.create(stage("swiss", 2))
    await venue.add_bots(400)
    await venue.act(start_round={"round": 1})
    assert len(tables) == 100
    assert seating(await venue.tables(1)) == seating(tables)


async def test_two_replicas_take_racing_entries_and_starts_once_each(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    async with AsyncClient((await stack.replica("matchmaking")).address) as second:
        await venue.create(stage("heats", 2), manual_rounds=True)
        players = [await venue.player(f"P{n}") for n in range(8)]
        doubles = [second.with_credential(player.credential) for player in players]
        entered = await asyncio.gather(*(venue.enter(client) for client in players + doubles))
        assert sorted(entrant.id for entrant in entered) == sorted([*range(1, 9)] * 2)

        other = second.with_token(stack.token(Role.ORGANISER, "org"))
        await asyncio.gather(*(venue.act(by=by, start_round={"round": 1}) for by in [other, venue.organiser] * 3))
        by_id = {entrant.id: player for entrant, player in zip(entered, players, strict=False)}
        await asyncio.gather(*(venue.play(table, by_id) for table in await venue.tables(1)))
        await venue.finished(1)
        record = await second.tournaments.ListOrganiserActs(api.ListOrganiserActsRequest(tournament_id=venue.id))
        there = await second.tournaments.GetStandings(api.GetStandingsRequest(tournament_id=venue.id))
    assert (len(record.acts), sum(line.points for line in there.standings)) == (1, 56)
    assert list(there.standings) == await venue.standings()


async def test_results_that_come_while_matchmaking_is_away_count_once_and_a_rebuild_changes_nothing(stack, venue):
    ports = {name: stack.place(name) for name in ("scoring", "lanterns")}
    for name, port in ports.items():
        await stack.replica(name, port=port)
    first = await stack.start("matchmaking")
    await venue.create(stage("heats", 2, size=2), manual_rounds=True)
    players = await venue.sign_up(2)
    await venue.act(start_round={"round": 1})
    (table,) = await venue.tables(1)
    async with AsyncClient(f"127.0.0.1:{ports['lanterns']}") as client:
        engine = Venue(stack, client, client, title="lanterns")
        await engine.match(table.match_id)
        seats = {number: client.with_token(await player.token()) for number, player in players.items()}
        await first.stop()
        await engine.play(table, seats)

    second = await stack.start("matchmaking")
    await venue.finished(1)
    standings, store = await venue.standings(), await stack.store()
    assert sum(line.points for line in standings) == 14
    await second.stop()
    listed = await store.redis.zrange(keys.lists(store), 0, -1)
    await store.redis.delete(keys.lists(store), keys.due(store))
    assert await service.rebuild(store) == 1
    assert await store.redis.zrange(keys.lists(store), 0, -1) == listed
    await stack.start("matchmaking")
    await venue.act(start_round={"round": 2})
    await venue.tables(2)
    assert await venue.standings() == standings


async def test_the_next_round_can_be_started_as_soon_as_the_last_result_shows(stack, venue, monkeypatch):
    monkeypatch.setattr(progress, "advance", lambda *_, **__: None)  # As if the conductor were slow to come round.
    await stack.start("matchmaking", "scoring", "lanterns")
    await venue.create(stage("heats", 2, size=2), manual_rounds=True)
    players = await venue.sign_up(2)
    await venue.act(start_round={"round": 1})
    await venue.play((await venue.tables(1))[0], players)
    await venue.finished(1)

    await venue.act(start_round={"round": 2})

    assert len(await venue.tables(2)) == 1


async def test_a_sealed_deal_that_ends_while_matchmaking_is_dead_is_unsealed_and_scored_once(stack, venue):
    ports = {name: stack.place(name) for name in ("scoring", "lotr")}
    for name, port in ports.items():
        await stack.replica(name, port=port)
    doomed = await stack.process("matchmaking", port=stack.port)
    await venue.create(stage("duplicate", 2, size=2), title="lotr")
    players = await venue.sign_up(4)
    await venue.act(start_round={"round": 1})
    tables = await venue.tables(1)
    async with AsyncClient(f"127.0.0.1:{ports['lotr']}") as client:
        engine = Venue(stack, client, client, title="lotr")
        seats = {number: client.with_token(await player.token()) for number, player in players.items()}
        await engine.play(tables[0], seats)
        await venue.tables(1, lambda tables: tables[0].finished)
        doomed.kill()
        await engine.play(tables[1], seats)

    async with AsyncClient(f"127.0.0.1:{ports['scoring']}") as client:
        request = scoring_pb2.ListResultsRequest(tournament_id=venue.id)
        assert not (await client.scoring.ListResults(request)).results
        await stack.start("matchmaking")
        await venue.tables(2)
        results = (await client.scoring.ListResults(request)).results
    assert sorted((result.position, result.revision) for result in results) == [(1, 1), (2, 1)]
    assert [line.points for line in await venue.standings()] == [1, 1]


async def test_a_scheduled_round_starts_with_nobody_calling(stack, venue):
    await stack.start("matchmaking", "lanterns")
    store, request = await stack.store(), creation(stage("heats"))
    request.tournament.round_start_times.add(seconds=(await store.redis.time())[0] + 2)
    venue.id = (await venue.organiser.tournaments.CreateTournament(request)).tournament.id
    await venue.add_bots(4)
    venue.title = "lanterns"
    await venue.match(f"{venue.id}-r1-t1")

    async def resting_until_the_time_limit():
        return await store.redis.zscore(keys.due(store), venue.id) == table.deadline.ToMilliseconds()

    (table,) = await venue.tables(1)
    await eventually(resting_until_the_time_limit)


async def test_time_in_which_no_matchmaking_ran_is_given_back(stack, venue):
    first = await stack.start("matchmaking", "lanterns")
    await venue.create(stage("heats", 2))
    await venue.add_bots(4)
    await venue.act(start_round={"round": 1})
    (before,) = await venue.tables(1)
    store = await stack.store()
    beats = keys.outages(store, "lanterns")
    await eventually(lambda: store.redis.exists(beats))
    await first.stop()
    # A heartbeat from before the round stands in for a long wait.
    await store.redis.lset(beats, 0, (await store.redis.time())[0] * 1000 - 600_000)
    await stack.start("matchmaking", "lanterns")
    await eventually(lambda: store.redis.lindex(beats, 1))
    await venue.add({"name": "Late"})
    (after,) = await venue.tables(1, lambda tables: tables[0].deadline != before.deadline)
    outage_end = int((await store.redis.lindex(beats, 1)).split()[1])
    assert after.deadline.ToMilliseconds() == outage_end + 3 * 3_600_000


async def test_a_time_limit_waits_for_an_engine_that_is_away_and_then_moves_by_as_long(stack, venue, monkeypatch):
    monkeypatch.setattr(outages, "OUTAGE_SECONDS", 0.6)
    port, store = stack.place("lanterns"), await stack.store()
    await stack.start("matchmaking")
    await venue.create(stage("heats"), form={"round_time_limit": "1s"})
    await venue.add_bots(4)
    await venue.act(start_round={"round": 1})
    (before,) = await venue.tables(1)

    async def long_overdue():
        return (await store.redis.time())[0] >= before.deadline.seconds + 3

    await eventually(long_overdue)
    assert not (await TournamentLog(store, venue.id).read()).table(1, 1).time_called
    await stack.replica("lanterns", port=port)
    (after,) = await venue.tables(1, lambda tables: tables[0].deadline != before.deadline)
    assert after.deadline.ToMilliseconds() > before.deadline.ToMilliseconds()


async def test_a_time_limit_waits_while_players_cannot_get_in(stack, venue, ingress, monkeypatch):
    monkeypatch.setattr(outages, "OUTAGE_SECONDS", 0.6)
    ingress.open, store = False, await stack.store()
    await stack.start("matchmaking", "lanterns")
    await venue.create(stage("heats"), form={"round_time_limit": "1s"})
    await venue.add_bots(4)
    await venue.act(start_round={"round": 1})
    (before,) = await venue.tables(1)

    async def long_overdue():
        return (await store.redis.time())[0] >= before.deadline.seconds + 2

    await eventually(long_overdue)
    assert not (await TournamentLog(store, venue.id).read()).table(1, 1).time_called
    ingress.open = True
    (after,) = await venue.tables(1, lambda tables: tables[0].deadline != before.deadline)
    assert after.deadline.ToMilliseconds() > before.deadline.ToMilliseconds()


async def test_a_replica_drops_a_history_that_the_log_no_longer_has(stack, venue):
    await stack.start("matchmaking")
    await venue.create(stage("heats"))
    await venue.add({"name": "Lost"})
    store = await stack.store()
    key = keys.log(store, venue.id)
    (_, created), (_, added) = await store.redis.xrange(key)
    await store.redis.xadd(f"{key}-restored", created, id="1-0")
    await store.redis.xadd(f"{key}-restored", {b"t": b"other", b"e": added[b"e"].replace(b"Lost", b"Kept")}, id="2-0")
    await store.redis.rename(f"{key}-restored", key)
    assert [line.name for line in await venue.standings()] == ["Kept"]

    await store.redis.xadd(key, {b"t": b"newer", b"e": b"\x08\x02"}, id="3-0")
    assert await refused(venue.tournament()) == "FORMAT_TOO_NEW"
