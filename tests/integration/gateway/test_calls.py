"""Calls and streams through the gateway, in each protocol."""

import base64
import gzip
import json

import pytest
from google.rpc import error_details_pb2, status_pb2

from tablestream.api.v1 import players_pb2, tables_pb2
from tablestream.gateway.errors import MAX_BODY_BYTES
from tablestream.gateway.json_codec import MAX_VALUES
from tablestream.gateway.methods import path_of, public_methods
from tablestream.rules.registry import title_ids
from tests.integration.gateway.wire import ENGINE, MATCHMAKING, framed, frames, info, json_stream, register
from tests.support.stack import eventually

JSON = {"content-type": "application/json"}
GRPC_WEB = {"content-type": "application/grpc-web+proto"}
TABLE = {"title": "elgrande", "seatCount": 2}


@pytest.fixture
async def http(stack, gateway):
    await stack.start("matchmaking", "elgrande", max_streams=1)
    return await gateway()


async def test_every_method_that_a_service_serves_is_there_but_play_and_the_internal_ones(stack, gateway):
    replica = await stack.start("matchmaking", "scoring", *title_ids())
    http = await gateway()
    served = [method for each in replica.running.services for kind in each.servicers for method in kind.methods]
    missing = set()
    for method in served:
        headers = {**GRPC_WEB, "authorization": "Bearer wrong"}
        async with http.stream("POST", path_of(method), content=framed(b""), headers=headers) as response:
            if response.status_code == 404:
                missing.add(method.name)
                continue
            flags, data = await anext(frames(response))
            assert flags == 0 or b"grpc-status: 14" not in data, method.name
    assert missing == {"Play", "CreateMatch", "ReportDeliveries", "BeginReview", "ReportReview"}
    assert {method for method in served if method.name not in missing} == {method for _, method in public_methods()}


async def test_a_move_is_made_in_json_and_reaches_an_open_stream(http):
    ana = await register(http)
    player_id = (await http.post(f"{MATCHMAKING}/RenamePlayer", json={"display_name": "Á"}, headers=ana)).json()
    both = {**TABLE, "playerIds": [player_id["player"]["id"]] * 2}
    table = (await http.post(f"{MATCHMAKING}/CreateTable", json=both, headers=ana)).json()["table"]
    match = {"matchId": table["matchId"]}
    match["seat"] = (await http.post(f"{ENGINE}/GetMatch", json=match, headers=ana)).json()["update"]["awaited"][0][
        "seat"
    ]
    async with json_stream(http, f"{ENGINE}/Watch", match, ana) as messages:
        (first,) = (await anext(messages))["updates"]
        move = {**match, "decisionId": first["decisions"][0]["id"], "optionIndex": 0, "requestId": "1"}
        answer = await http.post(f"{ENGINE}/Act", json=move, headers={**ana, "x-match-id": table["matchId"]})
        assert answer.json() == {"version": 2}
        assert [update["version"] for update in (await anext(messages))["updates"]] == [2]


async def test_json_spells_out_zeros_and_empty_lists(http):
    assert (await http.post(f"{MATCHMAKING}/ListTables", json={})).json() == {"tables": [], "nextPageToken": ""}


async def test_connect_takes_binary(http):
    request = players_pb2.RegisterPlayerRequest(display_name="Bo").SerializeToString()
    answer = await http.post(
        f"{MATCHMAKING}/RegisterPlayer", content=request, headers={"content-type": "application/proto"}
    )
    assert players_pb2.RegisterPlayerResponse.FromString(answer.content).player.display_name == "Bo"


@pytest.mark.parametrize("kind", ["application/grpc-web+proto", "application/grpc-web", "application/connect+proto"])
async def test_a_binary_stream_delivers_each_change_as_it_happens(http, kind):
    ana = await register(http)
    async with http.stream(
        "POST", f"{MATCHMAKING}/WatchLobby", content=framed(b""), headers={"content-type": kind}
    ) as lobby:
        messages = frames(lobby)
        assert tables_pb2.WatchLobbyResponse.FromString((await anext(messages))[1]).reset
        table = (await http.post(f"{MATCHMAKING}/CreateTable", json=TABLE, headers=ana)).json()["table"]
        while not (tables := tables_pb2.WatchLobbyResponse.FromString((await anext(messages))[1]).tables):
            pass  # A service that has just started can send its empty lobby twice.
        assert tables[0].id == table["id"]


