"""Which entries of a match's log still stand."""

from collections.abc import Iterable

from tablestream.api.envelope.v1.envelope_pb2 import Entry


def standing_entries(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries but for those that were taken back."""
    kept: list[Entry] = []
    for entry in entries:
        kept.append(entry)
        for undone in (event.move_undone for event in entry.match_events if event.HasField("move_undone")):
            while kept and kept[-1].version > undone.to_version:
                kept.pop()
    return kept
