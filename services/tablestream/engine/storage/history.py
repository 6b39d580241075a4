"""Walks through a match's past versions."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Sequence

from tablestream.api.envelope.v1.envelope_pb2 import Entry
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.domain.state import MatchState
from tablestream.rules import Event

_BREATH = 64
"""After so many entries, the walk yields to the event loop."""


async def versions(
    encoding: Encoding, entries: Sequence[LogEntry], state: MatchState | None = None
) -> AsyncIterator[MatchState]:
    """Yield the state at each version of a log, or of its rest after `state`: one object, which each step changes."""
    if state is None:
        if not entries:
            raise EngineReason.MATCH_NOT_FOUND()
        state = MatchState.before(encoding, entries[0].record)
    for entry in entries:
        state.fold(entry.record)
        yield state
        if state.version % _BREATH == 0:
            await asyncio.sleep(0)


async def last_version(encoding: Encoding, entries: Sequence[LogEntry]) -> MatchState:
    """Return the state after all these entries."""
    return [state async for state in versions(encoding, entries)][-1]


def standing_events(read: Callable[[bytes], Event], entries: Iterable[Entry]) -> list[Event]:
    """Return the game's events in these entries, unredacted, but for those of moves that were taken back."""
    kept: list[Entry] = []
    for entry in entries:
        kept.append(entry)
        for undone in (event.move_undone for event in entry.match_events if event.HasField("move_undone")):
            while kept and kept[-1].version > undone.to_version:
                kept.pop()
    return [read(event) for entry in kept for event in entry.events]
