"""What one command is about to write: the means by which every decision is made, with no I/O and no clock."""

from random import Random
from typing import Any

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent as Event
from tablestream.api.v1.control_pb2 import Control
from tablestream.infra.errors import CommonReason
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.state import FORMAT_VERSION, State


class Change:
    """A decision reads `state`, which stays as it is, and adds events to `entry`."""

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
        """Have another service do something about a match, once this change is stored."""
        self._errands += 1
        self.add(errand_given={"id": self._errands, "match_id": match_id, **kind})

    def control(self, match_id: str, seat: int | None = None, **kind: Any) -> None:
        """Have a match sent a control."""
        self.errand(match_id, control=Control(**kind), seat=seat)

    def repeats(self, request_key: bytes, request_hash: bytes) -> bool:
        """Return whether this request has been carried out. If not, it is noted with this change."""
        earlier = self.state.requests.get(request_key)
        if earlier is not None and earlier.hash != request_hash:
            raise CommonReason.REQUEST_ID_REUSED()
        if request_key:
            self.entry.request_key, self.entry.request_hash = request_key, request_hash
        return earlier is not None

    def refuse_if_over(self) -> None:
        """Refuse what makes sense only while the tournament goes on."""
        if self.state.over:
            raise TournamentReason.TOURNAMENT_OVER()
