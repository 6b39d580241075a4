"""HTTP servers on loopback that take webhooks' requests, and answer as a test tells them."""

import asyncio
import json
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from tests.support.stack import HOST, eventually


@dataclass
class Request:
    path: str
    headers: dict
    body: bytes
    time: float
    status: int = 0

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def type(self):
        return json.loads(self.body)["type"]

    @property
    def data(self):
        return json.loads(self.body)["data"]

    @property
    def position(self):
        return int(self.data["position"])


class Receiver:
    """`answer` is given each request. It returns a status code, or a coroutine function that is given the writer."""

    def __init__(self, answer):
        self.answer = answer or (lambda _: 204)
        self.requests = []
        self.connections = 0
        self.port = 0
        self.tasks = set()

    @property
    def url(self):
        return f"http://{HOST}:{self.port}/hook"

    @property
    def accepted(self):
        return [each for each in self.requests if 200 <= each.status < 300]

    async def has(self, count):
        """Wait until so many requests have been accepted, and return all that have."""
        await eventually(lambda: len(self.accepted) >= count)
        return self.accepted

    async def serve(self, reader, writer):
        self.connections += 1
        self.tasks.add(asyncio.current_task())
        try:
            with suppress(asyncio.IncompleteReadError, OSError, asyncio.CancelledError):
                while True:
                    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                    headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
                    body = await reader.readexactly(int(headers["content-length"]))
                    self.requests.append(request := Request(first.split()[1], headers, body, time.time()))
                    if isinstance(answer := self.answer(request), int):
                        request.status = answer
                        writer.write(f"HTTP/1.1 {answer} X\r\ncontent-length: 0\r\n\r\n".encode())
                    else:
                        await answer(writer)
        finally:
            writer.close()


async def hang(_):
    await asyncio.Future()


@asynccontextmanager
async def receiving(answer=None, tls=None):
    receiver = Receiver(answer)
    server = await asyncio.start_server(receiver.serve, HOST, 0, ssl=tls)
    receiver.port = server.sockets[0].getsockname()[1]
    try:
        yield receiver
    finally:
        server.close()
        for task in receiver.tasks:
            task.cancel()
        await asyncio.gather(*receiver.tasks, return_exceptions=True)
