"""Plays an AI seat, knowing only what that seat is shown."""

import time
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import structlog
from google.protobuf.message import Message

from tablestream.ai.levels import make_bot
from tablestream.client import ApiError, Match, Memory, Update
from tablestream.infra.lru import LruCache
from tablestream.rules import Knowledge

_REMEMBERED_SEATS = 256
_PROMPT_SECONDS = 0.25
_BEHIND_SECONDS = 2
_MAX_THINKING_SECONDS = 3
_HURRIED_THINKING_SECONDS = 0.2
_SLICE_SECONDS = 0.05
"""After so long, a task starts no further decision while others wait."""
_log = structlog.get_logger()


def effort_after(waited_seconds: float) -> float:
    """Return how hard to think about a task that waited so long: less as the queue grows, so that it shrinks again."""
    return min(1, max(0, (_BEHIND_SECONDS - waited_seconds) / (_BEHIND_SECONDS - _PROMPT_SECONDS)))


def _thinking_seconds(update: Update, *, hurried: bool) -> float:
    deadline = next(entry.deadline for entry in update.awaited if entry.seat == update.seat)
    most = _HURRIED_THINKING_SECONDS if hurried else _MAX_THINKING_SECONDS
    return min(most, max(0.0, deadline.ToMilliseconds() / 1000 - time.time()) / 4)


class Question(NamedTuple):
    """A seat's required decision, by the version at which it was asked."""

    seat: int
    asked_version: int


class SeatPlayer:
    """Plays AI seats in one worker process. It remembers the latest seats, so as not to fetch their history again."""

    def __init__(self) -> None:
        self._memories: LruCache[tuple[str, str, int], Memory] = LruCache(_REMEMBERED_SEATS)

    def play(
        self,
        match: Match,
        asked_version: int,
        *,
        carry_on: bool,
        salt: str,
        effort: float,
        seat: int | None = None,
        others_wait: Callable[[], bool] = lambda: False,
    ) -> Question | None:
        """Answer the question that the seat was asked at a version, if it still stands; then perhaps its next ones.

        Any question that somebody else's move brings up has a task of its own. If this one makes way for others, it
        returns the question that it left, which then needs a new task.
        """
        ours, slice_ends, moved = {asked_version}, time.monotonic() + _SLICE_SECONDS, False
        while True:
            update = self._latest(match, seat)
            seat = update.seat
            asked = next((entry.since_version for entry in update.awaited if entry.seat == seat), None)
            if asked is None or asked not in ours:
                return None
            hurried = others_wait()
            if hurried and moved and time.monotonic() >= slice_ends:
                return Question(seat, asked)
            seconds = _thinking_seconds(update, hurried=hurried)
            try:
                ours = {asked, match.act(*self._choose(match, update, salt, effort, seconds))}
            except ApiError as error:
                if error.reason != "STALE_DECISION":
                    raise
            else:
                if not carry_on:
                    return None
                moved = True

    def _latest(self, match: Match, seat: int | None) -> Update:
        """Return the seat's update. If the seat is remembered, the same call brings what has happened since."""
        if seat is None or (memory := self._memories.get((match.title.id, match.id, seat))) is None:
            return match.get().update
        memory.load(snapshot := match.get(history_after=memory.version))
        return snapshot.update

    def _choose(
        self, match: Match, update: Update, salt: str, effort: float, seconds: float
    ) -> tuple[str, int | Message]:
        required = update.decisions[0]
        try:
            latest = Memory(match.title)
            latest.add(update)
            decisions = latest.decisions()
            bot = make_bot(update.seats[update.seat].bot_level, match.title, effort=effort, seconds=seconds)
            rng = Random(salt + required.id if salt else None)
            action = bot.choose(decisions, lambda: self._recall(match, update), rng)
            offered, decision = next(
                pair for pair in zip(update.decisions, decisions, strict=True) if action in pair[1].options
            )
            return offered.id, decision.options.index(action)
        except ApiError:
            raise
        except Exception:
            _log.exception("an AI seat failed, and makes the default move", match_id=match.id)
            return required.id, required.default_index

    def _recall(self, match: Match, update: Update) -> Knowledge:
        memory = self._memories.get_or_add((match.title.id, match.id, update.seat), lambda: Memory(match.title))
        memory.add(update)
        if not memory.complete:
            # Up to this very version: the match may have moved on, but the options are these.
            snapshot = match.get(update.version, history_after=memory.version)
            memory.load(snapshot)
        return memory.knowledge()
