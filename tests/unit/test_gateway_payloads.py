"""The gateway inflates and reads what the standard library does, within its limits."""

import gzip
import json
import tracemalloc
import zlib
from types import SimpleNamespace

import pytest

from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.gateway.json_codec import MAX_VALUES, from_json
from tablestream.gateway.payloads import inflate
from tablestream.infra.errors import Refusal

NOISE = b"".join(zlib.crc32(b"%d" % n).to_bytes(4) for n in range(50_000))


@pytest.mark.parametrize(
    "parts", [[], [b""], [b"a", b"", b"b"], [NOISE, bytes(65_536), bytes(500_000), NOISE[:4073]]], ids=len
)
async def test_members_are_joined_up_to_exactly_the_limit(parts):
    data, whole = b"".join(map(gzip.compress, parts)), b"".join(parts)
    assert await inflate(data, len(whole)) == whole
    assert await inflate(data + gzip.compress(b"x"), len(whole)) is None


@pytest.mark.parametrize("data", [b"plain", gzip.compress(b"abc")[:-1], gzip.compress(b"abc") + b"\x1f"], ids=len)
async def test_broken_gzip_is_refused(data):
    with pytest.raises(Refusal) as raised:
        await inflate(data, 100)
    assert raised.value.reason == "MALFORMED_REQUEST"


async def test_the_input_that_zlib_copies_is_in_proportion_to_the_number_of_members(monkeypatch):
    members = []

    def decompressobj(wbits):
        members.append(zlib.decompressobj(wbits))
        return members[-1]

    monkeypatch.setattr("tablestream.gateway.payloads.zlib", SimpleNamespace(decompressobj=decompressobj))
    assert await inflate(gzip.compress(b"") * 1000, 0) == b""
    assert max(len(member.unused_data) for member in members) < 4096


def test_too_many_json_values_are_refused_before_they_are_built():
    data = b'{"playerIds":[' + b"{}," * 2_000_000 + b"{}]}"
    tracemalloc.start()
    try:
        with pytest.raises(Refusal) as raised:
            from_json(CreateTableRequest, data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (raised.value.reason, peak < 2 * len(data)) == ("MESSAGE_TOO_LARGE", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_strings_hold_is_not_counted_as_values(encoding):
    options = {str(n): '\\",[{' for n in range(MAX_VALUES - 1)}
    request = from_json(CreateTableRequest, json.dumps({"options": options}).encode(encoding))
    assert CreateTableRequest.FromString(request).options == options
