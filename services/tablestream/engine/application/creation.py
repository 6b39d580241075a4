"""Starts matches, from the beginning or from a position of another."""

import hashlib
import secrets
from functools import partial

from google.protobuf.message import DecodeError

from tablestream.api.envelope.v1.envelope_pb2 import MatchExport
from tablestream.api.v1 import engine_pb2, match_pb2
from tablestream.engine.application.cache import CacheHandle, MatchCache
from tablestream.engine.application.commands import CommandHandler
from tablestream.engine.application.live import LiveMatch
from tablestream.engine.domain import access, auto_answers
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState
from tablestream.engine.exports.files import build_export
from tablestream.engine.exports.verification import Unverified, verify
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage import history
from tablestream.engine.storage.log import MatchLog
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import Refusal, invalid
from tablestream.infra.eventlog.idempotency import Receipt
from tablestream.infra.fields import check_id
from tablestream.infra.load.long_work import in_thread
from tablestream.infra.match_setup import complete_settings, known_level, rules_version_needed
from tablestream.infra.result_policy import is_fair_to_rate
from tablestream.rules import Event
from tablestream.rules.chance import SEED_BYTES, seed_hash

MAX_EXPORT_BYTES = 1 << 20
_REQUEST_KEY = b"create"


class MatchCreator:
    """Checks the request for a match of one title, and stores its first version."""

    def __init__(
        self, settings: EngineSettings, encoding: Encoding, log: MatchLog, matches: MatchCache, commands: CommandHandler
    ) -> None:
        self._settings = settings
        self._encoding = encoding
        self._title = encoding.title
        self._log = log
        self._matches = matches
        self._commands = commands

    async def create(self, request: engine_pb2.CreateMatchRequest, host_id: str = "") -> match_pb2.MatchInfo:
        """Start a match, unless this very request has already. With no players, it uses its host's turns at workers."""
        content = hashlib.blake2b(request.SerializeToString(deterministic=True), digest_size=16).digest()
        match_id = check_id("match.id", request.match.id)
        while (existing := await self._existing(match_id, content)) is None:
            origin = await self._origin(request.fork, request.match.app_id) if request.HasField("fork") else None
            info, seed = self._settle(request, origin)
            info.rules_version = await self._rules_version(info, origin)
            auto_answers.offer(self._title, info)
            live = LiveMatch(self._log, MatchState.empty(self._encoding, info, seed), [], history.Snapshots())
            begin = partial(self._begin, origin, request.fork, host_id)
            if await self._commands.attempt(live, begin, Receipt(_REQUEST_KEY, content), caught_up=True):
                self._matches.keep(live)
                return info
        return existing

    def _begin(self, origin: MatchExport | None, fork: engine_pb2.Fork, host_id: str, pending: PendingVersion) -> None:
        pending.begin(host_id)
        pending.events += pending.state.game.start() if origin is None else self._fork(pending, origin, fork)

    async def _existing(self, match_id: str, content: bytes) -> match_pb2.MatchInfo | None:
        try:
            live = await self._matches.acquire(match_id)
        except Refusal as refusal:
            if refusal.reason == EngineReason.MATCH_NOT_FOUND.name:
                return None
            raise
        self._matches.release(live)
        if live.requests[_REQUEST_KEY][1] != content:
            raise EngineReason.MATCH_EXISTS()
        return live.state.info

    def _settle(
        self, request: engine_pb2.CreateMatchRequest, origin: MatchExport | None
    ) -> tuple[match_pb2.MatchInfo, bytes]:
        info, fork = match_pb2.MatchInfo(), request.fork
        info.CopyFrom(request.match)
        info.DiscardUnknownFields()
        info.ClearField("fork")
        info.ClearField("create_time")
        if info.title not in ("", self._title.id):
            raise invalid("match.title", f"must be {self._title.id} here")
        info.title = self._title.id
        if len(request.seed) not in (0, SEED_BYTES):
            raise invalid("seed", f"must be {SEED_BYTES} bytes")
        seed = request.seed
        if origin is not None:
            if len(info.seats) != len(origin.match.seats):
                raise invalid("fork", f"is of a match with {len(origin.match.seats)} seats, not {len(info.seats)}")
            info.options.clear()
            info.options.update(origin.match.options)
            origin_id = check_id("fork.export", origin.match.id)
            info.fork.CopyFrom(
                match_pb2.ForkOrigin(match_id=origin_id, version=fork.version, keeps_seed=fork.keep_seed)
            )
            seed = origin.seed if fork.keep_seed else seed
        complete_settings(self._title, len(info.seats), info)
        _check_people(info)
        self._complete_policy(info)
        info.seed_chosen = bool(seed)
        seed = seed or secrets.token_bytes(SEED_BYTES)
        info.seed_hash = seed_hash(info.id, seed)
        info.rated = info.rated and is_fair_to_rate(info, cooperative=self._title.traits.cooperative)
        return info, seed

    async def _rules_version(self, info: match_pb2.MatchInfo, origin: MatchExport | None) -> int:
        """Return the newest version; but the first, if it will do, while a replica runs that has no other."""
        title, channels = self._title, self._log.channels
        if origin is not None:
            return title.rules_version_for(title.setup_of(origin.match))
        first_will_do = 1 in title.older_rules_versions and rules_version_needed(title.traits, info.options) == 1
        if first_will_do and await channels.has_legacy() and await channels.has_legacy(afresh=True):
            return 1
        return title.rules_version

    def _complete_policy(self, info: match_pb2.MatchInfo) -> None:
        if not info.HasField("leaver_share"):
            info.leaver_share = self._settings.leaver_share
        if not 0 <= info.leaver_share <= 1:
            raise invalid("match.leaver_share", "must be from 0 to 1")
        info.ClearField("max_silence")
        if not info.clock.HasField("allowance"):
            info.max_silence.FromMilliseconds(round(self._settings.silence_seconds * 1000))

    async def _origin(self, fork: engine_pb2.Fork, app_id: str) -> MatchExport:
        if fork.HasField("export"):
            return await in_thread(self._uploaded, fork.export)
        async with CacheHandle(self._matches, check_id("fork.match_id", fork.match_id)) as live:
            await live.sync()
            role = Role.APP if app_id and app_id == fork.requester_id else Role.PLAYER
            access.check_may_export(live.state, Caller(role, fork.requester_id), "", self._commands.now(live))
            return build_export(live.state, await live.entries(live.state.version))

    def _uploaded(self, data: bytes) -> MatchExport:
        if len(data) > MAX_EXPORT_BYTES:
            raise EngineReason.BAD_EXPORT(f"An export may have {MAX_EXPORT_BYTES} bytes.", limit=MAX_EXPORT_BYTES)
        try:
            export = MatchExport.FromString(data)
            if export.match.title != self._title.id:
                raise EngineReason.BAD_EXPORT(f"The upload is no export of {self._title.name}.")
            if export.match.HasField("fork"):
                raise EngineReason.BAD_EXPORT("A fork's starting position can't be verified. Fork it by its match id.")
            verify(self._title, export)
        except DecodeError:
            raise EngineReason.BAD_EXPORT("The upload is no `MatchExport` in binary protobuf.") from None
        except Unverified as error:
            raise EngineReason.BAD_EXPORT(str(error), version=error.version) from None
        return export

    def _fork(self, pending: PendingVersion, origin: MatchExport, fork: engine_pb2.Fork) -> list[Event]:
        """Set up a fork's position, and return all events up to it, so that its first version stands on its own."""
        last = max(entry.version for entry in origin.entries if entry.agenda)
        if not 1 <= fork.version <= last:
            raise invalid("fork.version", f"must be from 1 to {last}, where the game was still running")
        entries, game = origin.entries[: fork.version], pending.state.game
        # The encoding's decoders would cache an upload's bytes, which can be padded to any size.
        wire = self._title.wire
        events = history.standing_events(wire.events.decode, entries)
        for event in events:
            game.apply(event)
        game.agenda = [wire.frames.decode(frame) for frame in entries[-1].agenda]
        if not fork.keep_seed:
            return events + game.reshuffle()
        pending.state.chance.positions.update({s.purpose: s.position for entry in entries for s in entry.streams})
        return events


def _check_people(info: match_pb2.MatchInfo) -> None:
    for seat in info.seats:
        if bool(seat.player_id) == bool(seat.bot_level):
            raise invalid("match.seats", "must each have either a `player_id` or a `bot_level`")
        if seat.bot_level:
            known_level(seat.bot_level)
    named = [("match.seats", name) for seat in info.seats for name in (seat.player_id, seat.app_id)]
    named += [(f"match.{field}", getattr(info, field)) for field in ("table_id", "tournament_id", "app_id")]
    for field, name in named:
        if name:
            check_id(field, name)
