"""gRPC-Web's base64 form, sent and read in the way of the official client."""

import base64
from types import SimpleNamespace

import pytest
from google.rpc import error_details_pb2, status_pb2

from tablestream.api.elgrande.v1.service_pb2 import WatchResponse
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.api.v1.players_pb2 import RegisterPlayerRequest, RegisterPlayerResponse
from tablestream.gateway import exchange
from tablestream.gateway.web_text import MAX_PADDING, decoding
from tablestream.infra.auth.callers import Role
from tests.integration.gateway.wire import ENGINE, MATCHMAKING, framed, frames
from tests.support.matches import EngineClient

TEXT = {"content-type": "application/grpc-web-text", "accept": "application/grpc-web-text", "x-grpc-web": "1"}
REGISTER = f"{MATCHMAKING}/RegisterPlayer"


def encoded(request):
    return base64.b64encode(framed(request.SerializeToString()))


def text_frames(response):
    """Decode each group of four characters as soon as it is whole."""

    async def chunks():
        text = b""
        async for chunk in response.aiter_bytes():
            text += chunk
            while len(text) >= 4:
                yield base64.b64decode(text[:4], validate=True)
                text = text[4:]

    assert response.headers["content-type"].startswith("application/grpc-web-text")
    return frames(SimpleNamespace(aiter_bytes=chunks))


async def test_a_match_is_followed_move_by_move(stack, gateway, monkeypatch):
    monkeypatch.setattr(exchange, "_WRITE_BYTES", 100)
    await stack.start("elgrande")
    match, http = await EngineClient(stack, "elgrande").create(), await gateway()
    request, headers = encoded(WatchRequest(match_id=match.id)), TEXT | dict(stack.headers(Role.OPERATOR))
    async with http.stream("POST", f"{ENGINE}/Watch", content=request, headers=headers) as response:
        messages = text_frames(response)
        for version in range(1, 5):
            assert WatchResponse.FromString((await anext(messages))[1]).updates[-1].version == version
            await match.step()


async def test_a_call_is_answered_and_a_bad_one_is_told_why(stack, gateway):
    await stack.start("matchmaking")
    http, good = await gateway(), encoded(RegisterPlayerRequest(display_name="Bo"))

    async def call(body):
        return [data async for _, data in text_frames(await http.post(REGISTER, content=body, headers=TEXT))]

    answer, trailers = await call(good)
    assert (RegisterPlayerResponse.FromString(answer).player.display_name, trailers) == ("Bo", b"grpc-status: 0\r\n")
    for body, reason in [
        (encoded(RegisterPlayerRequest()), "INVALID_FIELD"),
        (good[:-1], "MALFORMED_REQUEST"),
        (b"*" + good[1:], "MALFORMED_REQUEST"),
        (b"====" + good, "MALFORMED_REQUEST"),
        (b"AA==" * MAX_PADDING, "MALFORMED_REQUEST"),
        (b"A" * (exchange.MAX_OPEN_BODY_BYTES + 4), "MESSAGE_TOO_LARGE"),
    ]:
        (trailers,) = await call(body)
        details = dict(line.split(": ") for line in trailers.decode().splitlines())["grpc-status-details-bin"]
        status = status_pb2.Status.FromString(base64.b64decode(details + "=="))
        assert error_details_pb2.ErrorInfo.FromString(status.details[0].value).reason == reason, body[:20]


@pytest.mark.parametrize("size", [1, 3, 5, 100])
async def test_a_request_may_be_padded_in_the_middle_wrapped_in_lines_and_cut_anywhere(size):
    text = b"".join(map(base64.encodebytes, [b"a", b"bc", b"def", b"ghij"]))
    chunks = [text[at : at + size] for at in range(0, len(text), size)]

    async def receive():
        return {"type": "http.request", "body": chunks.pop(0), "more_body": bool(chunks)}

    read = decoding(receive)
    assert b"".join([(await read())["body"] for _ in list(chunks)]) == b"abcdefghij"