async def test_a_refusal_keeps_its_code_reason_and_metadata_in_both_protocols(http):
    answer = await http.post(f"{MATCHMAKING}/RegisterPlayer", json={})
    assert (answer.status_code, answer.json()["code"]) == (400, "invalid_argument")
    metadata = {"field": "display_name", "retry": "no"}
    expected = {"reason": "INVALID_FIELD", "domain": "tablestream", "metadata": metadata}
    assert info(answer.json()) == expected
    packed = base64.b64decode(answer.json()["details"][0]["value"] + "==")
    assert error_details_pb2.ErrorInfo.FromString(packed) == error_details_pb2.ErrorInfo(**expected)

    web = await http.post(f"{MATCHMAKING}/RegisterPlayer", content=framed(b""), headers=GRPC_WEB)
    trailers = dict(line.split(": ") for line in web.content[5:].decode().splitlines())
    status = status_pb2.Status.FromString(base64.b64decode(trailers["grpc-status-details-bin"] + "=="))
    assert (trailers["grpc-status"], status.details[0].value) == ("3", packed)


@pytest.mark.parametrize(
    ("header", "reason"),
    [(None, "TOKEN_MISSING"), (b"Bearer \xff\xfe", "TOKEN_INVALID"), (b"Bearer " + b"x" * 20_000, "TOKEN_INVALID")],
    ids=["none", "not text", "huge"],
)
async def test_the_gateway_lends_a_caller_no_rights(http, header, reason):
    answer = await http.post(
        f"{MATCHMAKING}/CreateTable", json=TABLE, headers={"authorization": header} if header else {}
    )
    assert (answer.status_code, info(answer.json())["reason"]) == (401, reason)


async def test_bad_and_oversized_requests_are_refused_with_a_reason(http):
    async def refused(body, **headers):
        error = (await http.post(f"{MATCHMAKING}/RegisterPlayer", content=body, headers=JSON | headers)).json()
        return info(error)["reason"], error["message"]

    for body in (b"{", b"[]", b"\xff", b"[" * 100_000, b'{"displayName": 7}', b'{"displayName": "\\ud800"}'):
        assert (await refused(body))[0] == "MALFORMED_REQUEST"
    assert (await refused(b"\xff", **{"content-type": "application/proto"}))[0] == "MALFORMED_REQUEST"
    assert 'no field named "name"' in (await refused(b'{"name": "Ana"}'))[1]
    for body in (
        json.dumps({"displayName": "x" * 70_000}),
        json.dumps({"a": [0] * MAX_VALUES}),
        " " * (MAX_BODY_BYTES + 1),
    ):
        assert (await refused(body))[0] == "MESSAGE_TOO_LARGE"
    packed = gzip.compress(b" " * 2 * MAX_BODY_BYTES)
    assert (await refused(packed, **{"content-encoding": "gzip"}))[0] == "MESSAGE_TOO_LARGE"
    for kind in ("application/x-www-form-urlencoded", "text/plain", "application/grpc"):
        answer = await http.post(f"{MATCHMAKING}/ListTitles", content="{}", headers={"content-type": kind})
        assert answer.status_code == 415
        assert "application/json" in answer.json()["message"]


async def test_a_stream_ends_at_the_service_when_the_browser_goes(http):
    ana = await register(http)

    async def first_message():
        async with json_stream(http, f"{MATCHMAKING}/WatchMyMatches", {}, ana) as messages:
            return await anext(messages)

    async def there_is_room():
        return "matches" in await first_message()

    async with json_stream(http, f"{MATCHMAKING}/WatchMyMatches", {}, ana) as messages:
        await anext(messages)
        assert info((await first_message())["error"])["reason"] == "TOO_MANY_STREAMS"
    await eventually(there_is_room)


async def test_a_stopping_gateway_tells_its_streams_to_resume(http):
    async with json_stream(http, f"{MATCHMAKING}/WatchLobby", {}) as messages:
        await anext(messages)
        await http.stop()
        error = [message async for message in messages][-1]["error"]
    assert (error["code"], info(error)["reason"]) == ("unavailable", "SHUTTING_DOWN")


async def test_a_service_that_is_away_is_named_but_its_address_is_not(stack, gateway):
    port = stack.place("scoring")
    await stack.start("matchmaking")
    http = await gateway()
    answer = await http.post("/tablestream.api.v1.ScoringService/GetResult", json={"matchId": "m"})
    assert (answer.status_code, info(answer.json())["reason"]) == (503, "SERVICE_UNAVAILABLE")
    assert "scoring" in answer.text
    assert str(port) not in answer.text
    assert (await http.post(f"{MATCHMAKING}/ListTitles", json={})).is_success
