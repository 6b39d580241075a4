"""Calls matchmaking as its users do, in few words."""

import asyncio
import re
from dataclasses import dataclass, replace
from functools import cache

from google.protobuf.message_factory import GetMessageClass

from tablestream.api.envelope.v1 import envelope_pb2
from tablestream.api.v1 import control_pb2, engine_pb2, tables_pb2
from tablestream.gateway.methods import path_of, public_methods
from tablestream.infra.auth.callers import Role
from tablestream.rules.registry import all_titles, load_title
from tests.support.stack import bearer, eventually

TITLE = "lanterns"
OPEN, STARTING, STARTED = tables_pb2.TABLE_STATE_OPEN, tables_pb2.TABLE_STATE_STARTING, tables_pb2.TABLE_STATE_STARTED
FINISHED, FAILED = tables_pb2.TABLE_STATE_FINISHED, tables_pb2.TABLE_STATE_FAILED
CLOSED, EXPIRED = tables_pb2.TABLE_STATE_CLOSED, tables_pb2.TABLE_STATE_EXPIRED


def cooperative_title():
    return next(title.id for title in all_titles() if title.traits.cooperative)


@dataclass(frozen=True)
class Visitor:
    """`visitor.JoinTable(table_id=…)` calls that method, of any service but an engine, with the visitor's token."""

    channel: object
    token: str = ""
    id: str = ""
    credential: str = ""

    def __getattr__(self, name):
        method = next(method for _, method in public_methods() if method.name == name)
        kind, answer = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
        of_shape = self.channel.unary_stream if method.server_streaming else self.channel.unary_unary
        call = of_shape(path_of(method), kind.SerializeToString, answer.FromString)
        return lambda **fields: call(kind(**fields), metadata=bearer(self.token) if self.token else ())

    def via(self, replica):
        return replace(self, channel=replica.channel)

    async def events(self, *types):
        """Return what is in an app's feed: all, or events of these types."""
        events, position = [], 0
        while (page := await self.ListEvents(after_position=position, page_size=100)).events:
            events, position = [*events, *page.events], page.position
        return [event for event in events if not types or event.type in types]

    async def told(self, kind, count=1):
        """Wait until an app's feed has so many events of a type, and return all of that type."""

        async def enough():
            return found if len(found := await self.events(kind)) >= count else None

        return await eventually(enough)

    async def table(self, seat_count=2, title=TITLE, **fields):
        return (await self.CreateTable(title=title, seat_count=seat_count, **fields)).table

    async def read(self, table):
        return (await self.GetTable(table_id=table.id)).table

    async def join(self, table, **fields):
        return (await self.JoinTable(table_id=table.id, **fields)).table

    async def until(self, table, state):
        async def reached():
            latest = await self.read(table)
            return latest if latest.state == state else None

        return await eventually(reached)

    async def ticket(self, title=TITLE, seat_counts=(2,), **fields):
        return (await self.CreateTicket(title=title, seat_counts=seat_counts, **fields)).ticket

    async def outcome(self, ticket):
        return [response.ticket async for response in self.WatchTicket(ticket_id=ticket.id)][-1]


class Club:
    def __init__(self, stack):
        self.stack = stack
        self._channel = cache(stack.channel)
        self._store = None
        self.anybody = Visitor(stack.channel())
        self.operator = replace(self.anybody, token=stack.token(Role.OPERATOR, "operator"), id="operator")

    async def open(self, *others, **settings):
        """Serve matchmaking and the title's engine, and any other services."""
        return await self.stack.start("matchmaking", TITLE, *others, **settings)

    async def player(self, name="Ada", **fields):
        made = await self.anybody.RegisterPlayer(display_name=name, **fields)
        return replace(self.anybody, token=made.token, id=made.player.id, credential=made.credential)

    async def players(self, count):
        return await asyncio.gather(*(self.player(f"Player {number}") for number in range(count)))

    async def account(self, role, name="Somebody"):
        made = await self.operator.IssueCredential(role=f"ACCOUNT_ROLE_{role}", display_name=name)
        token = (await self.anybody.RefreshToken(credential=made.credential)).token
        return replace(self.anybody, token=token, id=made.account.id, credential=made.credential)

    async def user(self, app, user_id):
        made = await app.ExchangeUser(user_id=user_id, display_name=user_id)
        return replace(self.anybody, token=made.token, id=made.player.id)

    async def engine(self, method, request, response, token=None, title=TITLE):
        port = self.stack.settings["service_addresses"].get(title, self.stack.address).rpartition(":")[2]
        call = self._channel(int(port)).unary_unary(f"/{load_title(title).wire.service.full_name}/{method}")
        headers = bearer(token) if token else self.stack.headers()
        return response.FromString(await call(request.SerializeToString(), metadata=headers))

    async def match(self, match_id, token=None, title=TITLE):
        request = engine_pb2.GetMatchRequest(match_id=match_id)
        return await self.engine("GetMatch", request, envelope_pb2.GetMatchResponse, token, title)

    async def abort(self, match_id):
        request = envelope_pb2.ActRequest(match_id=match_id, control=control_pb2.Control(end={"abort": True}))
        await self.engine("Act", request, engine_pb2.ActResponse)

    async def move(self, match_id, player, rng=None):
        """Make the player's default move, or a random one, and return whether they had one to make."""
        for decision in (await self.match(match_id, player.token)).update.decisions:
            if decision.required:
                index = rng.randrange(len(decision.options)) if rng else decision.default_index
                request = envelope_pb2.ActRequest(match_id=match_id, decision_id=decision.id, option_index=index)
                await self.engine("Act", request, engine_pb2.ActResponse, player.token)
                return True
        return False

    async def play_out(self, match_id, players, rng=None):
        while any([await self.move(match_id, player, rng) for player in players]):
            pass

    async def store(self):
        self._store = self._store or await self.stack.store()
        return self._store

    async def keys(self, pattern="*"):
        store = await self.store()
        found = store.redis.scan_iter(match=f"{self.stack.settings['key_prefix']}:{pattern}", count=1000)
        return sorted([key.decode() async for key in found])

    async def engine_matches(self):
        """Return the id of every match for which an engine has stored anything."""
        return {found for key in await self.keys("{p*") for found in re.findall(r"m_[0-9a-f]{24}", key)}

    async def dump(self):
        """Return all that matchmaking keeps about accounts, tables, tickets and matches."""
        redis = (await self.store()).redis
        readers = {
            b"hash": redis.hgetall,
            b"stream": redis.xrange,
            b"string": redis.get,
            b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        }
        keys = await self.keys("{accounts}:*") + await self.keys("{lobby}:*")
        return {key: await readers[await redis.type(key)](key) for key in keys}
