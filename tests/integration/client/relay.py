"""A TCP relay in front of a test's own server, which can end TLS or lose an answer."""

import asyncio
from contextlib import suppress


class Relay:
    def __init__(self, port):
        self._port = port
        self._writers = set()
        self.mute = False
        """While set, requests get through and answers don't."""

    @classmethod
    async def to(cls, port, stack, tls=None):
        relay = cls(port)
        server = await asyncio.start_server(relay._serve, "127.0.0.1", 0, ssl=tls)
        relay.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        stack.exits.callback(relay.cut)
        stack.exits.callback(server.close)
        return relay

    def cut(self):
        """Break every open connection."""
        self.mute = False
        while self._writers:
            self._writers.pop().transport.abort()

    async def _serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers |= {to_client, to_server}
        await asyncio.gather(self._copy(from_client, to_server, False), self._copy(from_server, to_client, True))

    async def _copy(self, reader, writer, answers):
        with suppress(OSError):
            while data := await reader.read(65536):
                if not (answers and self.mute):
                    writer.write(data)
        writer.close()
