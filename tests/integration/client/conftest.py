"""A stack that knows the quick title, and clients of it."""

import asyncio

import pytest

from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.client import AsyncClient, Client
from tests.third_title.install import installed


class Site:
    def __init__(self, stack):
        self.stack = stack

    async def start(self, **settings):
        """Serve everything in this process."""
        return await self.stack.start("matchmaking", "scoring", "lanterns", **settings)

    def client(self, **options):
        client = AsyncClient(self.stack.address, service_addresses=self.stack.settings["service_addresses"], **options)
        self.stack.exits.push_async_callback(client.close)
        return client

    def blocking(self, **options):
        client = Client(self.stack.address, service_addresses=self.stack.settings["service_addresses"], **options)
        self.stack.exits.push_async_callback(asyncio.to_thread, client.close)
        return client

    async def player(self, name="Ada", **options):
        client = self.client(**options)
        await client.register(name)
        return client

    async def seats(self, client, count=2, **table):
        """Start a match in which one player holds every seat, and return a handle for each."""
        request = CreateTableRequest(title="lanterns", seat_count=count, player_ids=[client.player_id] * count, **table)
        match_id = (await client.matchmaking.CreateTable(request)).table.match_id
        return [client.match("lanterns", match_id, seat=seat) for seat in range(count)]

    @staticmethod
    async def step(seats):
        """Make the first awaited seat's first move. Return the version, or None if the match is over."""
        update = (await seats[0].get()).update
        if update.HasField("result"):
            return None
        mover = seats[update.awaited[0].seat]
        return await mover.act((await mover.get()).update.decisions[0], 0)

    async def play_out(self, seats):
        while await self.step(seats):
            pass
        return (await seats[0].get()).update.version


@pytest.fixture
def site(stack):
    with installed():
        yield Site(stack)
