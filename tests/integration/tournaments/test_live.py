"""What entrants and organisers are told while a tournament runs."""

import asyncio

from tablestream.api.v1 import tournament_live_pb2 as live
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournaments_pb2 import CallOrganiserRequest, ListEntrantsRequest
from tablestream.cli.terminal.tournament_news import tournament_news
from tablestream.client import AsyncClient, Client
from tablestream.engine.application.presence import PresenceTracker
from tablestream.infra.rpc.peers import Peers
from tablestream.tournaments.storage import keys
from tablestream.tournaments.transport import entrant_news, table_probe
from tests.integration.tournaments.venue import refused
from tests.support.stack import eventually

SWISS = {"kind": "STAGE_KIND_SWISS", "table_size": 2, "rounds": 2}


class Watch:
    def __init__(self, client):
        self._stream = client.tournaments.WatchMyTournaments(live.WatchMyTournamentsRequest())

    async def next(self):
        return list((await asyncio.wait_for(anext(self._stream), 40)).tournaments)

    async def until(self, check):
        while not check(place := (await self.next())[0]):
            pass
        return place


async def test_an_entrant_hears_their_own_news_from_another_replica_and_nobody_elses(venue, stack, monkeypatch):
    monkeypatch.setattr(entrant_news, "CHECK_SECONDS", 600)
    await stack.start("matchmaking", "lanterns", "scoring")
    await venue.create(SWISS, manual_rounds=True)
    ann = await venue.player("Ann")
    async with AsyncClient((await stack.replica("matchmaking")).address) as elsewhere:
        watch = Watch(elsewhere.with_credential(ann.credential))
        assert await watch.next() == []
        await venue.enter(ann)
        assert [(place.tournament.id, place.entrant.name) for place in await watch.next()] == [(venue.id, "Ann")]

        players = {1: ann} | await venue.sign_up(3)
        await venue.act(announce={"text": "Lunch at one"})
        assert (await watch.next())[0].tournament.announcement.announce.text == "Lunch at one"

        await venue.act(start_round={"round": 1})
        (match_id,) = (await watch.until(lambda place: place.entrant.match_ids)).entrant.match_ids
        own, other = sorted(await venue.tables(1), key=lambda table: table.match_id != match_id)
        await ann.tournaments.CallOrganiser(CallOrganiserRequest(tournament_id=venue.id, text="Help"))
        call = (await watch.next())[0].call
        assert (call.name, call.text, call.table) == ("Ann", "Help", own.number)

        await venue.play(other, players)
        await venue.tables(1, lambda tables: any(table.finished for table in tables))
        await venue.act(answer_call={"call_id": call.id})
        assert not (await watch.next())[0].HasField("call")

        await venue.act(penalise={"entrant_id": 1, "points": 2})
        assert (await watch.next())[0].entrant.penalty_points == 2
        await venue.act(pause={}, reason="Fire drill")
        assert (await watch.next())[0].tournament.pause_reason == "Fire drill"
        await venue.act(cancel={})
        assert (await watch.next())[0].tournament.status == pb.TOURNAMENT_STATUS_CANCELLED
        await venue.create(SWISS)
        await venue.enter(ann)
        assert [place.tournament.id for place in await watch.next()] == [venue.id]


async def test_news_comes_unpublished_too_and_ends_when_the_place_is_taken_over(venue, stack, monkeypatch):
    monkeypatch.setattr(entrant_news, "CHECK_SECONDS", 0.1)
    channel = keys.news
    monkeypatch.setattr(keys, "news", lambda store: f"{channel(store)}:unheard")
    await stack.start("matchmaking")
    await venue.create(SWISS)
    (place,) = await venue.add({"name": "Ann Lee"})
    lost, new = await venue.player("Lost phone"), await venue.player("New phone")
    await venue.enter(lost, claim_code=place.claim_code)
    await venue.act(announce={"text": "First\nof all"})
    with Client(stack.address, token=await lost.token()) as blocking:
        terminal = tournament_news(blocking, venue.id)
        assert await asyncio.to_thread(next, terminal) == "[organiser] First of all"
        await venue.act(pause={}, reason="Fire drill")
        assert await asyncio.to_thread(next, terminal) == "[organiser] Paused: Fire drill"

        await venue.act(reissue_code={"entrant_id": place.id})
        listed = await venue.organiser.tournaments.ListEntrants(
            ListEntrantsRequest(tournament_id=venue.id, claim_codes=True)
        )
        await venue.enter(new, claim_code=listed.entrants[0].claim_code)
        assert await asyncio.to_thread(list, terminal) == []
    assert (await Watch(new).next())[0].entrant.name == "Ann Lee"


async def test_the_overview_shows_organisers_who_is_away_and_who_has_called(venue, stack, monkeypatch):
    monkeypatch.setattr(table_probe, "FRESH_SECONDS", 0)
    port = stack.place("lanterns")
    await stack.start("matchmaking")
    engine = await stack.replica("lanterns", port=port)
    await venue.create(SWISS)
    players = await venue.sign_up(4)

    def overview(client=venue.organiser, **more):
        request = live.GetTournamentOverviewRequest(tournament_id=venue.id, **more)
        return client.tournaments.GetTournamentOverview(request)

    assert await overview() == live.GetTournamentOverviewResponse()
    assert await refused(overview(players[1])) == "NOT_THE_ORGANISER"
    assert await refused(overview(page_token="2")) == "INVALID_FIELD"
    await venue.act(start_round={"round": 1})
    first, _ = await venue.tables(1)
    here, away = first.seats
    await players[here.entrant_id].tournaments.CallOrganiser(CallOrganiserRequest(tournament_id=venue.id, text="Alone"))

    async def sit():
        async with AsyncClient(engine.address, token=await players[here.entrant_id].token()) as client:
            await venue.match(first.match_id, client)
            async for _ in client.match("lanterns", first.match_id).updates():
                pass

    watching = asyncio.create_task(sit())

    async def once_seated():
        page = await overview(page_size=1)
        return page.tables[0].seats[0].connected and not (await overview()).tables[1].unknown and page

    page = await eventually(once_seated)
    watching.cancel()
    assert [(seat.name, seat.absent) for seat in page.tables[0].seats] == [(here.name, False), (away.name, True)]
    assert [(call.name, call.table, call.text) for call in page.calls] == [(here.name, 1, "Alone")]
    rest = await overview(page_token=page.next_page_token)
    assert ([table.number for table in rest.tables], list(rest.calls), rest.next_page_token) == ([2], [], "")

    monkeypatch.setattr(table_probe, "FRESH_SECONDS", 600)
    asked, headers = [], Peers.headers
    monkeypatch.setattr(Peers, "headers", lambda *given, **more: (asked.append(more), headers(*given, **more))[1])
    await venue.act(add_organiser={"account_id": players[1].player_id})
    assert [table.version for table in (await overview(players[1])).tables] == [1, 1]
    assert not any("match_id" in each for each in asked)

    monkeypatch.setattr(table_probe, "FRESH_SECONDS", 0)
    monkeypatch.setattr(table_probe, "_PRESENCE_SECONDS", 0.3)
    monkeypatch.setattr(PresenceTracker, "_show", lambda *_: None)

    async def shown_without_presence():
        return [table.version for table in (await overview()).tables] == [1, 1]

    await eventually(shown_without_presence)
    await engine.stop()
    tables = (await overview()).tables
    assert [(table.unknown, table.seats[1].absent) for table in tables] == [(True, False)] * 2
