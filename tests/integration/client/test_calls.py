"""Which calls are repeated, and what a failure looks like."""

import asyncio
import subprocess
import sys

import grpc
import pytest

from tablestream.api.v1 import queue_pb2, scoring_pb2, tables_pb2, tournaments_pb2
from tablestream.client import ApiError, AsyncClient
from tablestream.errors import PlainError
from tests.integration.client.relay import Relay
from tests.support.stack import eventually

TABLE = tables_pb2.CreateTableRequest(title="lanterns", seat_count=3)


async def my_tables(client):
    return (await client.matchmaking.ListTables(tables_pb2.ListTablesRequest(mine=True))).tables


@pytest.fixture
async def relayed(site):
    """One player twice, directly and through a relay, and the relay."""
    relay = await Relay.to((await site.start()).port, site.stack)
    direct = await site.player()
    async with AsyncClient(relay.address, credential=direct.credential) as client:
        await client.token()
        yield direct, client, relay


async def test_a_call_whose_answer_is_lost_is_repeated_and_carried_out_once(relayed):
    direct, client, relay = relayed
    relay.mute = True
    creating = asyncio.create_task(client.matchmaking.CreateTable(TABLE))
    await eventually(lambda: my_tables(direct))
    relay.cut()
    assert [(await creating).table.id] == [table.id for table in await my_tables(direct)]


async def test_a_move_whose_answer_is_lost_gets_its_first_version(site, relayed):
    direct, client, relay = relayed
    seat, _ = await site.seats(direct)
    updates = seat.updates()
    decision = (await anext(updates)).decisions[0]
    relay.mute = True
    acting = asyncio.create_task(client.match("lanterns", seat.id).act(decision, 0))
    assert (await anext(updates)).version == 2
    relay.cut()
    assert await acting == 2
    await updates.aclose()


async def test_a_call_that_is_unsafe_to_repeat_fails_when_its_answer_is_lost(relayed):
    direct, client, relay = relayed
    request = tables_pb2.CreateTableRequest(title="lanterns", seat_count=3, bot_count=1)
    table = (await direct.matchmaking.CreateTable(request)).table
    relay.mute = True
    clearing = asyncio.create_task(client.matchmaking.ClearSeat(tables_pb2.ClearSeatRequest(table_id=table.id, seat=2)))

    async def cleared():
        return not (await my_tables(direct))[0].seats[2].bot_level

    await eventually(cleared)
    relay.cut()
    with pytest.raises(ApiError) as raised:
        await clearing
    assert raised.value.reason == "UNREACHABLE"


async def test_one_request_sent_twice_by_the_caller_is_two_requests(site):
    await site.start()
    client = await site.player()
    made = {(await client.matchmaking.CreateTable(TABLE)).table.id for _ in range(2)}
    assert (len(made), TABLE.request_id) == (2, "")


async def test_a_rate_limit_is_waited_out_unless_the_deadline_is_nearer(site):
    await site.start(changes_per_second=4, change_burst=1)
    client = await site.player()
    for _ in range(3):
        await client.matchmaking.CreateTable(TABLE)
    assert len(await my_tables(client)) == 3

    slow = await site.stack.replica("matchmaking", changes_per_second=0.001, change_burst=1)
    async with AsyncClient(slow.address) as other:
        await other.register("Bo")
        await other.matchmaking.CreateTable(TABLE)
        with pytest.raises(ApiError) as raised:
            await other.matchmaking.CreateTable(TABLE)
    assert raised.value.reason == "RATE_LIMITED"
    assert raised.value.retry_after > 60


async def test_a_refusal_has_a_code_a_reason_metadata_and_a_sentence(site):
    await site.start()
    with pytest.raises(PlainError, match="display_name") as raised:
        await site.client().register("")
    error = raised.value
    assert (error.code, error.reason) == (grpc.StatusCode.INVALID_ARGUMENT, "INVALID_FIELD")
    assert error.metadata["field"] == "display_name"


async def test_a_server_that_is_not_there_gets_one_plain_sentence(site):
    with pytest.raises(ApiError, match=f"No Tablestream server answers at {site.stack.address}") as raised:
        await asyncio.to_thread(site.blocking(timeout=170).register, "Ada")
    assert (raised.value.code, raised.value.reason) == (grpc.StatusCode.UNAVAILABLE, "UNREACHABLE")


async def test_a_title_that_the_server_lacks_is_named_as_the_cause(site):
    await site.stack.start("matchmaking")
    with pytest.raises(ApiError, match="doesn't offer this title"):
        await site.client().catalogue("lanterns")


async def test_every_service_is_reached_and_a_wrong_message_is_not_sent(site):
    await site.start()
    client = await site.player()
    assert (await client.catalogue("lanterns")).prices == [0, 1, 2]
    assert (await client.scoring.GetLeaderboard(scoring_pb2.GetLeaderboardRequest(title="lanterns"))).total_size == 0
    assert not (await client.tournaments.ListTournaments(tournaments_pb2.ListTournamentsRequest())).tournaments
    with pytest.raises(TypeError, match="JoinTable takes a JoinTableRequest"):
        await client.matchmaking.JoinTable(TABLE)


async def test_waiting_for_a_match_ends_when_the_table_fills_or_the_ticket_is_cancelled(site):
    await site.start()
    host, guest = await site.player(), await site.player("Bo")
    table = (await host.matchmaking.CreateTable(tables_pb2.CreateTableRequest(title="lanterns", seat_count=2))).table
    waiting = asyncio.create_task(host.wait_for_match(table))
    joined = await guest.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id))
    assert (await waiting).id == joined.table.match_id != ""

    ticket = (await host.matchmaking.CreateTicket(queue_pb2.CreateTicketRequest(title="lanterns"))).ticket
    waiting = asyncio.create_task(host.wait_for_match(ticket))
    await host.matchmaking.CancelTicket(queue_pb2.CancelTicketRequest(ticket_id=ticket.id))
    with pytest.raises(ApiError, match="The ticket is cancelled"):
        await waiting


FORKING = """
import multiprocessing, sys
from tablestream.client import Client

shared = Client(sys.argv[1])

def seat_of(token):
    return shared.with_token(token).match("lanterns", sys.argv[2]).get().update.seat

with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(seat_of, sys.argv[3:] * 3, chunksize=1))
"""


async def test_a_client_made_before_a_fork_serves_each_task_with_its_own_token(site):
    await site.start()
    host, guest = await site.player(), await site.player("Bo")
    table = (await host.matchmaking.CreateTable(tables_pb2.CreateTableRequest(title="lanterns", seat_count=2))).table
    table = (await guest.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id))).table
    command = [sys.executable, "-c", FORKING, host.address, table.match_id, await host.token(), await guest.token()]
    printed = await asyncio.to_thread(subprocess.check_output, command, text=True, timeout=120)
    assert printed == "[0, 1, 0, 1, 0, 1]\n"
