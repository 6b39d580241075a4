"""One caller can neither fill the gateway nor have it work before their token has been judged."""

import asyncio
import gzip
import json
import resource
import threading
from pathlib import Path

import grpc
import httpx
import pytest

from tablestream.api.v1 import tournaments_pb2
from tablestream.gateway import exchange, json_codec, limits
from tablestream.gateway.errors import MAX_BODY_BYTES
from tablestream.gateway.exchange import MAX_OPEN_BODY_BYTES
from tablestream.gateway.methods import OPEN_TO_ALL, public_methods
from tablestream.infra import http_server
from tablestream.infra.auth.callers import Role
from tablestream.infra.rpc.handlers import rule_of
from tablestream.rules.registry import title_ids
from tests.integration.gateway.wire import ENGINE, MATCHMAKING, TOURNAMENTS, Peer, framed, frames, head, info, register
from tests.integration.metrics.scraping import Scraper
from tests.support.matches import EngineClient
from tests.support.ports import free_port
from tests.support.stack import HOST, eventually

ADD, TITLES, CREATE = f"{TOURNAMENTS}/AddEntrants", f"{MATCHMAKING}/ListTitles", f"{MATCHMAKING}/CreateTable"
EMPTY_ENTRANTS = gzip.compress(b"\x12\x00" * 2_000_000)
EMPTY_MEMBERS = gzip.compress(b"") * 200_000
PROTO, JSON = {"content-type": "application/proto"}, {"content-type": "application/json"}
GZIP = {"content-encoding": "gzip"}
MB = 1 << 20


@pytest.fixture
async def http(stack, gateway):
    await stack.start("matchmaking", "elgrande")
    return await gateway()


async def test_a_gateway_shows_what_it_sheds(stack, gateway, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 0)
    scraper = Scraper()
    http = await gateway(gateway_metrics_port=scraper.port)

    assert reason(await http.post(TITLES, json={})) == "RATE_LIMITED"
    assert await scraper.value("shed_total", priority="ordinary", cause="share") == 1
    assert await scraper.value("serving", component="gateway") == 1


def signed(stack, subject="ana", role=Role.PLAYER):
    return dict(stack.headers(role, subject))


def reason(response):
    return info(response.json())["reason"]


def noting(monkeypatch, name):
    module = json_codec if name == "from_json" else exchange
    """Return a list that gets the thread and the arguments of each call of one of the gateway's conversions."""
    calls, function = [], getattr(module, name)

    def noted(*arguments):
        calls.append((threading.current_thread(), *arguments))
        return function(*arguments)

    monkeypatch.setattr(module, name, noted)
    return calls


async def mock_service(stack, **methods):
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(s[1:], methods) for s in (MATCHMAKING, ENGINE)]
    )
    address = f"{HOST}:{server.add_insecure_port(f'{HOST}:0')}"
    await server.start()
    stack.exits.push_async_callback(server.stop, None)
    return address


async def endless_service(stack, size):
    """Serve streams that send as fast as they are read, which is the worst case. Return the address, and counts."""
    log = {"open": 0, "sent": 0}

    async def watch(request, context):
        log["open"] += 1
        try:
            while True:
                await context.write(bytes(size))
                log["sent"] += 1
        finally:
            log["open"] -= 1

    handler = grpc.unary_stream_rpc_method_handler(watch)
    return await mock_service(stack, WatchLobby=handler, Watch=handler), log


def watching(path=f"{MATCHMAKING}/WatchLobby", **headers):
    return head(path, 5, "application/connect+proto", **headers) + framed(b"")


async def test_the_gateway_knows_which_methods_need_no_token(stack):
    replica = await stack.start("matchmaking", "scoring", *title_ids())
    servicers = {kind: servicer for each in replica.running.services for kind, servicer in each.servicers.items()}
    for _, method in public_methods():
        roles = rule_of(servicers[method.containing_service], method).roles
        assert (method.name in OPEN_TO_ALL) == (Role.ANONYMOUS in roles), method.full_name


async def test_a_large_body_is_refused_before_any_of_it_is_sent(stack, http):
    for path, length, headers, expected in (
        (ADD, 4 * MB, {}, "TOKEN_MISSING"),
        (ADD, 4 * MB, {"authorization": "Bearer forged"}, "TOKEN_INVALID"),
        (ADD, 4 * MB, signed(stack, role=Role.TIMEKEEPER), "ROLE_NOT_ALLOWED"),
        (ADD, MAX_BODY_BYTES + 1, signed(stack, role=Role.OPERATOR), "MESSAGE_TOO_LARGE"),
        (TITLES, MAX_OPEN_BODY_BYTES + 1, {}, "MESSAGE_TOO_LARGE"),
    ):
        peer = await Peer.open(stack, http.base_url.port, head(path, length, **headers))
        assert (await peer.answer())[1] == expected


