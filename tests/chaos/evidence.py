"""What the checker goes by: what clients wrote down as they played, and what was stored and served afterwards."""

from collections import defaultdict
from dataclasses import dataclass, field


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
class Records:
    """The clients' side."""

    commands: list = field(default_factory=list)
    updates: dict = field(default_factory=lambda: defaultdict(list))
    """By (match id, seat or None for a spectator): each update, without its view and decisions."""
    tables: dict = field(default_factory=dict)
    """The match that each table was said to have."""
    results: list = field(default_factory=list)
    """All that `WatchResults` sent."""
    errors: list = field(default_factory=list)
    """What the SDK raised, and whatever else stopped a client."""
    faults: list = field(default_factory=list)


@dataclass
class Evidence:
    """The clients' records, and the servers' side."""

    records: Records
    logs: dict = field(default_factory=dict)
    """By match id: each entry of its stream, as (stream id, `MatchRecord`)."""
    ledger: list = field(default_factory=list)
    exports: dict = field(default_factory=dict)
    ratings: dict = field(default_factory=dict)
    """By who gave them, such as `rebuilt`: the ratings by (title, player id)."""
    standings: dict = field(default_factory=dict)
    """By who gave them: the `GetStandingsResponse`."""
    tournament_tables: list = field(default_factory=list)
    exits_unasked: list = field(default_factory=list)
    """For each process that ended by itself: whether it had started, and its last line."""
