"""TCP relays on loopback, which spread connections over replicas and can cut a link."""

import asyncio
from itertools import count


class Link:
    """The way to one server."""

    def __init__(self, port):
        self.port = port
        self.is_cut = False
        self.ends = set()

    def cut(self):
        """Refuse new connections. On open ones, requests still arrive and answers vanish: the worst for a retry."""
        self.is_cut = True

    def mend(self):
        """Break the connections that have lost bytes, and take new ones."""
        self.is_cut = False
        for end in list(self.ends):
            end.transport.abort()


class Relay:
    """Hands each new connection to the next link that takes it."""

    def __init__(self, *ports):
        self.links = [Link(port) for port in ports]
        self._turns = count()
        self._connecting = set()

    async def listen(self, exits, host="127.0.0.1", port=0):
        server = await asyncio.get_running_loop().create_server(lambda: _End(opened=self._opened), host, port)
        self.address = f"{host}:{server.sockets[0].getsockname()[1]}"
        for link in self.links:
            exits.callback(link.mend)
        exits.callback(server.close)
        return self

    def _opened(self, near):
        task = asyncio.create_task(self._connect(near))
        self._connecting.add(task)
        task.add_done_callback(self._connecting.discard)

    async def _connect(self, near):
        first = next(self._turns) % len(self.links)
        for link in self.links[first:] + self.links[:first]:
            if link.is_cut:
                continue
            try:
                await asyncio.get_running_loop().create_connection(
                    lambda link=link: _End(link=link, opened=near.join), "127.0.0.1", link.port
                )
            except OSError:
                continue
            return
        near.transport.abort()


class _End(asyncio.Protocol):
    """One of a connection's two sockets. The one towards the server has a `link`."""

    def __init__(self, opened, link=None):
        self._opened, self._link = opened, link
        self._other, self._early = None, []

    def connection_made(self, transport):
        self.transport = transport
        if self._link:
            self._link.ends.add(self)
        self._opened(self)

    def join(self, far):
        self._other, far._other = far, self
        far.transport.write(b"".join(self._early))
        if self.transport.is_closing():
            far.transport.close()

    def data_received(self, data):
        if self._other is None:
            self._early.append(data)
        elif not (self._link and self._link.is_cut) and not self._other.transport.is_closing():
            self._other.transport.write(data)

    def connection_lost(self, error):
        if self._link:
            self._link.ends.discard(self)
        if self._other is not None:
            self._other.transport.close()