async def test_a_caller_over_their_rate_is_refused_before_a_large_body(stack, gateway):
    await stack.start("matchmaking", calls_per_second=0.001, call_burst=1)
    http = await gateway()
    assert (await http.post(TITLES, json={})).is_success
    assert await (await Peer.open(stack, http.base_url.port, head(TITLES, 100_000))).answer() == (429, "RATE_LIMITED")


async def test_a_body_of_unknown_length_is_judged_once_it_is_large(stack, http):
    peer = await Peer.open(stack, http.base_url.port, head(ADD) + b"400000\r\n" + bytes(limits.SMALL_BYTES + 1))
    assert await peer.answer() == (401, "TOKEN_MISSING")


async def test_a_client_that_sends_everything_before_it_reads_still_gets_its_refusal(stack, http):
    peer = await Peer.open(stack, http.base_url.port, head(ADD, 5 * MB, connection="close") + bytes(5 * MB))
    await peer.writer.drain()
    assert await peer.answer() == (401, "TOKEN_MISSING")
    assert await peer.rest() == b""


async def test_without_a_token_little_is_inflated_and_nothing_is_parsed(http, monkeypatch):
    inflated, parsed = noting(monkeypatch, "inflate"), noting(monkeypatch, "from_json")
    assert reason(await http.post(ADD, content=EMPTY_ENTRANTS, headers=PROTO | GZIP)) == "TOKEN_MISSING"
    assert reason(await http.post(ADD, content=gzip.compress(b"[" * MB), headers=JSON | GZIP)) == "TOKEN_MISSING"
    assert reason(await http.post(TITLES, content=EMPTY_MEMBERS, headers=PROTO | GZIP)) == "MESSAGE_TOO_LARGE"
    web = {"content-type": "application/grpc-web+proto", "grpc-encoding": "gzip"}
    assert b"grpc-status: 16" in (await http.post(ADD, content=b"\1" + framed(EMPTY_ENTRANTS)[1:], headers=web)).content
    assert ({limit for *_, limit in inflated}, parsed) == ({limits.SMALL_BYTES}, [])


@pytest.mark.parametrize("form", ["binary", "gzip", "json", "grpc-web"])
async def test_a_roster_of_four_megabytes_is_served_with_a_good_token(stack, http, form):
    operator = signed(stack, role=Role.OPERATOR)
    cup = {"name": "Cup", "title": "elgrande", "format": {"stages": [{"kind": "STAGE_KIND_SWISS", "tableSize": 4}]}}
    created = await http.post(f"{TOURNAMENTS}/CreateTournament", json={"tournament": cup}, headers=operator)
    # Output-only fields are ignored, so they make a roster large without making the test slow.
    entrants = [{"name": f"Entrant {n}", "match_id": "x" * 40_000} for n in range(100)]
    fields = {"tournament_id": created.json()["tournament"]["id"], "entrants": entrants}
    data = tournaments_pb2.AddEntrantsRequest(**fields).SerializeToString()
    body, headers = {
        "binary": (data, PROTO),
        "gzip": (gzip.compress(data[:99]) + gzip.compress(b"") + gzip.compress(data[99:]), PROTO | GZIP),
        "json": (json.dumps(fields), JSON),
        "grpc-web": (
            b"\1" + framed(gzip.compress(data))[1:],
            {"content-type": "application/grpc-web", "grpc-encoding": "gzip"},
        ),
    }[form]
    assert (await http.post(ADD, content=body, headers=operator | headers)).content.count(b"Entrant ") == 100


