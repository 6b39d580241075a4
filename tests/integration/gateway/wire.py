"""Connect and gRPC-Web as their specifications frame them, so that the tests don't lean on the server's library."""

import json
import struct
from contextlib import asynccontextmanager

MATCHMAKING = "/tablestream.api.v1.MatchmakingService"
ENGINE = "/tablestream.api.elgrande.v1.ElGrandeService"


def framed(data):
    return struct.pack(">BI", 0, len(data)) + data


async def frames(response):
    """Yield each frame's flags and bytes as soon as it is whole."""
    waiting = b""
    async for chunk in response.aiter_bytes():
        waiting += chunk
        while len(waiting) >= 5 and len(waiting) >= (end := 5 + int.from_bytes(waiting[1:5])):
            yield waiting[0], waiting[5:end]
            waiting = waiting[end:]


@asynccontextmanager
async def json_stream(http, path, request, headers=None):
    """Give a Connect stream's messages. The last is its end, which may hold an `error`."""
    headers = {**(headers or {}), "content-type": "application/connect+json"}
    async with http.stream("POST", path, content=framed(json.dumps(request).encode()), headers=headers) as response:
        yield (json.loads(data) async for _, data in frames(response))


async def register(http, name="Ana"):
    answer = await http.post(f"{MATCHMAKING}/RegisterPlayer", json={"displayName": name})
    return {"authorization": f"Bearer {answer.json()['token']}"}


def info(error):
    """Return the `google.rpc.ErrorInfo` in a Connect error."""
    return next(detail["debug"] for detail in error["details"] if detail["type"] == "google.rpc.ErrorInfo")
