import asyncio
from contextlib import suppress

from tablestream.api.v1 import control_pb2, match_pb2, scoring_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.client import ApiError
from tablestream.infra.auth.callers import Role
from tests.integration.tournaments.venue import refused
from tests.support.stack import eventually
from tests.unit.tournaments.hall import stage


async def result_of(venue, match_id):
    request = scoring_pb2.GetResultRequest(match_id=match_id)
    return (await eventually(lambda: venue.once_found(venue.public.scoring.GetResult(request)))).result


async def test_people_play_from_sign_up_to_winner_with_live_standings(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    await venue.create(stage("swiss", 2, size=3), stage("finals", size=3, cut=3), form={"rated": True})
    players = await venue.sign_up(4)
    for place in await venue.add({"name": "Ann"}, {"name": "Bob"}):
        players[place.id] = await venue.player("Somebody")
        assert (await venue.enter(players[place.id], claim_code=place.claim_code)).name == place.name

    async def watch():
        request = api.WatchStandingsRequest(tournament_id=venue.id)
        return [each async for each in venue.public.tournaments.WatchStandings(request)]

    watching = asyncio.create_task(watch())
    await venue.act(start_round={"round": 1})
    for number in (1, 2, 3):
        tables = await venue.tables(number)
        mine = players[tables[0].seats[0].entrant_id].tournaments.GetEntrant(
            api.GetEntrantRequest(tournament_id=venue.id)
        )
        assert (await mine).entrant.match_id == tables[0].match_id
        await asyncio.gather(*(venue.play(table, players) for table in tables))

    *earlier, last = await watching
    (final,) = await venue.finished(3)
    result = await result_of(venue, final.match_id)
    assert earlier
    assert last.tournament.status == pb.TOURNAMENT_STATUS_FINISHED
    assert sorted(line.name for line in last.standings) == ["Ann", "Bob", *(f"Player {n}" for n in range(1, 5))]
    assert last.standings[0].name in [final.seats[seat].name for seat in result.winners]
    assert ([seat.score for seat in final.seats], result.rated) == (result.scores, True)


async def test_the_organisers_acts_reach_the_matches_and_stay_on_record(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    await venue.create(stage("heats", 2, size=2), manual_rounds=True)
    players = await venue.sign_up(2)
    await venue.act(start_round={"round": 1})
    (table,) = await venue.tables(1)

    await venue.act(pause={}, reason="Fire drill")
    await venue.match(table.match_id, until=lambda update: update.status == match_pb2.MATCH_STATUS_PAUSED)
    for _ in range(2):
        await venue.act(request_id="more time", extend={"duration": "1000s"})
    assert await refused(venue.act(request_id="more time", resume={})) == "REQUEST_ID_REUSED"
    await venue.act(resume={})
    running = await venue.match(table.match_id, until=lambda update: update.status == match_pb2.MATCH_STATUS_RUNNING)
    assert [seat.bank.seconds for seat in running.seats] == [1300, 1300]

    await venue.act(replay={"round": 1, "table": 1})
    assert (await result_of(venue, table.match_id)).end_reason == match_pb2.END_REASON_ABORTED
    (again,) = await venue.tables(1)
    await venue.play(again, players)
    await venue.finished(1)
    await venue.act(correct={"round": 1, "table": 1, "scores": [7, 70]}, reason="Agreed")
    await venue.tables(1, lambda tables: tables[0].revision == 2)
    assert [(line.name, line.points) for line in await venue.standings()] == [
        (again.seats[1].name, 13),
        (again.seats[0].name, 1),
    ]
    note = (await result_of(venue, again.match_id)).correction
    assert (note.reason, note.author_id) == ("Agreed", "org")
    record = await venue.public.tournaments.ListOrganiserActs(api.ListOrganiserActsRequest(tournament_id=venue.id))
    kinds = ["start_round", "pause", "extend", "resume", "replay", "correct"]
    assert ([act.WhichOneof("kind") for act in record.acts], record.acts[1].reason) == (kinds, "Fire drill")


async def test_absentees_hold_nobody_up_and_only_true_leavers_forfeit(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    stack.worker("--concurrency", "1")

    await venue.create(stage("heats", 2, size=3), form={"round_time_limit": "3600s"}, manual_rounds=True)
    players = await venue.sign_up(1)
    await venue.add_bots(2)
    await venue.act(start_round={"round": 1})
    await venue.tables(1)
    await players[1].tournaments.Withdraw(api.WithdrawRequest(tournament_id=venue.id))
    (table,) = await venue.finished(1)
    assert [(seat.entrant_id, seat.points) for seat in table.seats if seat.forfeited] == [(1, 0)]

    await venue.create(stage("heats", size=3), form={"round_time_limit": "1s"})
    await venue.sign_up(3)
    await venue.act(start_round={"round": 1})
    (table,) = await venue.finished(1)
    assert (await result_of(venue, table.match_id)).end_reason == match_pb2.END_REASON_FINISHED_BY_BOTS
    # The first seat held the table up, so the others never had a move: they share the points, and nobody wins.
    assert [(seat.forfeited, seat.points) for seat in table.seats] == [(True, 0), (False, 10), (False, 10)]
    assert [line.wins for line in await venue.standings()] == [0, 0, 0]

    hasty = {"clock": {"allowance": "0.1s", "max_strikes": 1}, "options": {"rounds": "2"}}
    await venue.create(stage("heats", 2, size=2), form=hasty)
    await venue.sign_up(1)
    await venue.add_bots(2)
    await venue.act(withdraw={"entrant_id": 3})
    await venue.act(start_round={"round": 1})
    await venue.finished(1)
    absent = (await venue.standings())[1:]
    assert {(line.entrant_ids[0], line.points, line.status) for line in absent} == {
        (1, 0, pb.ENTRANT_STATUS_NOT_CHECKED_IN),
        (3, 0, pb.ENTRANT_STATUS_WITHDRAWN),
    }


async def test_a_duplicate_deal_is_shared_and_stays_sealed_until_every_team_has_finished(stack, venue):
    await stack.start("matchmaking", "scoring", "lotr")
    await venue.create(stage("duplicate", size=2), title="lotr")
    players = await venue.sign_up(4)
    await venue.act(start_round={"round": 1})
    tables = await venue.tables(1)
    first, second = (players[table.seats[0].entrant_id] for table in tables)
    matches = [client.match("lotr", table.match_id) for client, table in zip((first, second), tables, strict=True)]

    await venue.play(tables[0], players)
    (done, _) = await venue.tables(1, lambda tables: tables[0].finished)
    assert not done.seats[0].HasField("score")
    assert await refused(matches[0].export()) == "MATCH_SEALED"
    scoring = venue.public.scoring
    assert await refused(scoring.GetResult(scoring_pb2.GetResultRequest(match_id=done.match_id))) == "RESULT_NOT_FOUND"
    assert not (await scoring.ListResults(scoring_pb2.ListResultsRequest(tournament_id=venue.id))).results
    assert not (await scoring.ListHalls(scoring_pb2.ListHallsRequest(title="lotr"))).halls
    assert await refused(second.match("lotr", tables[0].match_id).get()) in ("MATCH_SEALED", "SPECTATING_FORBIDDEN")

    await venue.play(tables[1], players)
    service = venue.public.with_token(stack.token(Role.SERVICE))

    async def exports():
        found = await asyncio.gather(*(match.export() for match in matches), return_exceptions=True)
        return not any(isinstance(each, Exception) for each in found) and found

    one, other = await eventually(exports)
    assert one.seed == other.seed != b""
    assert (await venue.match(tables[0].match_id)).HasField("result")
    await venue.tables(1, lambda tables: all(table.revision for table in tables))
    (hall,) = (await scoring.ListHalls(scoring_pb2.ListHallsRequest(title="lotr"))).halls
    assert hall.total_size == 2
    # The same moves on the same deal come to the same.
    assert [(line.points, len(line.entrant_ids)) for line in await venue.standings()] == [(1, 2), (1, 2)]
    for method in api.DESCRIPTOR.services_by_name["TournamentService"].methods:
        if method.name in ("GetTournament", "ListEntrants", "ListOrganiserActs", "GetRound", "GetStandings"):
            request = getattr(api, method.input_type.name)(tournament_id=venue.id)
            shown = (await getattr(service.tournaments, method.name)(request)).SerializeToString()
            assert one.seed not in shown
            assert b"pairing secret" not in shown


async def test_one_who_never_moved_forfeits_when_the_match_ends_before_their_strikes_do(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    clock = {"allowance": "0.1s", "max_strikes": 100}
    form = {"clock": clock, "options": {"rounds": "2"}, "leaver_share": 0.99}
    await venue.create(stage("heats", 2, size=2), form=form, manual_rounds=True)
    players = await venue.sign_up(2)
    await venue.act(start_round={"round": 1})
    (table,) = await venue.tables(1)
    await venue.match(table.match_id)
    match = players[1].match("lanterns", table.match_id)
    timekeeper = venue.public.with_token(stack.token(Role.SERVICE)).match("lanterns", table.match_id)
    moves = []

    async def over():
        """The first player makes one move, and clocks make all the others."""
        update = (await match.get()).update
        if not moves and (asked := [decision for decision in update.decisions if decision.required]):
            moves.append(await match.act(asked[0], 0))
        with suppress(ApiError):  # Nothing is due yet.
            await timekeeper.control(control_pb2.Control(expire={}))
        return update.HasField("result") and update

    assert all(seat.strikes for seat in (await eventually(over, 90)).seats)
    (table,) = await venue.finished(1)
    assert {seat.entrant_id: (seat.forfeited, seat.points) for seat in table.seats} == {1: (False, 13), 2: (True, 0)}
    recorded = (await result_of(venue, table.match_id)).seats
    assert sorted((seat.decisions.own, seat.leaver) for seat in recorded) == [(0, True), (1, False)]
    assert (await venue.standings())[1].status == pb.ENTRANT_STATUS_NOT_CHECKED_IN
