"""One player who does their worst with one method, in a process apart from the bystanders'."""

import asyncio
import gzip
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import grpc
import uvloop

from tablestream.api.v1.engine_pb2 import ExportMatchRequest, GetMatchRequest, WatchRequest
from tablestream.bench.links import connection
from tablestream.bench.rig import READY, TOKEN_VARIABLE
from tablestream.client.errors import from_rpc_error
from tablestream.infra.rpc.channels import LARGE_ANSWERS
from tablestream.rules.registry import load_title

SERVED = "served"
_UPLOAD = "/tablestream.api.v1.TournamentService/AddEntrants"
_EMPTY_ENTRANTS = b"\x12\x00" * 2_000_000


class Flooder:
    """Makes single calls about one finished match. Each returns its outcome, or raises gRPC's error."""

    def __init__(self, title_id: str, address: str, http_address: str, match_id: str) -> None:
        self._channel: Any = connection(address, LARGE_ANSWERS)
        self._path = f"/{load_title(title_id).wire.service.full_name}/"
        self._http_address = http_address
        self._match_id = match_id
        self._bearer = f"Bearer {os.environ[TOKEN_VARIABLE]}"
        self._headers = (("authorization", self._bearer),)
        self._packed = gzip.compress(_EMPTY_ENTRANTS)

    async def history(self) -> str:
        return await self._call("GetMatch", GetMatchRequest(history_after_version=0, narrate=True))

    async def export(self) -> str:
        return await self._call("ExportMatch", ExportMatchRequest())

    async def view(self) -> str:
        return await self._call("GetMatch", GetMatchRequest())

    async def catch_up(self) -> str:
        request = WatchRequest(match_id=self._match_id, after_version=0, narrate=True).SerializeToString()
        async for _ in self._channel.unary_stream(f"{self._path}Watch")(request, metadata=self._headers):
            pass
        return SERVED

    async def web_history(self) -> str:
        body = json.dumps({"matchId": self._match_id, "historyAfterVersion": 0, "narrate": True}).encode()
        headers = f"Content-Type: application/json\r\nAuthorization: {self._bearer}"
        return await self._post(f"{self._path}GetMatch", headers, body)

    async def web_upload(self) -> str:
        headers = f"Content-Type: application/proto\r\nContent-Encoding: gzip\r\nAuthorization: {self._bearer}"
        return await self._post(_UPLOAD, headers, self._packed)

    async def _call(self, method: str, request: Any) -> str:
        request.match_id = self._match_id
        await self._channel.unary_unary(self._path + method)(request.SerializeToString(), metadata=self._headers)
        return SERVED

    async def _post(self, path: str, headers: str, body: bytes) -> str:
        host, _, port = self._http_address.rpartition(":")
        reader, writer = await asyncio.open_connection(host, port)
        try:
            head = f"POST {path} HTTP/1.1\r\nHost: {self._http_address}\r\nConnection: close\r\n{headers}\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            status = (await reader.read())[9:12].decode()
        finally:
            writer.close()
        return SERVED if status == "200" else f"HTTP {status}"


class Flood(NamedTuple):
    """So many calls at once, and then so many a second, whatever the answers say."""

    call: Callable[[Flooder], Awaitable[str]]
    at_once: int
    per_second: int


FLOODS = {
    "history": Flood(Flooder.history, 1500, 150),
    "export": Flood(Flooder.export, 1500, 150),
    "catch_up": Flood(Flooder.catch_up, 100, 150),
    "burst": Flood(Flooder.view, 2500, 200),
    "web_history": Flood(Flooder.web_history, 200, 150),
    "web_upload": Flood(Flooder.web_upload, 4, 150),
}


async def _flood(flood: Flood, seconds: float, *target: str) -> None:
    """Print `READY`, flood for so many seconds, and print how many calls had each outcome."""
    flooder, outcomes = Flooder(*target), Counter[str]()

    async def call() -> None:
        try:
            outcomes[await flood.call(flooder)] += 1
        except grpc.aio.AioRpcError as error:
            outcomes[from_rpc_error(error, target[1]).reason] += 1
        except OSError as error:
            outcomes[type(error).__name__] += 1

    print(READY, flush=True)
    started, calls = time.perf_counter(), list[asyncio.Task[None]]()
    while (elapsed := time.perf_counter() - started) < seconds:
        due = flood.at_once + int(elapsed * flood.per_second)
        calls += [asyncio.create_task(call()) for _ in range(due - len(calls))]
        await asyncio.sleep(1 / flood.per_second)
    print(json.dumps(outcomes), flush=True)


if __name__ == "__main__":
    # A real flooder is on another machine, and takes no time from the server.
    os.nice(19)
    uvloop.run(_flood(FLOODS[sys.argv[1]], float(sys.argv[2]), *sys.argv[3:]))
