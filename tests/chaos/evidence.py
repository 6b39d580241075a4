"""What the checker goes by: what clients wrote down as they played, and what was stored and served afterwards."""

from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field

from tablestream.rules.registry import load_title
from tests.chaos.plan import REPLICAS

SOURCES = (*(f"replica {number}" for number in range(REPLICAS)), "rebuilt")
"""Who is asked for ratings and standings."""


@dataclass
class Command:
    """A move that a client sent. It has a `version` if it was acknowledged, and a `refusal` if it was refused."""

    match_id: str
    player_id: str
    seat: int
    request_id: str
    action: object
    version: int = 0
    refusal: str = ""
    answered: float = 0


@dataclass
class Stream:
    """All that one viewer was sent of one match. `seat` is None for a spectator."""

    title: str
    match_id: str
    way: str
    seat: int | None = None
    received: list = field(default_factory=list)
    """When each update came, in milliseconds on Redis's clock, and its bytes: messages would take far more memory."""

    def updates(self):
        kind = load_title(self.title).wire.message("Update")
        return ((time, kind.FromString(data)) for time, data in self.received)

    @contextmanager
    def changing(self, wanted):
        """Give the first update that is `wanted`, and keep the changes that are made to it."""
        index, time, update = next((n, time, each) for n, (time, each) in enumerate(self.updates()) if wanted(each))
        yield update
        self.received[index] = time, update.SerializeToString()


@dataclass
class Records:
    """The clients' side."""

    commands: list = field(default_factory=list)
    streams: list = field(default_factory=list)
    tables: dict = field(default_factory=dict)
    """The match that each table or ticket was said to have."""
    results: list = field(default_factory=list)
    """All that `WatchResults` sent, each after the time at which it came, as in a `Stream`."""
    errors: list = field(default_factory=list)
    """What the SDK raised, and whatever else stopped a client."""
    refusals: Counter = field(default_factory=Counter)
    """By reason: the failed calls and streams, most of which the SDK tried again."""
    faults: list = field(default_factory=list)
    notes: dict = field(default_factory=lambda: defaultdict(list))
    """By part: what it saw."""


@dataclass
class Evidence:
    """The clients' records, and the servers' side."""

    records: Records
    parts: tuple = ()
    """The names of those that must have happened."""
    logs: dict = field(default_factory=dict)
    """By match id: each entry of its stream, as (stream id, `MatchRecord`)."""
    archives: dict = field(default_factory=dict)
    """By match id: the records of a compacted log."""
    pointers: dict = field(default_factory=dict)
    """By match id: the checksum that Redis has of an archived match."""
    objects: dict = field(default_factory=dict)
    """By match id: the object with that checksum."""
    ledger: list = field(default_factory=list)
    exports: dict = field(default_factory=dict)
    ratings: dict = field(default_factory=dict)
    """By which of the `SOURCES` gave them: the ratings by (title, player id)."""
    standings: dict = field(default_factory=dict)
    """By who gave them: the `GetStandingsResponse`."""
    tournament_tables: list = field(default_factory=list)
    exits_unasked: list = field(default_factory=list)
    """For each process that ended by itself: whether it had started, and its last line."""

    @property
    def results(self):
        """The ledger's entries but for corrections and recomputed ratings."""
        return [entry for entry in self.ledger if entry.revision == 1]
