"""A league's rounds, the standings of a stage, and the export."""

import asyncio

import pytest

from tablestream.api.v1 import tournament_export_pb2 as exports
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.client import AsyncClient
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.paging import token_for
from tablestream.matchmaking.accounts.players import Players
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.transport.exports import ExportMethods
from tests.integration.tournaments.test_work import ADA, Cup, lines_run
from tests.integration.tournaments.venue import refused
from tests.support.stack import eventually
from tests.unit.tournaments.hall import stage


async def exported(client: AsyncClient, tournament_id, page_size):
    rows, request = [], exports.ExportTournamentRequest(tournament_id=tournament_id, page_size=page_size)
    while True:
        page = await client.tournaments.ExportTournament(request)
        assert 0 < len(page.rows) <= page_size
        rows += page.rows
        if not page.next_page_token:
            return rows
        request.page_token = page.next_page_token


async def test_a_league_is_played_at_once_and_read_by_stage_and_as_one_list(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    await venue.create(stage("heats", 3, 2, simultaneous=True), stage("finals", size=2, cut=2), manual_rounds=True)
    players = await venue.sign_up(3)

    def standings(number):
        return venue.public.tournaments.GetStandings(api.GetStandingsRequest(tournament_id=venue.id, stage=number))

    async def play(number, status):
        await venue.act(start_round={"round": number})
        tables = await venue.tables(number)
        mine = tables[0].seats[0].entrant_id
        entrant = (await players[mine].tournaments.GetEntrant(api.GetEntrantRequest(tournament_id=venue.id))).entrant
        assert entrant.match_ids == [each.match_id for each in tables if mine in [s.entrant_id for s in each.seats]]
        await asyncio.gather(*(venue.play(table, players) for table in tables))

        async def ended():
            return (await venue.tournament()).status == status

        await eventually(ended, 90)
        return await venue.finished(number)

    heats = await play(1, pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS)
    before = await venue.standings()
    reasons = [await refused(standings(number)) for number in (2, 3, -1)]
    assert reasons == ["ROUND_NOT_FOUND", "INVALID_FIELD", "INVALID_FIELD"]
    final = await play(2, pb.TOURNAMENT_STATUS_FINISHED)

    assert (await standings(1)).standings == before
    assert [(line.played, line.played_in_all) for line in await venue.standings()] == [(1, 4), (1, 4), (3, 3)]
    rows = await exported(venue.public, venue.id, 50)
    assert [(row.round, row.stage) for row in rows] == [(1, "Heats")] * 9 + [(2, "Final")] * 2
    assert [(row.table, row.match_id, row.seat, row.result) for row in rows if row.table] == [
        (table.number, table.match_id, *seat) for table in (*heats, *final) for seat in enumerate(table.seats)
    ]
    assert sorted((row.result.name, row.result.points) for row in rows[6:9]) == [(f"Player {n}", 7) for n in (1, 2, 3)]
    assert await exported(venue.public, venue.id, 1) == rows


@pytest.fixture
async def platform(stack):
    return (await stack.start("scoring")).running.platform


def export(platform, cup, **fields):
    methods = ExportMethods(platform, TournamentSettings(), cup.logs, Players(platform.store))
    return methods.export_tournament(exports.ExportTournamentRequest(tournament_id=cup.id, **fields), ADA)


async def test_the_export_shows_no_score_of_a_deal_until_every_team_has_a_result(platform):
    cup = await Cup(platform).create(4, teams=True)
    assert not (await export(platform, cup)).rows
    await cup.seat()
    first = {"match_id": f"{cup.id}-r1-t1", "revision": 1, "scores": [7, 7], "places": [1, 1]}
    await cup.log.change(lambda change: change.add(result_recorded=first))
    rows = (await export(platform, cup)).rows
    assert [(row.team, row.result.HasField("score"), row.result.place) for row in rows] == [
        (seated.team, False, 0) for row in rows for seated in [(await cup.log.read()).entrants[row.result.entrant_id]]
    ]
    assert len(rows) == 4
    await cup.play()
    assert [(row.result.score, row.result.points) for row in (await export(platform, cup)).rows] == [(7, 1)] * 4


async def test_a_late_page_costs_no_more_in_a_larger_field_and_takes_only_its_own_tokens(platform):
    work = []
    for entrants in (24, 400):
        cup = await Cup(platform).create(entrants)
        await cup.seat()
        await cup.play()
        token = (await export(platform, cup, page_size=entrants // 2)).next_page_token
        with lines_run() as lines:
            await export(platform, cup, page_size=4, page_token=token)
        work.append(len(lines))
    assert work[0] == work[1]
    for wrong in ("3", token_for("0.1.0", "rows of another"), token_for("-1.x", f"rows of {cup.id}")):
        with pytest.raises(Refusal, match="page_token"):
            await export(platform, cup, page_token=wrong)


async def test_a_stages_standings_are_worked_out_once_for_each_version(platform):
    cup = await Cup(platform).create(4)
    await cup.seat()
    first = await cup.log.ranking(stage=1)
    await cup.log.ranking()
    assert await cup.log.ranking(stage=1) is first
    await cup.play()
    assert [line.played for line in (await cup.log.ranking(stage=1)).lines] == [1] * 4


async def test_only_organisers_are_told_that_a_pair_could_not_be_parted(platform):
    cup = await Cup(platform).create(4)
    await cup.call("DirectTournament", act={"keep_apart": {"entrant_ids": [1, 2]}})
    await cup.seat()
    (warning,) = (await cup.call("GetRound")).warnings
    assert warning.replace("Bot 1 and Bot 0", "Bot 0 and Bot 1") == (
        "Bot 0 and Bot 1 are to be kept apart, but are both at table 1."
    )
    assert not (await cup.call("GetRound", ADA)).warnings
