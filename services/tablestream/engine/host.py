"""One title's engine on one replica: its parts, and the few things that can be asked of it."""

import asyncio
import time
from contextlib import aclosing

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.engine.cache import Loan, Matches
from tablestream.engine.creation import Creator
from tablestream.engine.dispatcher import Dispatcher
from tablestream.engine.encoding import Encoding
from tablestream.engine.heartbeat import heartbeats
from tablestream.engine.hints import Hints
from tablestream.engine.keys import Keys
from tablestream.engine.log import MatchLog
from tablestream.engine.metrics import EngineMetrics, probe_engine
from tablestream.engine.outbox import Outbox
from tablestream.engine.reading import Reader
from tablestream.engine.referee import Referee
from tablestream.engine.settings import EngineSettings
from tablestream.engine.talk import Talk
from tablestream.infra import pubsub
from tablestream.infra.errors import invalid
from tablestream.infra.platform import Platform
from tablestream.infra.published import MatchNews
from tablestream.infra.refusals import Refusals
from tablestream.infra.tokens import Caller
from tablestream.rules.title import Title

_SWEEP_SECONDS = 60


class Host:
    """Wires an engine's parts together."""

    def __init__(self, platform: Platform, title: Title, settings: EngineSettings) -> None:
        store = platform.store
        self.platform = platform
        self.title = title
        self.settings = settings
        self.keys = Keys(store, title.id)
        encoding, log = Encoding(title), MatchLog(store, self.keys)
        self.heartbeats = heartbeats(store, self.keys, settings, platform.entrance)
        self.matches = Matches(encoding, log, settings.cached_matches)
        self.dispatcher = Dispatcher(platform, title.id, settings, self.matches, log)
        self.referee = Referee(settings, self.heartbeats, self.dispatcher, EngineMetrics(platform.metrics, title.id))
        self.refusals = Refusals(platform.metrics, title.wire.service.name)
        probe_engine(platform, title.id, self.keys, self.heartbeats)
        self.creator = Creator(encoding, log, self.matches, self.referee)
        self.talk = Talk(store, self.keys, settings)
        self.reader = Reader(self.referee, self.talk, Hints(store, settings), platform.revocations)

    def using(self, match_id: str, player_id: str) -> Loan:
        """Keep a match in the cache during a call that names it, and perhaps a player."""
        self.platform.revocations.check_not_banned(player_id)
        return Loan(self.matches, match_id)

    async def act(self, request: ActRequest, caller: Caller) -> int:
        """Carry out a command, and return the version that it made."""
        choice = request.WhichOneof("choice")
        if choice is None:
            raise invalid("choice", "must be set: give an `option_index`, an `action` or a `control`")
        async with self.using(request.match_id, request.player_id) as live:
            if choice == "control" and request.control.HasField("chat"):
                await live.sync()
                await self.talk.say(live.state, request, caller, self.referee.now(live))
                return 0
            return await self.referee.command(live, request, caller)

    async def follow(self, request: WatchRequest, caller: Caller, outbox: Outbox) -> None:
        """Put a match's updates into `outbox`, until the match is over."""
        async with self.using(request.match_id, request.player_id) as live:
            await self.reader.follow(live, request, caller, outbox)

    async def listen(self) -> None:
        """Hear what other replicas store and announce, for ever."""
        subscribed = False
        async with aclosing(pubsub.listen(self.platform.store, [self.keys.news, self.keys.talk])) as messages:
            async for message in messages:
                if not subscribed:
                    subscribed = True
                    self.matches.wake_all()
                    await self.talk.recover(int(time.time() * 1000))
                if message is not None and message[0] == self.keys.news:
                    self.matches.hear(MatchNews.decode(message[1]))
                elif message is not None:
                    self.talk.hear(message[1])

    async def sweep(self) -> None:
        """Have watched matches read their logs now and then, for ever, in case news was lost without a sign."""
        try:
            while True:
                await asyncio.sleep(_SWEEP_SECONDS)
                self.matches.wake_all()
        finally:
            await self.dispatcher.close()
            await self.matches.close()
