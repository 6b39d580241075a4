"""Measures for how long a caller's work holds the event loop, and charges that to the caller."""

import types
from collections.abc import Coroutine, Generator
from contextvars import ContextVar
from time import perf_counter
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

_BURST_SECONDS = 5
"""A caller may save up their share of so many seconds."""
_LONGEST_STEP = 1.0
"""A longer step says more about the machine, which may have been suspended, than about the caller."""
_LEAST_CHARGE = 0.001
"""Shorter steps are added up first, since a move has a dozen of them."""


class Payer(Protocol):
    """Whatever time can be charged to."""

    def spend(self, seconds: float) -> None: ...


payer: ContextVar[Payer | None] = ContextVar("payer", default=None)
"""Who pays for the present task's work. A task inherits it from the one that started it."""


class CpuBudget:
    """A token bucket of processor time, which can be overdrawn, since a cost is known only afterwards."""

    __slots__ = ("_full_at", "_share", "overdrawn")

    def __init__(self, share: float) -> None:
        """It refills by `share` seconds a second."""
        self._share = share
        self._full_at = 0.0
        self.overdrawn = False
        """Whether it was when last charged. If not, nobody need wait, which each message asks."""

    def spend(self, seconds: float) -> None:
        """Take time out of it."""
        now = perf_counter()
        self._full_at = max(self._full_at, now) + seconds / self._share
        self.overdrawn = self._full_at - now > _BURST_SECONDS

    def wait_seconds(self, *, urgent: bool = False) -> float:
        """Return how long the caller's next work must wait. What is `urgent` may draw twice as much."""
        return max(0.0, self._full_at - perf_counter() - _BURST_SECONDS * (1 + urgent)) if self.overdrawn else 0.0


def spend(seconds: float) -> None:
    """Charge the present caller for work that `metered` can't see, such as another service's."""
    if (paying := payer.get()) is not None:
        paying.spend(seconds)


async def metered(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine, and charge the time from each of its awaits to the next to the present caller.

    A call's own task is metered already. Wrap the coroutine of any other task that works for a caller.
    """
    paying = payer.get()
    return await (work if paying is None else charged(work, paying))


@types.coroutine
def charged(work: Coroutine[Any, Any, T], paying: Payer) -> Generator[Any, Any, T]:
    """Await a coroutine, and charge each of its steps to `paying`."""
    resume = send = work.send
    value, owed = None, 0.0
    try:
        while True:
            owed -= perf_counter()
            try:
                awaited = resume(value)
            finally:
                value = None  # An exception that stayed here would refer to itself through its traceback.
                owed += perf_counter()
            if owed > _LEAST_CHARGE:
                paying.spend(min(owed, _LONGEST_STEP))
                owed = 0
            try:
                resume, value = send, (yield awaited)
            except BaseException as error:
                resume, value = work.throw, error
    except StopIteration as done:
        result: T = done.value
        return result
    finally:
        paying.spend(min(owed, _LONGEST_STEP))
