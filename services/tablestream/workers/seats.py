"""What a worker process knows of the AI seats that it carries."""

import time
from dataclasses import dataclass, field

from tablestream.client import Memory, Update
from tablestream.infra.seat_queue import SeatTask
from tablestream.rules.title import Title


@dataclass(eq=False, slots=True)
class Table:
    """One match's AI seats, with the task that brought them."""

    task: SeatTask
    sent: float
    """When the task was, in seconds since 1970."""
    title: Title
    seats: dict[int, "Seat"] = field(default_factory=dict)
    asked: float = field(default_factory=time.monotonic)
    """When one of them was last asked something."""
    moved: bool = False
    handed_back: bool = False

    @property
    def waiting(self) -> bool:
        """Whether a seat has a question to answer, or an answer on its way."""
        return any(seat.busy for seat in self.seats.values())


@dataclass(eq=False, slots=True)
class Seat:
    """One AI seat. It is told nothing that its own token doesn't show."""

    table: Table
    number: int
    salt: str
    memory: Memory
    due: float = 0
    """Since when its question has waited, in seconds since 1970."""
    question: Update | None = None
    answering: Update | None = None
    """The question that its last answer was for."""
    busy: bool = False
    """It waits its turn, is thinking, or has sent an answer."""
    heard: int = 0
    """The latest version that it has been sent."""
    answered: int = 0
    """The version that its last move made."""
    overtaken: int = 0
    """How many of its answers in a row came too late."""
    whole: bool = False
    """Whether all that it remembers has come from this watch, and none was lost: fetching it again wouldn't help."""

    @property
    def carried(self) -> bool:
        return self.table.seats.get(self.number) is self


def never_rests(task: SeatTask) -> bool:
    """Return whether a task's table has neither people nor a pace to wait for."""
    return task.carry_on and not task.people