async def test_an_unfinished_body_is_given_up_on(stack, http, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(exchange, "SMALL_BODY_SECONDS", 0.05)
        for request in (head(ADD, 9), head(TITLES, 100_000)):
            assert await (await Peer.open(stack, http.base_url.port, request + b"x")).answer() == (503, "TOO_SLOW")
    monkeypatch.setattr(exchange, "BODY_SECONDS", 0.05)
    peer = await Peer.open(stack, http.base_url.port, head(CREATE, MB, **signed(stack)) + b"x")
    assert await peer.answer() == (503, "TOO_SLOW")


async def test_one_accounts_unfinished_uploads_leave_room_for_another_at_its_address(stack, http):
    upload = head(CREATE, 6 * MB, **signed(stack)) + bytes(6 * MB - 1)
    peers = [await Peer.open(stack, http.base_url.port, upload) for _ in range(3)]
    done, waiting = await asyncio.wait([asyncio.create_task(p.answer()) for p in peers], return_when="FIRST_COMPLETED")
    for task in waiting:
        task.cancel()
    assert [task.result() for task in done] == [(429, "RATE_LIMITED")]
    table = json.dumps({"title": "elgrande", "seatCount": 2}).ljust(5 * MB)
    assert (await http.post(CREATE, content=table, headers=await register(http) | JSON)).is_success


async def test_requests_in_flight_are_limited_for_a_caller_an_address_and_in_all(stack, gateway, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 3)
    await stack.start("matchmaking")
    http = await gateway(gateway_max_connections=10, trusted_proxies=1)

    async def begin(address, **headers):
        request = head(TITLES, 9, expect="100-continue", x_forwarded_for=address, **headers)
        peer = await Peer.open(stack, http.base_url.port, request)
        return peer, int((await peer.reader.readline())[9:12])

    async def statuses(count, address, **headers):
        return [(await begin(address, **headers))[1] for _ in range(count)]

    first, _ = await begin("192.0.2.1")
    assert await statuses(3, "192.0.2.1") == [100, 100, 429]
    assert await statuses(3, "192.0.2.1", authorization="Bearer forged") == [100, 100, 429]
    assert await statuses(3, "192.0.2.2") == [100] * 3
    assert await statuses(3, "192.0.2.3") == [100, 100, 503]
    assert [(await http.get(path)).status_code for path in ("/healthz", "/")] == [200, 503]
    assert (await http.get("/")).headers["refresh"] == "2"
    first.close()

    async def there_is_room():
        return (await http.post(TITLES, json={})).is_success

    await eventually(there_is_room)


async def test_a_forged_token_is_never_taken_for_the_account_that_it_names(stack, http, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 1)
    ana = await register(http)
    forged = {"authorization": ana["authorization"][:-8] + "A" * 8}
    table = {"title": "elgrande", "seatCount": 2}
    assert (await http.post(CREATE, json=table, headers=ana)).is_success
    assert (await http.post(TITLES, json={}, headers=forged)).is_success
    peer = await Peer.open(stack, http.base_url.port, head(TITLES, 9, expect="100-continue", **forged))
    assert b"100" in await peer.reader.readline()
    assert reason(await http.post(TITLES, json={}, headers={"authorization": "Bearer other"})) == "RATE_LIMITED"
    assert (await http.post(CREATE, json=table, headers=ana)).is_success


async def test_a_move_is_made_while_a_history_is_being_converted(stack, http, monkeypatch):
    match = await EngineClient(stack, "elgrande").create()
    await match.play_until(lambda update: update.version > 60)
    seat, decision = await match.asked()
    converting, moved, checkpoint = asyncio.Event(), asyncio.Event(), json_codec.checkpoint

    async def held_up():
        converting.set()
        await moved.wait()
        await checkpoint()

    monkeypatch.setattr(json_codec, "checkpoint", held_up)
    mover, request = signed(stack, f"player{seat}"), {"matchId": match.id, "historyAfterVersion": 0, "narrate": True}
    reading = asyncio.create_task(http.post(f"{ENGINE}/GetMatch", json=request, headers=signed(stack)))
    await eventually(converting.is_set)
    move = {"matchId": match.id, "decisionId": decision.id, "optionIndex": 0}
    version = (await http.post(f"{ENGINE}/Act", json=move, headers=mover)).json()["version"]
    moved.set()
    answer = await reading
    assert (len(answer.json()["history"]), answer.headers["content-encoding"]) == (version - 1, "gzip")

    whole = await match.engine.call("GetMatch", 0, match_id=match.id, history_after_version=0, narrate=True)
    at_once = json_codec.JsonCodec().encode(whole)
    assert json.loads(await json_codec.to_json_in_slices(whole)) == json.loads(at_once)


async def test_a_caller_who_has_had_their_share_of_conversions_waits_and_others_do_not(stack, gateway, monkeypatch):
    await stack.start("matchmaking", "elgrande")
    http = await gateway(cpu_share=0.001, max_wait_seconds=0.01)
    table, parsed = {"title": "elgrande", "seatCount": 2}, noting(monkeypatch, "from_json")
    ana = signed(stack)
    await http.post(CREATE, json={"playerIds": ["x"] * 40_000}, headers=ana)
    assert parsed[0][0] is not threading.current_thread()
    refusal = info((await http.post(CREATE, json=table, headers=ana)).json())
    assert (refusal["reason"], int(refusal["metadata"]["retry_after_ms"]) > 1000) == ("RATE_LIMITED", True)
    assert (await http.post(f"{MATCHMAKING}/ListTables", json={})).is_success


async def test_only_four_of_a_callers_calls_are_on_their_way_at_once(stack, gateway, monkeypatch):
    monkeypatch.setattr(limits, "_SLOW_CALL_SECONDS", 600)
    arrived, answer = [], asyncio.Event()

    async def slow(request, context):
        arrived.append(request)
        if request == b"flood":
            await answer.wait()
        return b""

    http = await gateway(address=await mock_service(stack, ListTitles=grpc.unary_unary_rpc_method_handler(slow)))
    flood = [await Peer.open(stack, http.base_url.port, head(TITLES, 5) + b"flood") for _ in range(12)]
    await eventually(lambda: len(arrived) >= 4)
    assert (await http.post(TITLES, content=b"other", headers=PROTO | signed(stack))).is_success
    assert arrived == [b"flood"] * 4 + [b"other"]
    answer.set()
    assert [await peer.answer() for peer in flood] == [(200, None)] * 12


async def test_a_stream_that_is_not_read_is_closed_at_the_service_too(stack, gateway, monkeypatch):
    monkeypatch.setattr(http_server, "UNREAD_SECONDS", 0.2)
    address, log = await endless_service(stack, 65_536)
    await Peer.open(stack, (await gateway(address=address)).base_url.port, watching())
    await eventually(lambda: log["sent"] and not log["open"])
    assert log["sent"] * 65_536 < 8 * MB  # Most of that is in the reader's own socket.


async def test_a_stream_that_is_read_may_carry_more_than_its_caller_may_hold(stack, gateway):
    address, _ = await endless_service(stack, MB)
    http, kind = await gateway(address=address), {"content-type": "application/connect+proto"}
    async with http.stream("POST", f"{MATCHMAKING}/WatchLobby", content=framed(b""), headers=kind) as response:
        messages = frames(response)
        assert [await anext(messages) == (0, bytes(MB)) for _ in range(10)] == [True] * 10


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux caps another process's memory")
async def test_callers_with_no_token_and_unread_streams_fit_under_a_memory_cap(stack):
    await stack.start("matchmaking", "scoring")
    endless, log = await endless_service(stack, 256 << 10)
    port = free_port()
    child = stack.spawn("serve", "gateway", "--port", str(port), service_addresses={"elgrande": endless})
    http = await stack.exits.enter_async_context(httpx.AsyncClient(base_url=f"http://{HOST}:{port}", trust_env=False))

    async def serves():
        try:
            return (await http.post(TITLES, content="{}".ljust(2000), headers=JSON, timeout=40)).is_success
        except httpx.ConnectError:
            return False

    def memory(field):
        return int(Path(f"/proc/{child.pid}/status").read_text().partition(field)[2].split()[1]) << 10

    await eventually(serves)
    cap, before = memory("VmData") + 96 * MB, memory("VmHWM")
    resource.prlimit(child.pid, resource.RLIMIT_DATA, (cap, cap))
    values = gzip.compress(b'{"playerIds":[' + b"{}," * 170_000 + b"{}]}")
    requests = {
        head(ADD, len(EMPTY_ENTRANTS), content_encoding="gzip") + EMPTY_ENTRANTS: (401, "TOKEN_MISSING"),
        head(TITLES, len(EMPTY_ENTRANTS), content_encoding="gzip") + EMPTY_ENTRANTS: (429, "MESSAGE_TOO_LARGE"),
        head(TITLES, len(values), "application/json", content_encoding="gzip") + values: (429, "MESSAGE_TOO_LARGE"),
        head(TITLES, len(EMPTY_MEMBERS), content_encoding="gzip") + EMPTY_MEMBERS: (429, "MESSAGE_TOO_LARGE"),
        head(ADD, 6 * MB) + bytes(5 * MB): (401, "TOKEN_MISSING"),
    }
    for request, expected in requests.items():
        peers = [await Peer.open(stack, port, request) for _ in range(10)]
        assert [await peer.answer() for peer in peers] == [expected] * 10
    watch = watching(f"{ENGINE}/Watch", **signed(stack))
    for _ in range(20):
        peer = await Peer.open(stack, port, watch)
        assert b"200" in await peer.reader.readline()
    sent = []

    async def all_are_stalled():
        assert await serves()
        sent.append(log["sent"])
        return sent[-5:] == [log["sent"]] * 5

    await eventually(all_are_stalled)
    assert log["open"] == 20
    assert memory("VmHWM") - before < 20 * 3 * MB
