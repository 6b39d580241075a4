"""Plays an AI seat with `GetMatch` and `Act`, for an engine of release 0.1.0, whose `Play` takes no AI seats."""

from functools import partial

from tablestream.client import ApiError, Match, Memory, Update
from tablestream.infra.lru import LruCache
from tablestream.infra.seat_queue import SeatTask
from tablestream.rules import Knowledge
from tablestream.workers.bots import choose, thinking_seconds

_memories: LruCache[tuple[str, str, int], Memory] = LruCache(256)


def play_turn(match: Match, task: SeatTask, effort: float) -> None:
    """Answer the task's question, if it still stands, and then those that the seat's own moves bring up."""
    ours = {task.asked_version}
    while True:
        update = match.get().update
        asked = next((entry.since_version for entry in update.awaited if entry.seat == update.seat), None)
        if asked is None or asked not in ours:
            return
        recall = partial(_recall, match, update)
        try:
            ours = {asked, match.act(*choose(match.title, update, recall, task.salt, effort, thinking_seconds(update)))}
        except ApiError as error:
            if error.reason != "STALE_DECISION":
                raise
        else:
            if not task.carry_on:
                return


def _recall(match: Match, update: Update) -> Knowledge:
    memory = _memories.get_or_add((match.title.id, match.id, update.seat), lambda: Memory(match.title))
    memory.add(update)
    if not memory.complete:
        # Up to this very version: the match may have moved on, but the options are these.
        memory.load(match.get(update.version, history_after=memory.version))
    return memory.knowledge()
