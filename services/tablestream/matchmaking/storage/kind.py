"""What the journal must know about one kind of entity, and how its events are applied."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.store.v1 import matchmaking_pb2 as stored
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.matchmaking.storage import keys

FORMAT = 1

S = TypeVar("S", stored.StoredAccount, stored.StoredTable, stored.StoredTicket, stored.StoredListing)


def now(plus_seconds: float = 0) -> int:
    """Return the time as it is stored: microseconds since 1970."""
    return time.time_ns() // 1000 + round(plus_seconds * 1e6)


def as_timestamp(stored_time: int) -> Timestamp:
    """Return a stored time as the API gives it."""
    return Timestamp(seconds=stored_time // 10**6, nanos=stored_time % 10**6 * 1000)


def due_in(seconds: float) -> stored.EventStamp:
    """Return an event's stamp that makes its entity due in so many seconds."""
    return stored.EventStamp(due=now(seconds))


NEVER_DUE = stored.EventStamp(due=0)

E = TypeVar("E", stored.AccountEvent, stored.TableEvent, stored.TicketEvent, stored.ListingEvent)


@dataclass(frozen=True)
class Kind(Generic[S, E]):
    """Describes one kind of entity to the journal: accounts, tables, tickets or running matches."""

    name: str
    tag: str
    state: type[S]
    event: type[E]
    apply: Callable[[S, E], None]
    indexes: Callable[[S], Iterable[keys.Index]]
    """The indexes that list an entity in this state. Writing and rebuilding both go by it, so they can't disagree."""
    published: bool = True
    app_events: Callable[[S, S], Iterable[AppEvent]] = lambda _before, _after: ()
    """What apps are told of a change from one state to another."""

    def blank(self, identifier: str) -> S:
        """Return the state before the first event."""
        return self.state(stamp=stored.StateStamp(id=identifier))

    def fold(self, before: S, events: Iterable[E]) -> S:
        """Return the state after some more events."""
        state = self.state()
        state.CopyFrom(before)
        stamp = state.stamp
        for event in events:
            stamp.format_version = FORMAT
            stamp.version += 1
            stamp.created = stamp.created or event.stamp.time
            if event.stamp.HasField("due"):
                stamp.due = event.stamp.due
            self.apply(state, event)
        return state

    def scores(self, state: S) -> Mapping[keys.Index, int]:
        """Return each index that lists an entity, with its score there: when it was made, or when it is due."""
        if not state.stamp.version:
            return {}
        scores = dict.fromkeys(self.indexes(state), state.stamp.created)
        return {**scores, keys.DUE: state.stamp.due} if state.stamp.due else scores
