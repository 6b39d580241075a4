"""What one connection can hold, at the gateway and at a service's metrics port."""

import pytest

from tablestream.gateway import server
from tablestream.infra import http_server
from tablestream.infra.http_server import MAX_HEADER_BYTES, MAX_HEADERS
from tests.integration.gateway.wire import MATCHMAKING, Peer, head
from tests.support.ports import free_port

GET = b"GET /healthz HTTP/1.1\r\n"


@pytest.fixture(params=["gateway", "metrics"])
async def port(request, stack, gateway):
    if request.param == "gateway":
        return (await gateway()).base_url.port
    await stack.start("scoring", metrics_port=(port := free_port()))
    return port


async def test_headers_are_limited_in_size_and_number(stack, port):
    most = b"a: " + b"x" * (MAX_HEADER_BYTES - 1000) + b"\r\n" + b"a: b\r\n" * (MAX_HEADERS - 1)
    peer = await Peer.open(stack, port)
    for _ in range(3):
        peer.writer.write(GET + most + b"\r\n")
        assert await peer.answer() == (200, None)
    for start in (GET + b"a: ", b"GET /"):
        peer = await Peer.open(stack, port, start.ljust(MAX_HEADER_BYTES + 1, b"x"))
        assert await peer.answer() == (431, "MESSAGE_TOO_LARGE")
    peer = await Peer.open(stack, port, GET + b"a: b\r\n" * (MAX_HEADERS + 1) + b"\r\n")
    assert await peer.answer() == (431, "MESSAGE_TOO_LARGE")


async def test_headers_that_never_end_are_refused_on_a_new_connection_and_on_a_used_one(stack, port, monkeypatch):
    used = [await Peer.open(stack, port, GET + b"\r\n") for _ in range(2)]
    assert [await peer.answer() for peer in used] == [(200, None)] * 2
    monkeypatch.setattr(http_server, "HEADER_SECONDS", 0.05)
    used[0].writer.write(GET)
    used[1].writer.write(b"\r\n")
    for peer in (*used, await Peer.open(stack, port), await Peer.open(stack, port, GET + b"a: b")):
        assert await peer.answer() == (408, "TOO_SLOW")
        assert await peer.rest() == b""


async def test_a_body_that_nobody_wants_is_not_waited_for(stack, port, monkeypatch):
    monkeypatch.setattr(http_server, "DISCARD_SECONDS", 0.05)
    peer = await Peer.open(stack, port, GET + b"content-length: 9\r\n\r\nx")
    assert await peer.answer() == (200, None)
    assert await peer.rest() == b""


async def test_of_pipelined_requests_only_the_first_is_answered(stack, port):
    answers = await (await Peer.open(stack, port, (GET + b"\r\n") * 50)).rest()
    assert answers.count(b"HTTP/1.1 200") == answers.count(b"connection: close") == 1


async def test_an_idle_connection_is_closed(stack, gateway, monkeypatch):
    monkeypatch.setattr(http_server, "IDLE_SECONDS", 0.05)
    peer = await Peer.open(stack, (await gateway()).base_url.port, GET + b"\r\n")
    assert await peer.answer() == (200, None)
    assert await peer.rest() == b""


async def test_trailers_are_limited_as_headers_are(stack, gateway):
    request = head(f"{MATCHMAKING}/ListTitles") + b"0\r\na: "
    peer = await Peer.open(stack, (await gateway()).base_url.port, request.ljust(MAX_HEADER_BYTES + 1, b"x"))
    assert await peer.answer() == (431, "MESSAGE_TOO_LARGE")


@pytest.mark.parametrize(("for_an_address", "opened"), [(5, 5), (1000, 10 + 64)], ids=["an address", "in all"])
async def test_the_oldest_silent_connection_makes_room(stack, gateway, monkeypatch, for_an_address, opened):
    monkeypatch.setattr(server, "MAX_IDLE_CONNECTIONS", for_an_address)
    http = await gateway(gateway_max_connections=10)
    oldest, second, *_ = [await Peer.open(stack, http.base_url.port) for _ in range(opened)]
    assert (await http.get("/healthz")).is_success
    assert await oldest.answer() == (503, "CONTENDED")
    second.writer.write(GET + b"\r\n")
    assert await second.answer() == (200, None)
