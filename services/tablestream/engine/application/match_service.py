"""One title's engine on one replica: its parts, and the few things that can be asked of it."""

import asyncio

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.engine.application.archiver import Archiver, compaction_delay
from tablestream.engine.application.cache import CacheHandle, MatchCache
from tablestream.engine.application.chat import Chat
from tablestream.engine.application.chat_delivery import ChatDelivery
from tablestream.engine.application.commands import CommandHandler
from tablestream.engine.application.creation import MatchCreator
from tablestream.engine.application.dispatcher import Dispatcher
from tablestream.engine.application.hints import Hints
from tablestream.engine.application.metrics import EngineMetrics, probe_engine
from tablestream.engine.application.news import NewsListener
from tablestream.engine.application.presence import PresenceTracker
from tablestream.engine.application.queries import MatchQueries
from tablestream.engine.application.watches import Watches
from tablestream.engine.domain.commands import check_choice
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.heartbeat import heartbeats
from tablestream.engine.storage.keys import Keys
from tablestream.engine.storage.log import MatchLog
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.infra.archive import Archive
from tablestream.infra.auth.callers import Caller
from tablestream.infra.platform import Platform
from tablestream.infra.rpc.refusals import Refusals
from tablestream.rules.title import Title

_SWEEP_SECONDS = 60


class MatchService:
    """The entry point of one title's engine. It builds the engine's parts, and hands each request to one."""

    def __init__(self, platform: Platform, title: Title, settings: EngineSettings) -> None:
        store = platform.store
        self.platform = platform
        self.title = title
        self.settings = settings
        self.keys = Keys(store, title.id)
        encoding = Encoding(title)
        self.archive = Archive.of(platform.settings)
        log = MatchLog(store, self.keys, settings.append_interval_seconds, self.archive)
        self.archiver = Archiver(log, title.id, settings, platform.settings, platform.metrics)
        self.heartbeats = heartbeats(store, self.keys, settings, platform.ingress, platform.scheduler.lag)
        self.matches = MatchCache(encoding, log, settings.cached_matches)
        self.dispatcher = Dispatcher(platform, title.id, settings, self.matches, self.archiver)
        self.commands = CommandHandler(
            settings,
            self.heartbeats,
            self.dispatcher,
            EngineMetrics(platform.metrics, title.id),
            compaction_delay(settings, platform.settings),
        )
        self.refusals = Refusals(platform.metrics, title.wire.service.name)
        probe_engine(platform, title.id, self.keys, self.heartbeats)
        self.creator = MatchCreator(settings, encoding, log, self.matches, self.commands)
        self.chat = Chat(store, title.id, log.channels, settings)
        delivery = ChatDelivery(store, title.id)
        self.presence = PresenceTracker(store, self.keys, log.channels)
        self.news = NewsListener(store, self.keys, log.channels, self.matches, delivery, self.presence)
        self.queries = MatchQueries(self.commands, Hints(store, settings))
        self.watches = Watches(platform, self.commands, self.chat, delivery, self.presence)

    def using(self, match_id: str, player_id: str) -> CacheHandle:
        """Keep a match in the cache during a call that names it, and perhaps a player."""
        self.platform.revocations.check_not_banned(player_id)
        return CacheHandle(self.matches, match_id)

    async def act(self, request: ActRequest, caller: Caller) -> int:
        """Carry out a command, and return the version that it made."""
        choice = check_choice(request, caller, self.title.traits)
        self.platform.revocations.check_not_banned(request.player_id)
        live = await self.matches.acquire(request.match_id)
        try:
            if choice == "control" and request.control.HasField("chat"):
                await live.sync()
                await self.chat.say(live.state, request, caller, self.commands.now(live))
                return 0
            if choice == "control" and request.control.HasField("expire"):
                await self.platform.scheduler.after_commands()  # One of them may be the move, made in time.
            return await self.commands.command(live, request, caller)
        finally:
            self.matches.release(live)

    async def follow(self, request: WatchRequest, caller: Caller, buffer: SendBuffer) -> None:
        """Put a match's updates into `buffer`, until the match is over."""
        self.platform.revocations.check_not_banned(request.player_id)
        await self.watches.follow(self.news.watching(request.match_id), request, caller, buffer)

    async def sweep(self) -> None:
        """Have watched matches read their logs now and then, for ever, since pub/sub can lose messages silently."""
        try:
            while True:
                await asyncio.sleep(_SWEEP_SECONDS)
                self.matches.wake_all()
        finally:
            await self.dispatcher.close()
            await self.matches.close()
            await self.news.close()
