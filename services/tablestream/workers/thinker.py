"""Thinks for one process's seats in turn. Searches have a thread of their own, so that they hold up no quicker seat."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from tablestream.client import Memory, Update
from tablestream.rules import Knowledge
from tablestream.workers.bots import BEHIND_SECONDS, Answer, choose, effort_after, thinking_seconds
from tablestream.workers.fair_queue import FairQueue
from tablestream.workers.seats import Seat

_BATCH_SECONDS = 0.005
"""Quick seats think for so long before the streams are served, so that their moves share a message."""
_STUCK_SECONDS = 10


class Thinker:
    """A seat waits `BEHIND_SECONDS` at most to search, and then plays as `greedy`. Long waits are the backlog's."""

    def __init__(self, act: Callable[[Seat, Answer], None], rested: Callable[[], None]) -> None:
        """`rested` is called when no more answers are about to come."""
        self._act = act
        self._rested = rested
        self._loop = asyncio.get_running_loop()
        self._quick, self._slow = FairQueue(), FairQueue()
        self._batch_due = False
        self._patience: dict[Seat, asyncio.TimerHandle] = {}
        self._thread = ThreadPoolExecutor(1, "search")
        self._search: asyncio.Future[Answer] | None = None
        self._search_began = 0.0

    def ask(self, seat: Seat) -> None:
        """Have a seat answer its question, if it has one and isn't busy already."""
        if seat.busy or (question := seat.question) is None or not seat.carried:
            return
        seat.busy = True
        if question.seats[seat.number].bot_level != "search":
            self._hurry(seat)
            return
        patience = min(seat.due + BEHIND_SECONDS - time.time(), thinking_seconds(question))
        self._patience[seat] = self._loop.call_later(max(0, patience), self._give_up_search, seat)
        self._slow.add(seat)
        self._search_next()

    async def unstuck(self) -> None:
        """Wait for a search that ignores its time limit. If it never ends, the task's own limit ends the process."""
        if self._search is not None and time.monotonic() - self._search_began > _STUCK_SECONDS:
            await asyncio.wait([self._search])

    def _hurry(self, seat: Seat) -> None:
        self._quick.add(seat)
        if not self._batch_due:
            self._batch_due = True
            self._loop.call_soon(self._think_quickly)

    def _think_quickly(self) -> None:
        ends = time.monotonic() + _BATCH_SECONDS
        while self._quick and time.monotonic() < ends:
            seat = self._quick.pop()
            if (question := _take_up(seat)) is not None:
                self._answer(seat, question, choose(seat.table.title, question, seat.memory.knowledge, seat.salt))
        self._batch_due = bool(self._quick)
        if self._batch_due:
            self._loop.call_soon(self._think_quickly)
        else:
            self._rested()

    def _give_up_search(self, seat: Seat) -> None:
        del self._patience[seat]
        self._slow.remove(seat)
        self._hurry(seat)

    def _search_next(self) -> None:
        while self._slow and self._search is None:
            seat = self._slow.pop()
            self._patience.pop(seat).cancel()
            if (question := _take_up(seat)) is not None:
                limits = effort_after(time.time() - seat.due), thinking_seconds(question, hurried=bool(self._slow))
                think = partial(choose, seat.table.title, question, _recalled(seat.memory), seat.salt, *limits)
                self._search, self._search_began = self._loop.run_in_executor(self._thread, think), time.monotonic()
                self._search.add_done_callback(partial(self._searched, seat, question))

    def _searched(self, seat: Seat, question: Update, search: asyncio.Future[Answer]) -> None:
        self._search = None
        self._answer(seat, question, search.result())
        self._rested()
        self._search_next()

    def _answer(self, seat: Seat, question: Update, answer: Answer) -> None:
        if seat.question is question and seat.carried:
            self._act(seat, answer)
        else:  # The match moved on during the search.
            seat.busy = False
            self.ask(seat)


def _recalled(memory: Memory) -> Callable[[], Knowledge]:
    """Read a memory now, for a search's thread: by the time that asks, the stream may have added to it."""
    knowledge: Future[Knowledge] = Future()
    try:
        knowledge.set_result(memory.knowledge())
    except Exception as error:
        knowledge.set_exception(error)
    return knowledge.result


def _take_up(seat: Seat) -> Update | None:
    seat.busy = seat.carried and seat.question is not None
    return seat.question if seat.busy else None
