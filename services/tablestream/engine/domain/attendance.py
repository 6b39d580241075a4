"""Who has made each seat's decisions, and for how long the table has waited for each seat."""

from collections.abc import Sequence
from typing import Self

import msgspec

from tablestream.api.v1 import match_pb2
from tablestream.engine.domain.seats import Occupant, SeatState
from tablestream.infra.result_policy import missed_share


class Attendance(msgspec.Struct, gc=False):
    """Running totals, each by seat. They follow from any match's log, and aren't stored."""

    own: list[int]
    missed: list[int]
    relieved: list[int]
    awaited_ms: list[int]
    """Time in which several seats were awaited is split among them."""
    silent_ms: list[int]
    """For how long the seat has been awaited since it last answered, whoever has held it meanwhile."""

    @classmethod
    def empty(cls, seats: int) -> Self:
        """Return the totals of a match that hasn't begun."""
        return cls([0] * seats, [0] * seats, [0] * seats, [0] * seats, [0] * seats)

    def copy(self) -> "Attendance":
        return Attendance(self.own[:], self.missed[:], self.relieved[:], self.awaited_ms[:], self.silent_ms[:])

    @property
    def all_have_moved(self) -> bool:
        """Whether every seat has had a decision made, by whomever."""
        return 0 not in self.own or all(map(any, zip(self.own, self.missed, self.relieved, strict=True)))

    def wait(self, seats: Sequence[SeatState], milliseconds: int) -> None:
        """Count time in which the clocks ran."""
        awaited = [seat.seat for seat in seats if seat.asked_version]
        for seat in awaited:
            self.awaited_ms[seat] += milliseconds // len(awaited)
            self.silent_ms[seat] += milliseconds

    def answer(self, asked: SeatState, occupant: Occupant, *, by_player: bool) -> None:
        """Count the answer to a required decision. A window doesn't count, since letting one lapse costs nothing."""
        self.silent_ms[asked.seat] = 0
        if asked.window or not asked.asked_version:
            return
        if by_player:
            self.own[asked.seat] += 1
        elif occupant.occupancy == match_pb2.OCCUPANCY_RELIEVED:
            self.relieved[asked.seat] += 1
        else:
            self.missed[asked.seat] += 1

    def counts(self, seat: int) -> match_pb2.DecisionCounts:
        """Return a seat's totals as a result has them."""
        counts = match_pb2.DecisionCounts(own=self.own[seat], missed=self.missed[seat], relieved=self.relieved[seat])
        counts.missed_share = missed_share([counts])
        return counts
