"""Connect and gRPC-Web as their specifications frame them, so that the tests don't lean on the server's library."""

import asyncio
import json
import re
import struct
from contextlib import asynccontextmanager, suppress

MATCHMAKING = "/tablestream.api.v1.MatchmakingService"
ENGINE = "/tablestream.api.elgrande.v1.ElGrandeService"
TOURNAMENTS = "/tablestream.api.v1.TournamentService"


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


def head(path, length=None, kind="application/proto", **headers):
    """Return a POST up to its body, which is chunked if it has no `length`."""
    framing = {"transfer-encoding": "chunked"} if length is None else {"content-length": length}
    lines = (f"{name.replace('_', '-')}: {value}\r\n" for name, value in (headers | framing).items())
    return f"POST {path} HTTP/1.1\r\ncontent-type: {kind}\r\n{''.join(lines)}\r\n".encode()


class Peer:
    """A bare connection, which sends what no HTTP client would and reads only when asked."""

    @classmethod
    async def open(cls, stack, port, data=b""):
        self = cls()
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        stack.exits.callback(self.close)
        self.writer.write(data)
        return self

    def close(self):
        self.writer.transport.abort()

    async def answer(self):
        """Read one response. Return its status, and the reason if it is a refusal."""
        async with asyncio.timeout(40):
            top, body = await self.reader.readuntil(b"\r\n\r\n"), b""
            if length := re.search(rb"content-length: (\d+)", top):
                body = await self.reader.readexactly(int(length[1]))
            while (
                not length and (chunk := await self.reader.readexactly(int(await self.reader.readline(), 16) + 2))[2:]
            ):
                body += chunk[:-2]
        return int(top[9:12]), info(json.loads(body))["reason"] if b"ErrorInfo" in body else None

    async def rest(self):
        """Return what comes until the server closes the connection."""
        with suppress(ConnectionError):
            return await asyncio.wait_for(self.reader.read(), 40)
        return b""
