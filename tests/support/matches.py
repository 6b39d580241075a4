"""Drives a title's service with its own typed messages and bare gRPC, as a client author would."""

import asyncio
import secrets

from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass

from tablestream.api.v1 import engine_pb2
from tablestream.infra.auth.callers import Role
from tablestream.rules.chance import seed_from_text
from tablestream.rules.registry import load_title

SPECTATOR = "onlooker"


def player(seat):
    return f"player{seat}"


class EngineClient:
    """`who` is a seat's number, a player's id, or ready headers."""

    def __init__(self, stack, title_id, channel=None):
        self.stack = stack
        self.title = load_title(title_id)
        self.channel = channel or stack.channel()

    def method(self, name):
        method = self.title.wire.service.methods_by_name[name]
        kind = f"{'stream' if method.client_streaming else 'unary'}_{'stream' if method.server_streaming else 'unary'}"
        return getattr(self.channel, kind)(
            f"/{self.title.wire.service.full_name}/{name}",
            request_serializer=lambda request: request if isinstance(request, bytes) else request.SerializeToString(),
            response_deserializer=GetMessageClass(method.output_type).FromString,
        )

    def request(self, name, **fields):
        return GetMessageClass(self.title.wire.service.methods_by_name[name].input_type)(**fields)

    def headers(self, who):
        if isinstance(who, tuple):
            return who
        return self.stack.headers(Role.PLAYER, player(who) if isinstance(who, int) else who)

    def call(self, name, who, **fields):
        return self.method(name)(self.request(name, **fields), metadata=self.headers(who), timeout=120)

    def play(self, who):
        return self.method("Play")(metadata=self.headers(who), timeout=120)

    async def create(self, seats=3, *, bots=(), level="random", seed="a seed", fork=None, **info):
        """`info` is the JSON form of `MatchInfo`."""
        people = [{"bot_level": level} if seat in bots else {"player_id": player(seat)} for seat in range(seats)]
        request = engine_pb2.CreateMatchRequest(seed=seed_from_text(seed) if seed else b"", fork=fork)
        ParseDict({"id": f"m{secrets.token_hex(6)}", "seats": people, **info}, request.match)
        created = await self.method("CreateMatch")(request, metadata=self.stack.headers(), timeout=60)
        return MatchDriver(self, created.match)


class MatchDriver:
    def __init__(self, engine, info):
        self.engine = engine
        self.info = info
        self.id = info.id
        self.service = engine.stack.headers()

    def on(self, replica):
        return MatchDriver(EngineClient(self.engine.stack, self.engine.title.id, replica.channel), self.info)

    async def get(self, who=SPECTATOR, **fields):
        return (await self.engine.call("GetMatch", who, match_id=self.id, **fields)).update

    async def history(self, who=SPECTATOR):
        return (await self.engine.call("GetMatch", who, match_id=self.id, history_after_version=0)).history

    async def act(self, who, decision, choice=0, **fields):
        fields |= {"option_index": choice} if isinstance(choice, int) else {"action": choice}
        name = decision if isinstance(decision, str) else decision.id
        return (await self.engine.call("Act", who, match_id=self.id, decision_id=name, **fields)).version

    async def control(self, who, kind, body=None, **fields):
        return (await self.engine.call("Act", who, match_id=self.id, control={kind: body or {}}, **fields)).version

    async def export(self, who=SPECTATOR, **fields):
        return (await self.engine.call("ExportMatch", who, match_id=self.id, **fields)).export

    def watch(self, who=SPECTATOR, **fields):
        return Stream(self.engine.call("Watch", who, match_id=self.id, **fields))

    async def asked(self):
        """Return the first awaited seat, and its required decision."""
        seat = (await self.get(self.service)).awaited[0].seat
        return seat, (await self.get(seat)).decisions[0]

    async def step(self, rng=None):
        """Make one move: the default, or with `rng` any."""
        seat, decision = await self.asked()
        return await self.act(seat, decision, rng.randrange(len(decision.options)) if rng else decision.default_index)

    async def play_until(self, done, rng=None):
        """Move until `done(update)`, on the public update, and return that."""
        while not done(update := await self.get(self.service)):
            seat = update.awaited[0].seat
            decision = (await self.get(seat)).decisions[0]
            await self.act(seat, decision, rng.randrange(len(decision.options)) if rng else decision.default_index)
        return update

    async def finish(self, rng=None):
        return await self.play_until(lambda update: update.HasField("result"), rng)

    async def to_secret_choice(self):
        """Move until every seat is asked at once. In El Grande that takes everybody placing in the Castillo."""
        while True:
            update = await self.get(self.service)
            if sum(not awaited.window for awaited in update.awaited) == len(self.info.seats):
                return update
            seat, decision = await self.asked()
            inside = [
                n
                for n, option in enumerate(decision.options)
                if "Castillo" in option.label and "lace" in option.label_id
            ]
            await self.act(seat, decision, inside[0] if inside else decision.default_index)


class Stream:
    """Takes a stream's updates and notices one at a time, however they were packed into responses."""

    def __init__(self, call):
        self.call = call
        self.received = {"updates": [], "notices": [], "acknowledgements": [], "ended": []}

    async def next(self, kind="updates"):
        """Return None at the stream's end."""
        while not self.received[kind]:
            response = await asyncio.wait_for(self.call.read(), 60)
            if not hasattr(response, "updates"):
                return None
            for name, items in self.received.items():
                items.extend(getattr(response, name, ()))
        return self.received[kind].pop(0)

    async def until(self, done, kind="updates"):
        while not done(item := await self.next(kind)):
            pass
        return item

    async def rest(self):
        updates = []
        while (update := await self.next()) is not None:
            updates.append(update)
        return updates


def kinds(events):
    return [event.WhichOneof("kind") for event in events]
