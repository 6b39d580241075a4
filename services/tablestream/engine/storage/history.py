"""Walks through a match's past versions."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import NamedTuple

from tablestream.api.envelope.v1.envelope_pb2 import Entry
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.domain.state import MatchState
from tablestream.infra.load.long_work import checkpoint
from tablestream.rules import Event
from tablestream.rules.entries import standing_entries

RECENT_VERSIONS = 64
"""So many of a cached match's latest versions are read from a snapshot, without folding its log from the start."""

_SNAPSHOT_EVERY = 32
_SNAPSHOTS = RECENT_VERSIONS // _SNAPSHOT_EVERY + 1


class Snapshot(NamedTuple):
    """A match at one version, and the tag of that version's entry."""

    tag: bytes
    state: MatchState


class Snapshots:
    """A few of a match's recent states, from which the versions after them can be folded."""

    __slots__ = ("_kept",)

    def __init__(self) -> None:
        self._kept: tuple[Snapshot, ...] = ()

    def note(self, tag: bytes, state: MatchState) -> None:
        """Keep a copy of a state, if its version is due for one."""
        if state.version % _SNAPSHOT_EVERY == 0:
            kept = Snapshot(tag, state.copy())
            kept.state.offers, kept.state.events = None, ()
            self._kept = (*self._kept[1 - _SNAPSHOTS :], kept)

    def before(self, version: int) -> Snapshot | None:
        """Return the latest one before a version."""
        return next((kept for kept in reversed(self._kept) if kept.state.version < version), None)


async def versions(
    encoding: Encoding, entries: Sequence[LogEntry], state: MatchState | None = None
) -> AsyncIterator[Snapshot]:
    """Yield each version of a log, or of its rest after `state`. The state is one object, which each step changes."""
    if state is None:
        if not entries:
            raise EngineReason.MATCH_NOT_FOUND()
        state = MatchState.before(encoding, entries[0].record)
    for entry in entries:
        state.fold(entry.record)
        yield Snapshot(entry.tag, state)
        await checkpoint()


async def last_version(
    encoding: Encoding, entries: Sequence[LogEntry], snapshots: Snapshots | None = None
) -> MatchState:
    """Return the state after all these entries. Take `snapshots` on the way."""
    async for tag, state in versions(encoding, entries):
        if snapshots is not None and len(entries) - state.version < _SNAPSHOTS * _SNAPSHOT_EVERY:
            snapshots.note(tag, state)
    return state


def standing_events(read: Callable[[bytes], Event], entries: Iterable[Entry]) -> list[Event]:
    """Return the game's events in these entries, unredacted, but for those of moves that were taken back."""
    return [read(event) for entry in standing_entries(entries) for event in entry.events]
