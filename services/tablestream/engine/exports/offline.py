"""Makes a match's log with no server, for exports of simulated games."""

from collections.abc import Iterable

from tablestream.api.envelope.v1.envelope_pb2 import MatchExport
from tablestream.api.store.v1.match_log_pb2 import MatchRecord
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.domain.state import MatchState
from tablestream.engine.exports.files import build_export
from tablestream.infra.match_setup import complete_settings
from tablestream.rules import Action, Seat
from tablestream.rules.chance import seed_hash
from tablestream.rules.title import Title

_BOT_DEADLINE_MS = 30_000


class OfflineMatch:
    """A match as an engine would store it. Its clock stands at `now` until that is changed."""

    def __init__(self, title: Title, info: MatchInfo, seed: bytes, now: int) -> None:
        info.title, info.seed_chosen, info.seed_hash = title.id, True, seed_hash(info.id, seed)
        info.rules_version = info.rules_version or title.rules_version
        complete_settings(title, len(info.seats), info)
        self.now = now
        self.state = MatchState.empty(Encoding(title), info, seed)
        self.entries: list[LogEntry] = []
        pending = self.pending()
        pending.begin()
        pending.events += pending.state.game.start()
        self.store(pending)

    def pending(self, outage_ms: int = 0) -> PendingVersion:
        """Begin the next version."""
        return PendingVersion(self.state, self.now, _BOT_DEADLINE_MS, outage_ms)

    def store(self, pending: PendingVersion) -> None:
        """Finish a version, and go on from it."""
        self.entries.append(LogEntry(b"%d" % pending.state.version, MatchRecord.FromString(pending.finish())))
        self.state = pending.state

    def play(self, moves: Iterable[tuple[Seat, Action]]) -> None:
        """Make legal moves."""
        for seat, action in moves:
            pending, player_id = self.pending(), self.state.players[seat]
            required = any(d.seat == seat and action in d.options for d in self.state.game.required())
            pending.sign(seat, player_id, bot=not player_id)
            pending.move(seat, action, required=required, by_player=bool(player_id))
            self.store(pending)

    def export(self) -> MatchExport:
        """Return the match, whole."""
        return build_export(self.state, self.entries)
