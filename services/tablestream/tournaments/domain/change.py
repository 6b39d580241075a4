"""Collects the events that one command will write. Every decision uses it, and so needs no I/O and no clock."""

from random import Random
from typing import Any

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent as Event
from tablestream.api.v1.control_pb2 import Control
from tablestream.infra.eventlog.idempotency import Receipt
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.state import FORMAT_VERSION, State


class Change:
    """The log entry that one command is building. A decision reads `state`, which stays as it is, and adds events."""

    def __init__(self, state: State, now: int, chance: Random) -> None:
        """`chance` draws deals, lots and codes, so in a service it is the system's generator."""
        self.state = state
        self.now = now
        self.chance = chance
        self.entry = TournamentEntry(format_version=FORMAT_VERSION, time=now)
        self._errands = state.errands_given

    def add(self, **kind: Any) -> Event:
        """Add an event, given as the field of `TournamentEvent` that it is."""
        return self.entry.events.add(**kind)

    def errand(self, match_id: str, **kind: Any) -> None:
        """Add an errand: a call about a match, which is made to another service once this change is stored."""
        self._errands += 1
        self.add(errand_given={"id": self._errands, "match_id": match_id, **kind})

    def control(self, match_id: str, seat: int | None = None, **kind: Any) -> None:
        """Add an errand that sends a match a control."""
        self.errand(match_id, control=Control(**kind), seat=seat)

    def repeats(self, receipt: Receipt) -> bool:
        """Return whether this request has been carried out. If not, it is noted with this change."""
        if receipt.key:
            self.entry.request_key, self.entry.request_hash = receipt.key, receipt.content
        earlier = self.state.requests.get(receipt.key)
        # A hash is gone if the request named a player who has since been deleted.
        return receipt.repeats(None if earlier is None else earlier.hash or receipt.content)

    def refuse_if_over(self) -> None:
        """Refuse what makes sense only while the tournament goes on."""
        if self.state.over:
            raise TournamentReason.TOURNAMENT_OVER()
