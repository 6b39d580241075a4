"""A worker's subscription to a match, for one AI seat that it carries."""

import asyncio
import time
from collections.abc import Callable

from tablestream.engine.domain import access
from tablestream.engine.domain.decisions import offers
from tablestream.engine.domain.due_work import pace_of
from tablestream.engine.domain.state import MatchState
from tablestream.engine.streaming.feed import Watcher
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.engine.streaming.updates import UpdateOptions, Updates
from tablestream.infra.auth.callers import Caller
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.rules import Seat

_MOST_HELD = 64


class BotWatcher(Watcher):
    """Holds versions back until the seat has to move. Only then does an update have a view and decisions.

    It ends before any version at which the seat is no longer the token's, and when the token does.
    """

    __slots__ = ("_asked", "_asking", "_caller", "_held", "_offered", "_pace_left", "_rested", "_timer", "began")

    def __init__(self, buffer: SendBuffer, caller: Caller, pace_left: Callable[[MatchState], float]) -> None:
        """`pace_left` gives the seconds for which the seat's move must still wait."""
        super().__init__(buffer, UpdateOptions(Seat(caller.seat), view=False, decisions=False))
        self.began = False
        self._asking = UpdateOptions(Seat(caller.seat))
        self._caller = caller
        self._pace_left = pace_left
        self._held: list[bytes] = []
        self._offered = b""
        """The decisions that the worker has been sent, while they stand."""
        self._asked = self._rested = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def unanswered_seconds(self) -> float:
        """For how long the worker has had a question."""
        return time.monotonic() - self._asked if self._offered else 0

    def check(self, state: MatchState) -> None:
        if self._caller.expires <= time.time():
            raise CommonReason.TOKEN_EXPIRED()
        access.seats_of(state, self._caller, "")

    def begin(self, updates: Updates, *, reset: bool = False, known: bool = False) -> None:
        self.began = True
        self._hold_or_ask(updates, reset)
        self._flush()  # The worker waits to hear that it has the seat.

    def tell(self, updates: Updates, reset: bool) -> None:
        state = updates.state
        if state.seats[self._caller.seat].optional_from == state.version:
            # An optional move can leave the seat's question standing, and so its deadline, by which the pace goes.
            self._rested = time.monotonic() + pace_of(state) / 1000
        self._hold_or_ask(updates, reset)

    def _hold_or_ask(self, updates: Updates, reset: bool) -> None:
        if self.done.is_set():
            return
        if self._timer is not None:
            self._timer.cancel()
        state, seat = updates.state, self._caller.seat
        try:
            self.check(state)
        except Refusal as refusal:
            self.fail(refusal.with_traceback(None))
            return
        if state.result is not None:
            self.done.set()
            return
        due = bool(state.seats[seat].deadline_ms)
        if due and (wait := max(self._pace_left(state), self._rested - time.monotonic())):
            due, self._timer = False, asyncio.get_running_loop().call_later(wait, self._hold_or_ask, updates, False)
        offered, full = offers(state)[seat].fields if due else b"", reset or len(self._held) >= _MOST_HELD
        asks = due and (offered != self._offered or full)
        if offered != self._offered:
            self._offered, self._asked = offered, time.monotonic()
        options = self._asking if asks else self.options
        self._held.append(updates.as_field(options._replace(reset=True) if reset else options))
        if asks or full:
            self._flush()

    def _flush(self) -> None:
        if self._held:
            self.buffer.put(b"".join(self._held))
            self._held.clear()
