"""The SDK does with each refusal what its table says."""

import asyncio

import pytest

from tablestream.api.v1 import tables_pb2, tournaments_pb2
from tablestream.client import ApiError
from tablestream.engine.application.commands import CommandHandler
from tablestream.engine.domain.errors import EngineReason
from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import Retry
from tablestream.matchmaking.tables.servicer import TableMethods
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.transport.servicer import TournamentServicer
from tests.support.refusing import REASONS, refusing, unheard_of


@pytest.mark.parametrize("blocking", [False, True])
async def test_a_player_gets_into_a_busy_tournament(site, monkeypatch, blocking):
    refusals = refusing(monkeypatch, TournamentServicer, "enter_tournament")
    await site.start()
    organiser, player = site.client(token=site.stack.token(Role.OPERATOR)), await site.player()
    cup = {"name": "Cup", "title": "lanterns", "format": {"stages": [{"kind": "STAGE_KIND_SWISS", "table_size": 2}]}}
    created = await organiser.tournaments.CreateTournament(tournaments_pb2.CreateTournamentRequest(tournament=cup))
    request = tournaments_pb2.EnterTournamentRequest(tournament_id=created.tournament.id)

    refusals += [TournamentReason.TOURNAMENT_BUSY() for _ in range(3)] + [unheard_of()]
    if blocking:
        client = site.blocking(credential=player.credential)
        entered = await asyncio.to_thread(client.tournaments.EnterTournament, request)
    else:
        entered = await player.tournaments.EnterTournament(request)
    assert (entered.entrant.player_id, refusals) == (player.player_id, [])


@pytest.mark.parametrize(
    ("method", "repeated_after"),
    [
        ("GetTable", {Retry.SAME, Retry.NEW_TOKEN, Retry.IF_IDEMPOTENT}),
        ("ClearSeat", {Retry.SAME, Retry.NEW_TOKEN}),
    ],
)
async def test_every_reason_is_retried_or_raised_as_its_row_says(site, monkeypatch, method, repeated_after):
    refusals = refusing(monkeypatch, TableMethods, "get_table", "clear_seat")
    await site.start()
    client = await site.player()
    table = (await client.matchmaking.CreateTable(tables_pb2.CreateTableRequest(title="lanterns", seat_count=3))).table
    request = getattr(tables_pb2, f"{method}Request")(table_id=table.id)

    for reason in REASONS:
        refusals.append(reason())
        call = getattr(client.matchmaking, method)(request)
        if reason.retry in repeated_after:
            assert (await call).table.id == table.id, reason
        else:
            with pytest.raises(ApiError) as raised:
                await call
            assert (raised.value.reason, raised.value.retry) == (reason.name, reason.retry)
            assert raised.value.metadata == {"retry": reason.retry}
        assert refusals == []


async def test_a_refusal_inside_a_stream_says_whether_to_retry_too(site, monkeypatch):
    refusals = refusing(monkeypatch, CommandHandler, "command")
    await site.start()
    client = await site.player()
    seat, _ = await site.seats(client)
    stream = client.play_stream("lanterns")
    stream.act(seat.id, (await seat.get()).update.decisions[0], 0)

    refusals += [EngineReason.CONTENDED(), EngineReason.MATCH_PAUSED()]
    (answer,) = [item async for item in stream]
    assert (answer.error.reason, answer.error.metadata) == ("MATCH_PAUSED", {"retry": "reread"})
