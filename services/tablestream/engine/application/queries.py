"""Shows a match to a caller: one version, a stream of them, or the whole of it."""

import asyncio
from contextlib import AsyncExitStack, suppress

from tablestream.api.envelope.v1.envelope_pb2 import ExportMatchResponse, GetMatchResponse
from tablestream.api.v1.engine_pb2 import ExportMatchRequest, GetMatchRequest, WatchRequest
from tablestream.engine.application.chat import Chat
from tablestream.engine.application.commands import CommandHandler
from tablestream.engine.application.hints import Hints, record_hint
from tablestream.engine.application.live import LiveMatch
from tablestream.engine.application.presence import PresenceTracker
from tablestream.engine.domain import access
from tablestream.engine.domain.access import Viewpoint
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.exports.files import build_export
from tablestream.engine.storage import history
from tablestream.engine.streaming.feed import Feed, Watcher
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.engine.streaming.updates import UpdateOptions, Updates
from tablestream.infra.auth.callers import Caller
from tablestream.infra.auth.revocations import Revocations
from tablestream.infra.errors import invalid
from tablestream.rules.splicing import bytes_field

_history = bytes_field(GetMatchResponse.HISTORY_FIELD_NUMBER)


class MatchQueries:
    """Serves reads of a match.

    Every read first catches up with the log, so a caller sees their own move whichever replica took it.
    """

    def __init__(
        self, commands: CommandHandler, chat: Chat, presence: PresenceTracker, hints: Hints, revocations: Revocations
    ) -> None:
        self._commands = commands
        self._chat = chat
        self._presence = presence
        self._hints = hints
        self._revocations = revocations

    async def get(self, live: LiveMatch, request: GetMatchRequest, caller: Caller) -> bytes:
        """Return a serialised `GetMatchResponse`."""
        if request.version < 0 or request.history_after_version < 0:
            raise invalid("version" if request.version < 0 else "history_after_version", "must not be negative")
        point, feed = await self._feed_for(live, request, caller)
        latest, updates = feed.state, feed.updates
        version = request.version or latest.version
        if version > latest.version:
            raise EngineReason.VERSION_NOT_FOUND(f"The latest version that you may see is {latest.version}.")
        told = request.history_after_version if request.HasField("history_after_version") else version
        options = UpdateOptions(point.seat, narrate=request.narrate, decisions=version == latest.version)
        past, parts = options._replace(view=False, decisions=False), []
        if version < latest.version or told < version - 1:
            async for state in history.versions(latest.encoding, await live.entries(version)):
                if told < state.version < version:
                    parts.append(_history(Updates(state).build(past)))
            updates = Updates(state) if version < latest.version else updates
        if told < version:
            parts.append(_history(updates.build(past)))
        rest = GetMatchResponse(match=latest.info)
        seat = point.seat if options.decisions else None
        if request.hint and (hint := await self._hints.hint(live, latest, seat)) and seat is not None:
            await record_hint(self._commands, live, seat)
            rest.hint.CopyFrom(hint)
        return b"".join([updates.as_field(options), rest.SerializeToString(), *parts])

    async def export(self, live: LiveMatch, request: ExportMatchRequest, caller: Caller) -> ExportMatchResponse:
        """Return a finished match, whole."""
        await live.sync()
        now, state = self._commands.now(live), live.state
        access.check_may_export(state, caller, request.player_id, now)
        return ExportMatchResponse(export=build_export(state, await live.entries(state.version)))

    async def follow(self, live: LiveMatch, request: WatchRequest, caller: Caller, buffer: SendBuffer) -> None:
        """Put a match's updates into `buffer`, until the match is over."""
        if request.after_version < 0:
            raise invalid("after_version", "must not be negative")
        point, feed = await self._feed_for(live, request, caller)
        watcher = Watcher(buffer, UpdateOptions(point.seat, view=not request.events_only, narrate=request.narrate))
        async with AsyncExitStack() as notices:
            notices.enter_context(self._presence.connected(live.id, point.seat, buffer if request.notices else None))
            if request.notices:
                await notices.enter_async_context(
                    self._chat.listening(live.id, point, buffer, self._commands.now(live))
                )
            await _catch_up(live, feed, request, watcher)
            stop = feed.add(watcher)
            try:
                while point.delay_ms and not watcher.done.is_set():
                    await self._keep_distance(live, watcher, point.delay_ms)
                with self._revocations.on_ban(request.player_id, watcher.fail):
                    await watcher.done.wait()
            finally:
                stop()
        if watcher.error is not None:
            raise watcher.error

    async def _feed_for(
        self, live: LiveMatch, request: GetMatchRequest | WatchRequest, caller: Caller
    ) -> tuple[Viewpoint, Feed]:
        await live.sync()
        point = access.viewpoint(
            live.state, caller, request.player_id, request.seat if request.HasField("seat") else None
        )
        if point.delay_ms:
            return point, (await live.delayed_feed(self._commands.now(live)))[0]
        return point, live.feed

    async def _keep_distance(self, live: LiveMatch, watcher: Watcher, delay_ms: int) -> None:
        now = self._commands.now(live)
        _, due = await live.delayed_feed(now)
        # With nothing waiting, nothing can be due sooner than one delay from now.
        with suppress(TimeoutError):
            await asyncio.wait_for(watcher.done.wait(), max(20, due - now if due else delay_ms) / 1000)


async def _catch_up(live: LiveMatch, feed: Feed, request: WatchRequest, watcher: Watcher) -> None:
    """Send every version up to the feed's. Nothing is awaited after the last check, so none can be missed."""
    buffer, options = watcher.buffer, watcher.options
    await buffer.room()
    if not request.HasField("after_version"):
        buffer.put(feed.updates.as_field(options._replace(view=True)))
        return
    sent, resets, cursor = request.after_version, feed.resets, None
    # With no epoch, the caller's version may belong to the history that the restore discarded.
    lost = sent > feed.state.version or (request.epoch != feed.state.epoch and (sent > 0 or request.HasField("epoch")))
    while not lost and sent < feed.state.version - 1:
        last = feed.state.version - 1
        entries = await live.entries(last, 1 if cursor is None else sent + 1)
        async for state in history.versions(feed.state.encoding, entries, cursor):
            cursor = state
            if state.version > sent:
                buffer.put(Updates(state).as_field(options._replace(decisions=False)))
                sent = state.version
                await buffer.room()
        lost = feed.resets != resets or sent < last
    if lost:
        buffer.put(feed.updates.as_field(options._replace(reset=True)))
    elif sent < feed.state.version:
        buffer.put(feed.updates.as_field(options))
