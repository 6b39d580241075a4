"""Words what a player can do, short of resigning, about a match that others don't play. The server says when."""

from collections.abc import Sequence

from tablestream.api.v1 import engine_pb2, match_pb2
from tablestream.cli.terminal.wording import duration
from tablestream.client import Update

CALL_OFF = "Until every seat has moved, `calloff yes` ends the match, and it counts for nothing."


class WaysOut:
    """What one update allows the player who sees it. `now` is in seconds since 1970."""

    def __init__(self, info: match_pb2.MatchInfo, names: Sequence[str], update: Update, now: float) -> None:
        self._info = info
        self._names = names
        self._now = now
        self._player = info.seats[update.seat].player_id
        self.status = update.seats[update.seat]
        self._silent = [item for item in update.awaited if item.HasField("take_over_time")]
        if self.status.bot_level:
            self._silent = []

    def offers(self) -> list[str]:
        """Return a sentence for each command that would work now."""
        return [CALL_OFF] * self.status.can_call_off + self._against_absentees()

    def alerts(self) -> list[str]:
        """Return what is worth telling unasked."""
        at_risk = any(self._is_own(item) and self._wait(item) <= 0 for item in self._silent)
        warning = "You have been silent for so long that the others can have an AI take your seat. Move to keep it."
        return self._against_absentees() + [warning] * at_risk

    def walkover(self) -> str:
        """Return the offer of a walkover, with what it costs."""
        offer = "The other players have left, and `walkover yes` ends the match now."
        if any(seat.bot_level for seat in self._info.seats):
            return f"{offer} You would place below every AI that had a seat from the start, whatever the scores."
        return offer

    def take_overs(self) -> list[str]:
        """Return, for each other player who is awaited with no clock, whether or when their seat can be taken over."""
        return [self._take_over(item) for item in self._silent if not self._is_own(item)]

    def in_brief(self, awaited: engine_pb2.Awaited) -> str:
        """Return a few words on an awaited seat's silence, for the status line."""
        if awaited not in self._silent:
            return ""
        what = "can be taken over" if self._is_own(awaited) else f"`takeover {awaited.seat}`"
        return f"{what} in {duration(wait)}" if (wait := self._wait(awaited)) > 0 else f"{what} now"

    def _against_absentees(self) -> list[str]:
        due = [item for item in self._silent if not self._is_own(item) and self._wait(item) <= 0]
        return [self.walkover()] * self.status.can_claim_walkover + [self._take_over(item) for item in due]

    def _take_over(self, awaited: engine_pb2.Awaited) -> str:
        name, command = self._names[awaited.seat], f"`takeover {awaited.seat}`"
        if (wait := self._wait(awaited)) > 0:
            return f"If {name} stays silent for another {duration(wait)}, {command} will hand the seat to an AI."
        return f"{name} has been silent for too long: {command} hands the seat to an AI."

    def _is_own(self, awaited: engine_pb2.Awaited) -> bool:
        return self._info.seats[awaited.seat].player_id == self._player

    def _wait(self, awaited: engine_pb2.Awaited) -> float:
        return awaited.take_over_time.ToMilliseconds() / 1000 - self._now
