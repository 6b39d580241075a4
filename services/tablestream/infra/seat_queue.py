"""Fair queueing of AI seats' tasks: tables with people go first, and accounts take turns.

Celery's queue is first in, first out, so it is given a task only while it is empty. The rest wait in a backlog beside
it, in the broker, which all titles, engines and workers share.
"""

import time
from typing import Any

import msgspec
from celery import Celery

from tablestream.infra import tasks
from tablestream.infra.config.settings import BrokerSettings
from tablestream.infra.redis.lua import Script

MAX_BACKLOG = 20_000
"""Beyond this, only an account's first few tasks get in, and beyond twice this none. Leases bring the others again."""

_DELAYED_LEASES = 3
"""A task that has to wait marks its match as delayed for so many leases, and again whenever its lease ends."""
_ADVANCE = Script(__file__, "seat_queue.lua")


class SeatGrant(msgspec.Struct, frozen=True):
    """What a worker needs to play one AI seat. The token is good for that seat alone."""

    seat: int
    token: str
    salt: str


class SeatTask(msgspec.Struct, frozen=True, kw_only=True):
    """The arguments of `PLAY_SEAT`, but for `sent`. Those with defaults are missing from an older engine's tasks."""

    title_id: str
    match_id: str
    token: str
    asked_version: int
    carry_on: bool
    salt: str
    seat: int | None = None
    people: bool = False
    """Whether a person is playing at the table."""
    accounts: tuple[str, ...] = ("",)
    """It uses a turn of one of these: the one with the fewest tasks waiting."""
    lease_seconds: float = 10
    others: tuple[SeatGrant, ...] = ()
    """The match's other AI seats, which the same worker carries."""
    replica: str = ""
    """Names the engine process that the match's commands go to, if the sender knows."""


def backlog_key(settings: BrokerSettings) -> str:
    """Return the name of the hash that holds the backlog's tasks."""
    return f"{_prefix(settings)}tasks"


def _prefix(settings: BrokerSettings) -> str:
    return f"{tasks.broker_prefix(settings)}seats:"


def _id(task: SeatTask) -> str:
    return f"{task.title_id}:{task.match_id}:{task.seat}:{'people' if task.people else 'ai'}"


class SeatQueue:
    """The way into the `bots` queue. Its methods block, and raise one of `tasks.BROKER_ERRORS` if the broker is away.

    A task can be lost here as anywhere in the broker: the engine's lease brings it again.
    """

    def __init__(self, settings: BrokerSettings, celery: "Celery[Any]") -> None:
        self._celery = celery
        self._broker = tasks.broker_client(settings)
        self._script = self._broker.register_script(_ADVANCE.source)
        self._prefix = _prefix(settings)
        self._backlog = backlog_key(settings)
        self._queue = tasks.broker_prefix(settings) + tasks.BOT_QUEUE

    def add(self, task: SeatTask) -> int:
        """Put a task behind its account's others, or in the place of one that its seat has waiting; and `advance`."""
        match, kind = f"{task.title_id}:{task.match_id}", "people" if task.people else "ai"
        mark_ms = int(_DELAYED_LEASES * task.lease_seconds * 1000)
        return self._run(_id(task), msgspec.json.encode(task), match, kind, MAX_BACKLOG, mark_ms, *task.accounts)

    def advance(self) -> int:
        """Send the next task if Celery's queue is empty, and return how many are left in the backlog."""
        return self._run()

    def begun(self, task: SeatTask) -> None:
        """Take note that a worker has begun a task, and `advance`."""
        if task.people:
            self._broker.srem(f"{self._prefix}people_sent", _id(task))
        self.advance()

    def people_wait(self) -> bool:
        """Return whether a task of a table with people is waiting. Never raises."""
        try:
            return bool(self._broker.exists(f"{self._prefix}round:people", f"{self._prefix}people_sent"))
        except tasks.BROKER_ERRORS:
            return False

    def is_delayed(self, title_id: str, match_id: str) -> bool:
        """Return whether one of a match's tasks has lately been waiting its turn, behind workers that are working."""
        return bool(self._broker.exists(f"{self._prefix}delayed:{title_id}:{match_id}", f"{self._prefix}working") == 2)

    def close(self) -> None:
        """Close the connections."""
        self._broker.close()

    def _run(self, *task: str | bytes | int) -> int:
        left, *taken = self._script([self._queue], [self._prefix, time.time(), *task])
        if taken:
            arguments = msgspec.json.decode(taken[0]) | {"sent": float(taken[1])}
            tasks.send(self._celery, tasks.BOT_QUEUE, tasks.PLAY_SEAT, arguments)
        return int(left)
