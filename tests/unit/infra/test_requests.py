"""What parsing an upload may cost."""

import pytest

from tablestream.api.v1.tournaments_pb2 import AddEntrantsRequest
from tablestream.infra.errors import Refusal
from tablestream.infra.rpc.requests import parse_upload

LIMIT = 4 << 20
ROSTER = AddEntrantsRequest(
    tournament_id="t", entrants=[{"name": f"Entrant {number} of ten thousand"} for number in range(10_000)]
)


async def test_an_upload_parsed_in_slices_is_the_same_as_parsed_whole():
    assert await parse_upload(AddEntrantsRequest, ROSTER.SerializeToString(), LIMIT) == ROSTER


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        pytest.param(b"\x12\x00" * 2_000_000, "MESSAGE_TOO_LARGE", id="empty entrants"),
        pytest.param(b"\x12\x80\x80\x80\x01" + b"\x0a\x00" * (1 << 20), "MESSAGE_TOO_LARGE", id="fields in one"),
        pytest.param(bytes(LIMIT + 1), "MESSAGE_TOO_LARGE", id="too many bytes"),
        pytest.param(ROSTER.SerializeToString()[:-3], "MALFORMED_REQUEST", id="cut short"),
        pytest.param(b"\xff" * 100_000, "MALFORMED_REQUEST", id="no protobuf"),
    ],
)
async def test_an_upload_that_would_cost_too_much_or_is_damaged_is_refused(data, reason):
    with pytest.raises(Refusal) as raised:
        await parse_upload(AddEntrantsRequest, data, LIMIT)
    assert raised.value.reason == reason
