"""An organiser, the public and players, all through the SDK."""

import asyncio
from dataclasses import dataclass

import pytest
from google.protobuf.json_format import ParseDict

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.client import ApiError, AsyncClient
from tablestream.infra.auth.callers import Role
from tests.support.stack import Stack, eventually


async def refused(call):
    with pytest.raises(ApiError) as raised:
        await call
    return raised.value.reason


def creation(*stages, title="lanterns", form=None, **setup):
    options = {"rounds": "1"} if title == "lanterns" else {}
    tournament = {"name": "Cup", "title": title, "format": {"stages": list(stages), "options": options, **(form or {})}}
    return ParseDict(
        {"tournament": tournament | setup, "pairing_seed": "pairing secret"}, api.CreateTournamentRequest()
    )


@dataclass
class Venue:
    stack: Stack
    public: AsyncClient
    organiser: AsyncClient
    id: str = ""
    title: str = ""

    async def create(self, *stages, **more):
        tournament = (await self.organiser.tournaments.CreateTournament(creation(*stages, **more))).tournament
        self.id, self.title = tournament.id, tournament.title
        return tournament

    async def add(self, *entrants, **more):
        request = api.AddEntrantsRequest(tournament_id=self.id, entrants=entrants, **more)
        return (await self.organiser.tournaments.AddEntrants(request)).entrants

    async def add_bots(self, count):
        await self.add(*({"name": f"Bot {n + 1}", "bot_level": "random"} for n in range(count)))

    async def player(self, name):
        client = self.public.with_token("")
        await client.register(name)
        return client

    async def enter(self, client, **more):
        request = api.EnterTournamentRequest(tournament_id=self.id, **more)
        return (await client.tournaments.EnterTournament(request)).entrant

    async def sign_up(self, count):
        """Return players by entrant id."""
        players = [await self.player(f"Player {n + 1}") for n in range(count)]
        return {(await self.enter(player)).id: player for player in players}

    async def act(self, request_id="", by=None, **kind):
        act = ParseDict(kind, pb.OrganiserAct())
        request = api.DirectTournamentRequest(tournament_id=self.id, act=act, request_id=request_id)
        return (await (by or self.organiser).tournaments.DirectTournament(request)).tournament

    async def tournament(self):
        return (await self.public.tournaments.GetTournament(api.GetTournamentRequest(tournament_id=self.id))).tournament

    async def standings(self):
        request = api.GetStandingsRequest(tournament_id=self.id, page_size=200)
        return list((await self.public.tournaments.GetStandings(request)).standings)

    async def tables(self, number, until=lambda tables: True):
        """Return a round's tables, once it is seated and they are as wanted."""

        async def read():
            request = api.GetRoundRequest(tournament_id=self.id, round=number, page_size=200)
            tables = await self.once_found(self.public.tournaments.GetRound(request))
            return tables and until(tables.tables) and list(tables.tables)

        return await eventually(read, 90)

    async def finished(self, number):
        return await self.tables(number, lambda tables: all(table.finished for table in tables))

    async def match(self, match_id, client=None, until=lambda update: True):
        """Return a match's latest update, once it has started and is as wanted."""

        client = client or self.public.with_token(self.stack.token(Role.PLAYER, "spectator"))

        async def read():
            snapshot = await self.once_found(client.match(self.title, match_id).get())
            return snapshot and until(snapshot.update) and snapshot.update

        return await eventually(read, 90)

    async def play(self, table, players):
        """Have a table's players take their first options to the end."""
        seated = [players[seat.entrant_id] for seat in table.seats if seat.entrant_id in players]
        await self.match(table.match_id, seated[0])
        await asyncio.gather(*(each.match(self.title, table.match_id).play(lambda *_: 0) for each in seated))

    @staticmethod
    async def once_found(call):
        try:
            return await call
        except ApiError as error:
            if error.code.name != "NOT_FOUND":
                raise
            return None
