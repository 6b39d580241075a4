"""Leases the work that is due and sends it to the workers. Work whose lease runs out is sent again."""

import asyncio
import hmac
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import structlog
from redis import Redis

from tablestream.engine.application.cache import MatchCache
from tablestream.engine.domain.due_work import BotMove, Compaction, Deadline, Work, read_member
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.heartbeat import Heartbeat
from tablestream.engine.storage.log import MatchLog
from tablestream.infra import tasks
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.platform import Platform
from tablestream.infra.redis.failures import refusal_for

MAX_WAITING_TASKS = 20_000
"""In each of the broker's queues. While no worker runs, every lease that runs out adds another."""

_TRIM_EVERY = 500
_LEASE_AT_ONCE = 100
_MAX_UNSENT = 5000
_TOKEN_SECONDS = 900
_log = structlog.get_logger()


class Dispatcher:
    """Turns one title's due work into Celery tasks."""

    def __init__(
        self,
        platform: Platform,
        title_id: str,
        settings: EngineSettings,
        matches: MatchCache,
        log: MatchLog,
    ) -> None:
        self._tokens = platform.tokens
        self._ingress = platform.ingress
        self._title_id = title_id
        self._settings = settings
        self._matches = matches
        self._log = log
        self._broker = platform.settings
        self._celery = tasks.celery_app(platform.settings)
        # Celery's client blocks. A queue that is slow to take tasks holds up only its own thread.
        self._senders = {queue: ThreadPoolExecutor(1, queue) for queue in (tasks.BOT_QUEUE, tasks.TIMEOUT_QUEUE)}
        self._unsent = dict.fromkeys(self._senders, 0)
        self._published = dict.fromkeys(self._senders, 0)
        self._broker_away = False
        self._under_way: dict[Work, asyncio.Task[None]] = {}
        self._slots = asyncio.Semaphore(8)

    async def poll(self, heartbeat: Heartbeat) -> None:
        """Poll one heartbeat's partitions for due work, for ever."""
        while True:
            leased = await heartbeat.beat(_LEASE_AT_ONCE)
            deadlines = []
            for work in map(read_member, leased):
                if isinstance(work, Deadline):
                    deadlines.append(work)
                elif work not in self._under_way and len(self._under_way) < _MAX_UNSENT:
                    # These need the log, and must not hold up the next deadline.
                    self._under_way[work] = asyncio.create_task(self._attend(work))
            # An outage may have begun that is still too short to count. What is held back stays leased, and returns.
            if deadlines and await self._ingress.is_open():
                for deadline in deadlines:
                    self._send_timeout(deadline)
            if len(leased) < _LEASE_AT_ONCE:
                await asyncio.sleep(self._settings.poll_seconds)

    def send_bot_move(self, move: BotMove, state: MatchState) -> None:
        """Have a worker make an AI seat's move, with a token for that seat alone."""
        token, _ = self._tokens.issue(Caller(Role.BOT, move.match_id, move.tenure, move.seat), _TOKEN_SECONDS)
        # A chosen seed should give the same match again, so its bots' seeds are a one-way hash of it.
        salt = hmac.digest(state.seed, f"bot/{move.seat}".encode(), "sha256").hex() if state.info.seed_chosen else ""
        arguments = {"asked_version": move.asked_version, "carry_on": not state.limits.pace, "salt": salt}
        self._send(tasks.BOT_QUEUE, tasks.PLAY_SEAT, match_id=move.match_id, token=token, sent=time.time(), **arguments)

    async def close(self) -> None:
        """Stop. Whatever wasn't sent is still leased, and so will be sent later."""
        for task in list(self._under_way.values()):
            task.cancel()
        for sender in self._senders.values():
            sender.shutdown(wait=False, cancel_futures=True)

    def _send_timeout(self, deadline: Deadline) -> None:
        token, _ = self._tokens.issue(Caller(Role.TIMEKEEPER, deadline.match_id), _TOKEN_SECONDS)
        self._send(tasks.TIMEOUT_QUEUE, tasks.EXPIRE, match_id=deadline.match_id, token=token)

    async def _attend(self, work: BotMove | Compaction) -> None:
        try:
            async with self._slots:
                if isinstance(work, Compaction):
                    await self._log.compact(work)
                    return
                live = await self._matches.acquire(work.match_id)
                self._matches.release(live)
                self.send_bot_move(work, live.state)
        except Exception as error:
            _log.warning("due work failed", match_id=work.match_id, reason=refusal_for(error).reason)
        finally:
            del self._under_way[work]

    def _send(self, queue: str, task: str, **arguments: Any) -> None:
        if self._unsent[queue] >= _MAX_UNSENT:
            return
        self._unsent[queue] += 1
        arguments["title_id"] = self._title_id
        sending = asyncio.get_running_loop().run_in_executor(
            self._senders[queue], self._publish, queue, task, arguments
        )
        sending.add_done_callback(lambda done: self._sent(queue, done))

    def _publish(self, queue: str, task: str, arguments: dict[str, Any]) -> None:
        # Workers log this text in place of the arguments, which hold a token.
        self._celery.send_task(task, kwargs=arguments, queue=queue, kwargsrepr=arguments["match_id"])
        self._published[queue] += 1
        if self._published[queue] % _TRIM_EVERY == 0:
            # The newest are at the list's head. Whichever of the others is still wanted will be sent again.
            with Redis.from_url(tasks.broker_url(self._broker), socket_timeout=10, socket_connect_timeout=5) as broker:
                broker.ltrim(tasks.broker_prefix(self._broker) + queue, 0, MAX_WAITING_TASKS - 1)

    def _sent(self, queue: str, done: asyncio.Future[None]) -> None:
        self._unsent[queue] -= 1
        error = None if done.cancelled() else done.exception()
        if error is not None and not self._broker_away:
            _log.warning("the broker takes no tasks, so AI seats and timeouts wait", error=type(error).__name__)
        self._broker_away = error is not None
