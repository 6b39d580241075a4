"""Leases the work that is due and sends it to the workers. Work whose lease runs out is sent again."""

import asyncio
import hmac
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import TypeVar

import structlog
from redis.exceptions import OutOfMemoryError

from tablestream.engine.application.archiver import Archiver
from tablestream.engine.application.cache import CacheHandle, MatchCache
from tablestream.engine.domain.due_work import (
    BotMove,
    Compaction,
    Deadline,
    Work,
    accounts_of,
    person_due_by,
    read_member,
)
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.heartbeat import Heartbeat
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.lru import LruCache
from tablestream.infra.platform import Platform
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.seat_queue import MAX_BACKLOG, SeatGrant, SeatQueue, SeatTask

T = TypeVar("T")

MAX_WAITING_TASKS = 20_000
"""In the queue of timeouts. While no worker runs, every lease that runs out adds another."""

_TRIM_EVERY = 500
_LEASE_AT_ONCE = 100
_MAX_UNSENT = 5000
_TOKEN_SECONDS = 900
_ADVANCE_SECONDS = 0.05
_REPEATS_A_SECOND = 20
"""Behind a long backlog, tasks of tables with no players are sent again at about this rate, not at every lease."""
_LONGEST_REST = 120
_log = structlog.get_logger()


class _BrokerAway(Exception):
    """The broker has failed a call, and that has been logged."""


