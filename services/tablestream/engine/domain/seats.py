"""What the engine keeps about a seat: who plays it, its clock, and how far its decisions have got."""

from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from tablestream.api.v1 import match_pb2
from tablestream.infra.result_policy import UNSTATED_SILENCE_SECONDS
from tablestream.rules import Asking


class Occupant(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """Who plays a seat. It changes only by the match's own events."""

    occupancy: match_pb2.Occupancy.ValueType
    bot_level: str = ""
    """Empty while the player holds the seat."""
    since_version: int = 1
    """When the seat last changed hands. An AI's token names this, and so dies with the next change."""
    left_version: int = 0
    """When an AI last took it from its player."""
    strikes: int = 0
    asking: Asking = Asking.BEFORE_HARM
    auto_answers: tuple[str, ...] = ()
    controls: int = 0
    """How many controls its player has used."""
    hinted: bool = False


@dataclass(frozen=True, slots=True)
class Limits:
    """A match's clock, in milliseconds."""

    allowance: int
    """0 for no clock."""
    bank: int
    window: int
    max_strikes: int
    pace: int
    silence: int
    """With no clock: how long a seat may be silent before the others can have it taken over."""

    @classmethod
    def of(cls, match: match_pb2.MatchInfo) -> "Limits":
        """Return the limits that a match was started with."""
        clock = match.clock
        durations = (duration.ToMilliseconds() for duration in (clock.allowance, clock.bank, clock.window))
        allowance, bank, window = durations
        silence = match.max_silence.ToMilliseconds() or UNSTATED_SILENCE_SECONDS * 1000
        return cls(allowance, bank, window, clock.max_strikes, match.bot_pace.ToMilliseconds(), silence)


class SeatState(msgspec.Struct, frozen=True, gc=False):
    """A seat's clock and open decisions: a `SeatRecord`, whose comments explain the fields. Time is passed in."""

    seat: int
    turn: int = 0
    allowance_ms: int = 0
    bank_ms: int = 0
    struck: bool = False
    running: bool = False
    deadline_ms: int = 0
    asked_version: int = 0
    window: bool = False
    required_listed: int = 0
    required_from: int = 0
    optional_listed: int = 0
    optional_from: int = 0

    def stopped(self, now: int) -> "SeatState":
        """Return it with no deadline, and the time that has run taken from the allowance first, then the bank."""
        if not self.running:
            return replace(self, deadline_ms=0)
        left = min(max(0, self.deadline_ms - now), self.allowance_ms + self.bank_ms)
        bank = min(self.bank_ms, left)
        return replace(self, running=False, deadline_ms=0, bank_ms=bank, allowance_ms=left - bank)

    def in_turn(self, turn: int, limits: Limits) -> "SeatState":
        """Return it with a full allowance, if the title's `turn` is a new one."""
        if self.turn == turn + 1:
            return self
        return replace(self, turn=turn + 1, allowance_ms=limits.allowance, struck=False)

    def started(self, now: int) -> "SeatState":
        """Return it spending its allowance and then its bank."""
        return replace(self, running=True, deadline_ms=now + self.allowance_ms + self.bank_ms)

    def with_more_bank(self, milliseconds: int) -> "SeatState":
        """Return it with time added, which also puts off a deadline that the bank is running towards."""
        deadline = self.deadline_ms + milliseconds if self.running else self.deadline_ms
        return replace(self, bank_ms=self.bank_ms + milliseconds, deadline_ms=deadline)

    def postponed(self, milliseconds: int) -> "SeatState":
        """Return it as if the last `milliseconds` hadn't passed."""
        return replace(self, deadline_ms=self.deadline_ms + milliseconds) if self.deadline_ms else self
