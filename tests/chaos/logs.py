"""A match's log as the checker reads it, with none of the engine's code."""

from functools import cached_property

from tablestream.api.store.v1.match_log_pb2 import SeatRecord
from tablestream.rules import SeededChance, Setup
from tablestream.rules.registry import load_title


class LoggedMatch:
    """One log, as its title's messages."""

    def __init__(self, log):
        self.ids = [stream_id for stream_id, _ in log]
        self.records = [record for _, record in log]
        self.info = self.records[0].entry.match_events[0].match_created.match
        self.title = load_title(self.info.title)
        self.result = next((event.result for _, event in self.events("match_ended")), None)

    @cached_property
    def entries(self):
        typed = self.title.wire.message("Entry")
        return {each.entry.version: typed.FromString(each.entry.SerializeToString()) for each in self.records}

    def events(self, kind):
        """Return each of the match's own events of one kind, with its entry."""
        entries = (record.entry for record in self.records)
        return [(entry, getattr(e, kind)) for entry in entries for e in entry.match_events if e.HasField(kind)]

    def replay(self):
        """Yield each version's record, with the game and each seat's `SeatRecord` as they then stand.

        It knows nothing of undo and preferences, which the campaign's players don't use.
        """
        wire, count = self.title.wire, len(self.info.seats)
        game = self.title.game(Setup(count, dict(self.info.options)), SeededChance(self.records[0].seed))
        seats = {seat: SeatRecord(seat=seat) for seat in range(count)}
        for record in self.records:
            for event in record.entry.events:
                game.apply(wire.events.decode(event))
            game.agenda = [wire.frames.decode(frame) for frame in record.entry.agenda]
            seats = seats | {seat.seat: seat for seat in record.seats}
            yield record, game, seats


def read_matches(evidence):
    return {match_id: LoggedMatch(log) for match_id, log in evidence.logs.items()}
