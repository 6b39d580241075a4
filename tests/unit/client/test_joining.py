"""Commands that wait for a `Play` stream share messages."""

import pytest

from tablestream.api.envelope.v1.envelope_pb2 import PlayRequest
from tablestream.client.transport import AsyncTransport, BlockingTransport, Joinable


def command(number):
    return Joinable(PlayRequest(acts=[{"request_id": f"{number:040}"}]).SerializeToString())


@pytest.mark.parametrize("kind", [AsyncTransport, BlockingTransport])
async def test_waiting_commands_keep_their_order_in_messages_that_any_server_takes(kind):
    buffer, watch = kind(tls=False).buffer(), PlayRequest(watch={"match_id": "m"}).SerializeToString()
    for request in (command(0), command(1), watch, *map(command, range(2, 40)), None):
        buffer.put(request)

    sent = [each async for each in buffer.requests] if kind is AsyncTransport else list(buffer.requests)

    messages = [PlayRequest.FromString(data) for data in sent]
    assert [(each.WhichOneof("kind"), len(each.acts)) for each in messages] == [(None, 2), ("watch", 23), (None, 15)]
    assert [int(act.request_id) for each in messages for act in each.acts] == list(range(40))
    assert max(map(len, sent)) <= 1024
