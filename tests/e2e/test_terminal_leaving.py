"""Whenever a person is interrupted on the way to a match, no ticket or seat of theirs stays behind."""

import signal
import sys
from contextlib import contextmanager

import pytest
import typer

from tablestream.api.v1 import queue_pb2, tables_pb2
from tablestream.cli.local_stack import local_stack
from tablestream.cli.terminal import seating
from tablestream.cli.terminal.leaving import holding_place, quiet_interruptions
from tablestream.client import Client

TABLE = {"title": "elgrande", "seat_count": 3}
MOMENTS = {
    "as the server answers": ("return", "Transport.call"),
    "as the person is told": ("return", "Screen.show"),
    "as gRPC opens the stream": ("call", "Thread.start"),
}

pytestmark = pytest.mark.timeout(90)


@pytest.fixture(scope="module")
def stack():
    with local_stack() as running:
        yield running


@pytest.fixture
def person(stack):
    with Client(stack.address) as client:
        client.register("Ada")
        yield client


@pytest.fixture(params=MOMENTS)
def moment(request):
    return MOMENTS[request.param]


@contextmanager
def interrupted(moment, after=0):
    """Send SIGTERM when this thread reaches the moment, having passed it `after` times."""

    def notice(frame, event, _):
        nonlocal after
        if (event, frame.f_code.co_qualname) == moment and (after := after - 1) < 0:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(typer.Exit), quiet_interruptions():
        sys.setprofile(notice)
        try:
            yield
        finally:
            sys.setprofile(None)


def open_tables(client):
    request = tables_pb2.ListTablesRequest(mine=True, state=tables_pb2.TABLE_STATE_OPEN)
    return list(client.matchmaking.ListTables(request).tables)


def test_a_ticket_is_taken_back(person, moment):
    request = queue_pb2.CreateTicketRequest(title="elgrande", seat_counts=[5], request_id="the-same")
    with interrupted(moment):
        seating.queue_up(person, request)
    assert person.matchmaking.CreateTicket(request).ticket.state == queue_pb2.TICKET_STATE_CANCELLED


@pytest.mark.parametrize("seat", [None, 1])
def test_a_new_table_is_closed(person, moment, seat):
    with interrupted(moment):
        seating.open_table(person, tables_pb2.CreateTableRequest(**TABLE), seat, "")
    assert open_tables(person) == []


def test_a_seat_at_another_table_is_freed(stack, person, moment):
    with Client(stack.address) as host:
        host.register("Bo")
        table = host.matchmaking.CreateTable(tables_pb2.CreateTableRequest(**TABLE)).table
        with interrupted(moment, after=moment[1] == "Transport.call"):  # The first call only reads the table.
            seating.join_table(person, table.id, None, None, "")
        assert [seat.player_id for seat in open_tables(host)[0].seats] == [host.player_id, "", ""]


def test_a_second_interruption_does_not_wait_for_the_server():
    steps = []

    def take():
        for step in ("first", "second"):
            signal.raise_signal(signal.SIGINT)
            steps.append(step)

    with pytest.raises(KeyboardInterrupt):
        holding_place(take, steps.append, steps.append)
    assert steps == ["first"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_further_interruption_lets_the_place_be_given_up():
    given_up = []

    def give_up(place):
        signal.raise_signal(signal.SIGHUP)
        given_up.append(place)

    with pytest.raises(typer.Exit), quiet_interruptions():
        holding_place(lambda: "seat", lambda _: signal.raise_signal(signal.SIGHUP), give_up)
    assert given_up == ["seat"]