class Dispatcher:
    """Turns one title's due work into Celery tasks."""

    def __init__(
        self,
        platform: Platform,
        title_id: str,
        settings: EngineSettings,
        matches: MatchCache,
        archiver: Archiver,
    ) -> None:
        self._tokens = platform.tokens
        self._ingress = platform.ingress
        self._title_id = title_id
        self._settings = settings
        self._matches = matches
        self._archiver = archiver
        self._broker = tasks.broker_client(platform.settings)
        self._timeout_queue = tasks.broker_prefix(platform.settings) + tasks.TIMEOUT_QUEUE
        self._celery = tasks.celery_app(platform.settings)
        self._seats = SeatQueue(platform.settings, self._celery)
        # Celery's client blocks. A queue that is slow to take tasks holds up only its own thread.
        self._senders = {queue: ThreadPoolExecutor(1, queue) for queue in (tasks.BOT_QUEUE, tasks.TIMEOUT_QUEUE)}
        self._replica = secrets.token_hex(6)
        self._at_home: LruCache[str, None] = LruCache(settings.cached_matches)
        """Matches with AI seats whose commands have lately come here."""
        self._rest_seconds = 0.0
        self._resting: LruCache[Work, float] = LruCache(2 * MAX_BACKLOG)
        """Until when the end of a lease is ignored, for work that waits far back in the backlog."""
        self._closed = False
        self._timeouts_sent = 0
        self._broker_away = False
        self._under_way: dict[object, dict[Work | None, asyncio.Task[None]]] = defaultdict(dict)
        self._slots = asyncio.Semaphore(8)

    async def poll(self, heartbeat: Heartbeat) -> None:
        """Poll one heartbeat's partitions for due work, for ever."""
        while True:
            try:
                leased = await heartbeat.beat(_LEASE_AT_ONCE)
            except OutOfMemoryError:
                await self._archiver.compact_due(heartbeat.partitions)
                raise
            deadlines = []
            for work in map(read_member, leased):
                if time.monotonic() < self._resting.get(work, 0):
                    continue
                if isinstance(work, Deadline):
                    deadlines.append(work)
                else:
                    self._start(self._attend, work)
            # An outage may have begun that is still too short to count. What is held back stays leased, and returns.
            if deadlines and await self._ingress.is_open():
                for deadline in deadlines:
                    self._start(self._send_timeout, deadline, heartbeat)
            if len(leased) < _LEASE_AT_ONCE:
                await asyncio.sleep(self._settings.poll_seconds)

    def stored(self, state: MatchState, moves: list[BotMove]) -> None:
        """Take note that this replica has stored a version of a match with AI seats, and send the tasks it needs."""
        self._at_home.put(state.id, None)
        for move in moves:
            self.send_bot_move(move, state)

    def send_bot_move(self, move: BotMove, state: MatchState, after_seconds: float = 0) -> None:
        """Have a worker make an AI seat's move, and carry the match's AI seats from then on."""
        if after_seconds:
            asyncio.get_running_loop().call_later(after_seconds, self.send_bot_move, move, state)
        elif not self._closed:
            self._start(self._send_bot_move, move, state)

    async def close(self) -> None:
        """Stop. Whatever wasn't sent is still leased, and so will be sent later."""
        self._closed = True
        for under_way in self._under_way.values():
            for task in list(under_way.values()):
                task.cancel()
        for sender in self._senders.values():
            sender.shutdown(wait=False, cancel_futures=True)
        self._seats.close()
        self._broker.close()

    def _note_backlog(self, size: int) -> None:
        """Work out how seldom a waiting task need be repeated. A backlog that is short may be one that was lost."""
        self._rest_seconds = min(size / _REPEATS_A_SECOND, _LONGEST_REST)
        if self._rest_seconds <= self._settings.lease_seconds:
            self._rest_seconds = 0
            self._resting.clear()

    def _start(self, job: Callable[..., Awaitable[None]], work: Work | None, *arguments: object) -> None:
        """Do a job in the background, unless it is under way for the same work. Each job has its own limit."""
        under_way = self._under_way[job]

        async def run() -> None:
            try:
                await job(work, *arguments)
            except _BrokerAway:
                pass
            except Exception as error:
                _log.warning("due work failed", match_id=work and work.match_id, reason=refusal_for(error).reason)
            finally:
                del under_way[work]

        if work not in under_way and len(under_way) < _MAX_UNSENT:
            under_way[work] = asyncio.create_task(run(), context=Context())  # No caller pays for it.

    async def _attend(self, work: BotMove | Compaction) -> None:
        # With only a few at once, a move that has just come due never finds many repeats ahead of it at the sender.
        async with self._slots:
            if isinstance(work, Compaction):
                await self._archiver.compact(work)
            else:
                async with CacheHandle(self._matches, work.match_id) as live:
                    await self._send_bot_move(work, live.state)

    async def _send_bot_move(self, move: BotMove, state: MatchState) -> None:
        asked = self._grant(state, move.seat, move.tenure)
        others = [
            self._grant(state, seat, occupant.since_version)
            for seat, occupant in enumerate(state.occupants)
            if occupant.bot_level and seat != move.seat
        ]
        rest = 0 if any(state.players) else self._rest_seconds
        task = SeatTask(
            title_id=self._title_id,
            match_id=move.match_id,
            token=asked.token,
            asked_version=move.asked_version,
            carry_on=not state.limits.pace,
            salt=asked.salt,
            seat=move.seat,
            people=state.has_people,
            accounts=accounts_of(state),
            lease_seconds=rest or self._settings.lease_seconds,
            others=tuple(others),
            replica=self._replica if move.match_id in self._at_home else "",
        )
        self._note_backlog(backlog := await self._call(tasks.BOT_QUEUE, self._seats.add, task))
        for work in (move, Deadline(move.match_id)) if rest and self._rest_seconds else ():
            self._resting.put(work, time.monotonic() + rest)
        if backlog:
            self._start(self._advance, None)

    def _grant(self, state: MatchState, seat: int, tenure: int) -> SeatGrant:
        token, _ = self._tokens.issue(Caller(Role.BOT, state.id, tenure, seat), _TOKEN_SECONDS)
        # A chosen seed should give the same match again, so its bots' seeds are a one-way hash of it.
        salt = hmac.digest(state.seed, f"bot/{seat}".encode(), "sha256").hex() if state.info.seed_chosen else ""
        return SeatGrant(seat, token, salt)

    async def _advance(self, _: None) -> None:
        """Keep a backlog moving. Workers do so as they take tasks, but one may die first, or be of an older release."""
        while True:
            await asyncio.sleep(_ADVANCE_SECONDS)
            self._note_backlog(backlog := await self._call(tasks.BOT_QUEUE, self._seats.advance))
            if not backlog:
                return

    async def _send_timeout(self, deadline: Deadline, heartbeat: Heartbeat) -> None:
        match_id = deadline.match_id
        if await self._call(tasks.TIMEOUT_QUEUE, self._seats.is_delayed, self._title_id, match_id):
            # An AI seat that only waits its turn gets no default move. The deadline returns when its lease ends.
            async with CacheHandle(self._matches, match_id) as live:
                await live.sync()
                if not person_due_by(live.state, heartbeat.now() + int(self._settings.lease_seconds * 1000)):
                    return
        token, _ = self._tokens.issue(Caller(Role.TIMEKEEPER, match_id), _TOKEN_SECONDS)
        await self._call(tasks.TIMEOUT_QUEUE, self._publish_timeout, match_id, token)

    def _publish_timeout(self, match_id: str, token: str) -> None:
        arguments = {"title_id": self._title_id, "match_id": match_id, "token": token}
        tasks.send(self._celery, tasks.TIMEOUT_QUEUE, tasks.EXPIRE, arguments)
        self._timeouts_sent += 1
        if self._timeouts_sent % _TRIM_EVERY == 0:
            # The newest are at the list's head. Whichever of the others is still wanted will be sent again.
            self._broker.ltrim(self._timeout_queue, 0, MAX_WAITING_TASKS - 1)

    async def _call(self, queue: str, call: Callable[..., T], *arguments: object) -> T:
        """Call the broker from a queue's thread."""
        try:
            result = await asyncio.get_running_loop().run_in_executor(self._senders[queue], call, *arguments)
        except tasks.BROKER_ERRORS as error:
            if not self._broker_away:
                _log.warning("the broker takes no tasks, so AI seats and timeouts wait", error=type(error).__name__)
            self._broker_away = True
            self._note_backlog(0)
            raise _BrokerAway from error
        self._broker_away = False
        return result
