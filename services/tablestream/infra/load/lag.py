"""Knows when a process is too far behind to serve its players."""

from time import perf_counter

_STRAINED_SECONDS = 0.15
_LONGEST_STALL = 60.0
"""Clients leave a process that hangs for longer. If there was no other, the heartbeat's silence counts the rest."""


class Backlog:
    """What is known of a queue that can't be looked into, from a probe that passes through it now and then."""

    def __init__(self) -> None:
        self.since = float("inf")
        """When the probe that is in it joined. Whatever comes out before the probe has waited for longer."""
        self.standing_since = perf_counter()
        """When a probe last found it short."""
        self.taken = 0
        """How many calls have come out of it since the last probe did."""


class Lag:
    """How far behind a process is, and its latest stall: a time in which it was further behind than `limit` seconds.

    Times are those of `perf_counter`.
    """

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.waiting_since: dict[object, float] = {}
        """For each place where players can be kept waiting: since when the first of them has, if any does."""
        self._start = self._end = float("-inf")

    def seconds(self) -> float:
        """Return for how long the first of those who wait has."""
        now = perf_counter()
        return max(0.0, now - min(self.waiting_since.values(), default=now))

    @property
    def strained(self) -> bool:
        """Whether waits have grown so long that short rounds of the event loop matter more than cheap ones."""
        return self.seconds() > _STRAINED_SECONDS

    def waited(self, since: float) -> None:
        """Note that a player has been waiting from then until now."""
        if (now := perf_counter()) - since >= self.limit:
            # It lasts a little longer, so that the next look at a process that is still behind finds it unbroken.
            self.stalled(max(since, now - _LONGEST_STALL), now + self.limit / 2)

    def stalled(self, start: float, end: float) -> None:
        """Note a time in which some player can't be served. It may end in the future."""
        self._start = start if start > self._end + self.limit else min(start, self._start)
        self._end = max(end, self._end)

    def latest_stall(self) -> tuple[float, float]:
        """Return the start and end of the latest stall. Stalls that follow one another closely count as one."""
        if self.waiting_since:
            self.waited(min(self.waiting_since.values()))
        return self._start, self._end
