"""The benchmark's baseline, or floor: a server with the same transport and no rules.

Each seat has a two-way stream. Each move is one batched append to Redis, and a message to each of four seats.
"""

import asyncio
import os
import struct
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

import grpc
import uvloop
from redis.asyncio import Redis

from tablestream.infra.redis.lua import Script

MESSAGE = struct.Struct("III")
"""A match's number, a seat and a version. An update is this and a view."""
METHOD = "/floor/Play"
REDIS_VARIABLE = "FLOOR_REDIS_URL"

_VIEW = bytes(300)
_ENTRY = bytes(60)


class _Floor:
    def __init__(self, redis: Redis) -> None:
        self._append: Any = redis.register_script(Script(__file__, "floor.lua").source)
        self._seats: dict[int, list[asyncio.Queue[bytes]]] = defaultdict(list)
        self._waiting: list[tuple[str, int, asyncio.Future[None]]] = []
        self._arrived = asyncio.Event()

    async def flush(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            batch, self._waiting = self._waiting, []
            await self._append([key for key, _, _ in batch], [part for _, v, _ in batch for part in (v, _ENTRY)])
            for _, _, stored in batch:
                stored.set_result(None)

    async def play(self, requests: AsyncIterator[bytes], _: object) -> AsyncIterator[bytes]:
        updates: asyncio.Queue[bytes] = asyncio.Queue()
        self._seats[MESSAGE.unpack(await anext(requests))[0]].append(updates)
        reader = asyncio.create_task(self._read(requests))
        try:
            yield b"ready"
            while True:
                yield await updates.get()
        finally:
            reader.cancel()

    async def _read(self, requests: AsyncIterator[bytes]) -> None:
        async for request in requests:
            match, _, version = MESSAGE.unpack(request)
            stored = asyncio.get_running_loop().create_future()
            self._waiting.append((f"m:{match}", version + 1, stored))
            self._arrived.set()
            await stored
            for updates in self._seats[match]:
                updates.put_nowait(MESSAGE.pack(match, 0, version + 1) + _VIEW)


async def _serve(address: str) -> None:
    floor, server = _Floor(Redis.from_url(os.environ[REDIS_VARIABLE])), grpc.aio.server()
    _, service, method = METHOD.split("/")
    handler: Any = grpc.stream_stream_rpc_method_handler(floor.play)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, {method: handler})])
    server.add_insecure_port(address)
    await server.start()
    await floor.flush()


if __name__ == "__main__":
    uvloop.run(_serve(sys.argv[1]))
