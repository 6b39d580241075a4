"""A match at which an app's user, a player of no app and spectators can talk."""

import secrets
from dataclasses import dataclass

from google.protobuf.json_format import ParseDict

from tablestream.api.v1.engine_pb2 import CreateMatchRequest
from tablestream.infra.ports import PersonalData
from tablestream.moderation.personal_data import ChatData
from tests.integration.matchmaking.club import TITLE, Club, Visitor
from tests.support.matches import EngineClient, MatchDriver
from tests.support.stack import bearer


@dataclass
class Scene:
    """`ada`, a user of `site`, has seat 0, and `bo` seat 1. `cy` has none. `host` is the app that made the match."""

    club: Club
    data: PersonalData
    site: Visitor
    host: Visitor
    ada: Visitor
    bo: Visitor
    cy: Visitor
    match: MatchDriver = None

    @classmethod
    async def open(cls, club, **settings):
        replica = await club.open(chat_burst=100, **settings)
        (data,) = (each for each in replica.running.services[0].personal_data if isinstance(each, ChatData))
        site, host = await club.account("APP"), await club.account("APP")
        scene = cls(club, data, site, host, await club.user(site, "ada"), *await club.players(2))
        await scene.new_match()
        return scene

    async def new_match(self, **info):
        engine, request = EngineClient(self.club.stack, TITLE), CreateMatchRequest()
        seats = [{"player_id": self.ada.id, "app_id": self.site.id}, {"player_id": self.bo.id}]
        ParseDict({"id": f"m{secrets.token_hex(6)}", "seats": seats, "app_id": self.host.id, **info}, request.match)
        created = await engine.method("CreateMatch")(request, metadata=self.club.stack.headers())
        self.match = MatchDriver(engine, created.match)

    @property
    def where(self):
        return {"title": TITLE, "match_id": self.match.id}

    async def say(self, who, text, **fields):
        """Return the fields that name the message, if it is kept."""
        await self.match.control(bearer(who.token), "chat", {"text": text}, **fields)
        kept = (await self.club.operator.ListChatMessages(**self.where)).messages
        return next(({**self.where, "message_id": each.id} for each in kept if each.text == text), None)

    async def read(self, who, **fields):
        return [each.text for each in (await who.ListChatMessages(**self.where, **fields)).messages]

    async def listen(self, who, replica=None, **fields):
        """Return a stream with notices, once it is open."""
        stream = (self.match.on(replica) if replica else self.match).watch(bearer(who.token), notices=True, **fields)
        await stream.next()
        return stream

    async def end(self):
        await self.match.control(self.match.service, "end", {"abort": True})


async def heard(stream, count=1):
    """Return the next texts on a stream, or for a removal the message's id."""
    notices = [await stream.until(lambda notice: not notice.HasField("presence"), "notices") for _ in range(count)]
    return [notice.removed_chat_id or notice.chat.text for notice in notices]
