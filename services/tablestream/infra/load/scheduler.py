"""Decides whose call runs next, and sheds those that would wait too long."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from enum import Enum, auto
from time import perf_counter
from typing import Any, TypeVar

from tablestream.infra.config.settings import LoadSettings
from tablestream.infra.errors import RETRY_AFTER, CommonReason, Refusal
from tablestream.infra.load.budget import CpuBudget, charged, payer
from tablestream.infra.load.lag import Backlog, Lag
from tablestream.infra.load.priority import Priority
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.failures import is_store_away
from tablestream.infra.telemetry.metrics import LATENCY_BOUNDS, Metrics

T = TypeVar("T")

#                    COMMAND, CONNECT, ORDINARY, BULK
IN_FLIGHT_A_CALLER = (8, 4, 4, 1)
WAITING_A_CALLER = (500, 500, 500, 64)
IN_FLIGHT = (512, 32, 64, 4)
MAX_WAITING = 10_000
"""With so many calls of one priority waiting, each caller may add only their first."""
FREE_SECONDS = 0.001
"""Each call's first millisecond isn't charged: the rate limit counts cheap calls."""

_MAX_CALLERS = 50_000
_COMMANDS_A_ROUND, _COMMANDS_A_STRAINED_ROUND = 64, 16
"""Many share their writes to Redis and to streams. But gRPC needs several rounds to hand over each new call."""
_ROUNDS_AN_ACCEPT = 6
_LONGEST_HOLD = 0.03
_ROUNDS_A_READ = 8
_SHED_A_ROUND = (16, 1, 1, 1)
"""Refusing takes time too, and a move needs a dozen rounds."""
_SWEEP_SECONDS = 0.05
_STUCK_SECONDS = 1.0
"""A call that runs for longer is waiting for a store, a service or its sender, and makes room for another."""
_CONGESTED_SECONDS = 0.1
_BURST_WAITS = 10
_RETURN_SPACING, _LATEST_RETURN = 0.01, 5.0


class Standing(Enum):
    """For whom a caller speaks."""

    PERSON = auto()
    APP = auto()
    """Many people: it gets larger limits, and up to half of the turns."""
    OURS = auto()
    """A service or a worker. Their own numbers bound what they ask, so they wait their turn but are never refused."""


class Share:
    """One caller's budget on this process, and their queue for each priority."""

    __slots__ = ("budget", "factor", "lanes", "refused", "standing")

    def __init__(self, standing: Standing, factor: int, cpu_share: float) -> None:
        self.standing = standing
        self.factor = factor
        self.budget = CpuBudget(cpu_share * factor)
        self.lanes: dict[Priority, _Lane] = {}
        self.refused = asyncio.Lock()

    async def keep_pace(self) -> None:
        """Hold a stream up while its caller is far over their budget."""
        if seconds := self.budget.wait_seconds(urgent=True):
            await asyncio.sleep(seconds)

    async def slow_down(self) -> None:
        """Pause a stream after refusing a message of it. A caller's refusals come a millisecond apart in all."""
        async with self.refused:
            await asyncio.sleep(0.001 + self.budget.wait_seconds(urgent=True))


class _Lane:
    """One caller's calls of one priority."""

    __slots__ = ("limit", "queue", "ready_since", "resting", "running", "share", "started", "turns_left", "waiting")

    def __init__(self, share: Share, queue: "_Queue") -> None:
        self.share = share
        self.queue = queue
        own, in_all = IN_FLIGHT_A_CALLER[queue.priority], IN_FLIGHT[queue.priority]
        self.limit = in_all if share.standing is Standing.OURS else min(own * share.factor, in_all // 2)
        self.waiting: deque[Turn] = deque()
        self.running = self.turns_left = 0
        self.ready_since = 0.0
        """When it joined its queue's round; 0 while it isn't in it."""
        self.resting = False
        self.started = 0.0
        """When its latest call did."""

    def rest_seconds(self) -> float:
        return self.share.budget.wait_seconds(urgent=self.queue.priority is Priority.COMMAND)


class _Queue:
    """All calls of one priority. Callers take turns."""

    def __init__(self, priority: Priority, metrics: Metrics) -> None:
        self.priority = priority
        self.round: deque[_Lane] = deque()
        """The lanes whose first call waits for nothing but the process."""
        self.waiting: OrderedDict[Turn, float] = OrderedDict()
        self.running: OrderedDict[Turn, float] = OrderedDict()
        """Both have their oldest first, with the time at which it joined."""
        self.standing_since = self.next_return = 0.0
        self.starts_left = 1
        """In this round of the event loop."""
        label = priority.label
        meaning = "How long a call waited for its turn, whether it then ran or was shed."
        self.waits = metrics.histogram("queue_seconds", meaning, LATENCY_BOUNDS, priority=label)
        metrics.gauge("calls_waiting", "Calls that wait for their turn.", priority=label).set_function(
            self.waiting.__len__
        )
        meaning = "Calls refused because the process was overloaded, or their caller had had their share."
        self.shed = {why: metrics.counter("shed", meaning, priority=label, cause=why) for why in ("overload", "share")}

    def has_room(self, now: float) -> bool:
        if len(self.running) >= IN_FLIGHT[self.priority] and now - next(iter(self.running.values())) > _STUCK_SECONDS:
            self.running.popitem(last=False)
        return len(self.running) < IN_FLIGHT[self.priority]


class Turn:
    """One call's place: waiting, and then in flight."""

    __slots__ = ("arrived", "free", "granted", "lane", "patient", "scheduler", "share")
    granted: asyncio.Future[None]

    def __init__(self, scheduler: "CallScheduler", share: Share, arrived: float, *, patient: bool) -> None:
        self.patient = patient or share.standing is Standing.OURS
        self.scheduler = scheduler
        self.share = share
        self.arrived = arrived
        """When the call reached this process, by `perf_counter`."""
        self.free = FREE_SECONDS
        self.lane: _Lane | None = None
        """Set while it waits or is in flight."""

    def spend(self, seconds: float) -> None:
        """Charge the call's caller."""
        self.free -= seconds
        if self.free < 0:
            self.share.budget.spend(-self.free)
            self.free = 0


class CallScheduler:
    """Admission control for one event loop.

    It starts only a few calls in each round of the loop, so that rounds stay short and all waiting is done here, where
    it can be ordered and measured. Callers take turns within a priority.
    """

    def __init__(self, settings: LoadSettings, metrics: Metrics) -> None:
        self.lag = Lag(2 * settings.max_wait_seconds)
        self._settings = settings
        self._shares: LruCache[Hashable, Share] = LruCache(_MAX_CALLERS)
        self._queues = [_Queue(priority, metrics) for priority in Priority]
        self._loop = asyncio.get_running_loop()
        self._round = self._accepted_in_round = 0
        self._round_due = self._sweep_due = False
        self._held_since = 0.0

    def share_of(self, who: Hashable, standing: Standing = Standing.PERSON) -> Share:
        """Return a caller's share of this process."""
        if (share := self._shares.get(who)) is not None:
            self._shares.move_to_end(who)
            return share
        factor = {Standing.PERSON: 1, Standing.APP: self._settings.app_factor, Standing.OURS: 1_000_000}[standing]
        self._shares.put(who, share := Share(standing, factor, self._settings.cpu_share))
        return share

    def accepted(self, share: Share, priority: Priority, backlog: Backlog) -> None:
        """Note a call that gRPC has handed over, and shed it if it has waited too long in gRPC's `backlog`."""
        self._accepted_in_round, now = self._round, perf_counter()
        # Opening a stream costs little more than refusing it, and a player who is refused can only try again.
        sheddable = priority is not Priority.CONNECT and share.standing is not Standing.OURS
        if sheddable and backlog.since < self._latest(backlog.standing_since, now):
            raise self._overloaded(self._queues[priority], backlog.since, now)

    def count_shed(self, priority: Priority, *, overload: bool) -> None:
        """Count a call that another limit has refused before it could wait here."""
        self._queues[priority].shed["overload" if overload else "share"].inc()

    async def run(
        self,
        share: Share,
        priority: Priority,
        work: Callable[[], Coroutine[Any, Any, T]],
        arrived: float = 0,
        *,
        patient: bool = False,
    ) -> T:
        """Wait for a turn, do the work, and charge the caller for it. Or else raise the refusal that sheds it.

        `patient` work is never shed. It is for what is bounded otherwise, such as the next step of an open stream.
        """
        turn = Turn(self, share, arrived or perf_counter(), patient=patient)
        paid_before = payer.set(turn)
        try:
            if (granted := self._join(turn, priority)) is not None:
                await granted
            return await charged(work(), turn)
        except Exception as error:
            # As with a `FailFastLock`: the caller's other calls would only time out in their turn.
            while turn.lane is not None and turn.lane.waiting and is_store_away(error):
                self._turn_away(turn.lane.waiting[0], CommonReason.STORE_UNAVAILABLE())
            raise
        finally:
            self._leave(turn)
            payer.reset(paid_before)

    async def change_priority(self, turn: Turn, priority: Priority) -> None:
        """Give up a turn, and wait for one of another priority."""
        if turn.lane is not None and turn.lane.queue.priority is not priority:
            self._leave(turn)
            if (granted := self._join(turn, priority)) is not None:
                await granted

    async def after_commands(self) -> None:
        """Wait until every command that now waits for the process, not for its own caller, is started or shed."""
        waiting, now = self._queues[Priority.COMMAND].waiting, perf_counter()
        # At most a call's longest wait.
        while any(at < now and turn.lane and turn.lane.ready_since for turn, at in waiting.items()):  # noqa: ASYNC110
            await asyncio.sleep(_SWEEP_SECONDS)

    def _join(self, turn: Turn, priority: Priority) -> Awaitable[None] | None:
        share, queue, now = turn.share, self._queues[priority], perf_counter()
        lane = share.lanes.get(priority) or share.lanes.setdefault(priority, _Lane(share, queue))
        most = WAITING_A_CALLER[priority] * share.factor
        if lane.waiting and (len(lane.waiting) >= most or len(queue.waiting) >= MAX_WAITING) and not turn.patient:
            raise self._refusal(lane, now, now)
        turn.lane = lane
        first = not (queue.round or lane.waiting) and lane.running < lane.limit
        if first and queue.starts_left and queue.has_room(now) and not lane.rest_seconds():
            self._start(turn, lane, now, now)
            return None
        if not queue.waiting:
            queue.standing_since = now
        turn.granted = self._loop.create_future()
        queue.waiting[turn] = now
        lane.waiting.append(turn)
        self._offer(lane, now)
        if not self._sweep_due:
            self._sweep_due = True
            self._loop.call_later(_SWEEP_SECONDS, self._sweep)
        return turn.granted

    def _leave(self, turn: Turn) -> None:
        if (lane := turn.lane) is None:
            return
        turn.lane, queue = None, lane.queue
        if queue.waiting.pop(turn, None) is not None:
            lane.waiting.remove(turn)
            return
        queue.running.pop(turn, None)
        lane.running -= 1
        if lane.waiting:
            self._offer(lane, perf_counter())
        if queue.round:
            self._next_round_soon()

    def _start(self, turn: Turn, lane: _Lane, joined: float, now: float) -> None:
        queue = lane.queue
        queue.starts_left -= 1
        queue.running[turn] = now
        queue.waits.observe(now - joined)
        lane.running += 1
        lane.started = now
        self._next_round_soon()

    def _offer(self, lane: _Lane, now: float, *, rested: bool = False) -> None:
        """Put a lane into its queue's round, if only the process keeps its first call waiting."""
        lane.resting = lane.resting and not rested
        if lane.ready_since or lane.resting or not lane.waiting or lane.running >= lane.limit:
            return
        if seconds := lane.rest_seconds():
            lane.resting = True
            self._loop.call_later(seconds + 0.001, lambda: self._offer(lane, perf_counter(), rested=True))
            return
        queue, lane.ready_since = lane.queue, now
        lane.turns_left = 1 if lane.share.standing is Standing.PERSON else max(1, len(queue.round))
        queue.round.append(lane)
        self._note_lag(queue)
        self._next_round_soon()

    def _next_round_soon(self) -> None:
        if not self._round_due:
            self._round_due = True
            self._loop.call_soon(self._next_round)

    def _next_round(self) -> None:
        self._round_due = False
        self._round += 1
        now = perf_counter()
        commands = _COMMANDS_A_STRAINED_ROUND if self.lag.strained else _COMMANDS_A_ROUND
        others_wait = held = self._holds_commands(now)
        for queue in self._queues:
            queue.starts_left = 1 if queue.priority is not Priority.COMMAND else 0 if held else commands
            if not queue.round:
                continue
            if others_wait and queue.priority > Priority.CONNECT and self._round % _ROUNDS_A_READ:
                queue.starts_left = 0
            if not queue.starts_left and held:
                self._loop.call_later(0.001, self._next_round_soon)
            elif not queue.starts_left:
                self._next_round_soon()
            while queue.round and queue.starts_left and queue.has_room(now):
                self._start_first(queue, now)
            others_wait = others_wait or bool(queue.round and not queue.starts_left)
            self._note_lag(queue)

    def _holds_commands(self, now: float) -> bool:
        """Return whether a backlog of commands pauses for players who are connecting, whom full rounds would starve."""
        commands, connects = self._queues[Priority.COMMAND], self._queues[Priority.CONNECT]
        connecting = connects.round or self._round - self._accepted_in_round <= _ROUNDS_AN_ACCEPT
        if connecting and len(commands.round) > _COMMANDS_A_STRAINED_ROUND and now - self._held_since < _LONGEST_HOLD:
            return True
        self._held_since = now
        return False

    def _latest(self, standing_since: float, now: float) -> float:
        """Return the time before which a waiting call is overdue.

        A burst gets more patience than a queue that never empties, as in CoDel.
        """
        burst_seconds = self._settings.max_wait_seconds * _BURST_WAITS
        return now - (self._settings.max_wait_seconds if now - standing_since > burst_seconds else burst_seconds)

    def _start_first(self, queue: _Queue, now: float) -> None:
        lane = queue.round[0]
        if lane.waiting:
            turn = lane.waiting.popleft()
            joined = queue.waiting.pop(turn)
            if lane.share.standing is Standing.PERSON:  # Or a player could think while their own calls hold a move up.
                turn.arrived += max(0, lane.ready_since - joined)
            self._start(turn, lane, joined, now)
            if not turn.granted.done():  # A call that was cancelled leaves in a moment.
                turn.granted.set_result(None)
            lane.turns_left -= 1
        if not (lane.waiting and lane.turns_left and lane.running < lane.limit):
            if queue.priority <= Priority.CONNECT:
                self.lag.waited(lane.ready_since)
            queue.round.popleft().ready_since = 0
            self._offer(lane, now)

    def _note_lag(self, queue: _Queue) -> None:
        if queue.round and queue.priority <= Priority.CONNECT:
            self.lag.waiting_since[queue] = queue.round[0].ready_since
        else:
            self.lag.waiting_since.pop(queue, None)

    def _sweep(self) -> None:
        """Shed what has waited too long."""
        now = perf_counter()
        more = False
        for queue, most in zip(self._queues, _SHED_A_ROUND, strict=True):
            latest, overdue = self._latest(queue.standing_since, now), list[Turn]()
            for turn, joined in queue.waiting.items():
                if joined > latest or len(overdue) == most:
                    break
                if not turn.patient:
                    overdue.append(turn)
            for turn in overdue:
                assert turn.lane is not None
                self._turn_away(turn, self._refusal(turn.lane, queue.waiting[turn], now))
            more = more or len(overdue) == most
        self._next_round_soon()  # A call in flight may have become stuck.
        self._sweep_due = any(queue.waiting for queue in self._queues)
        if self._sweep_due:
            self._loop.call_later(0 if more else _SWEEP_SECONDS, self._sweep)

    def _turn_away(self, turn: Turn, refusal: Refusal) -> None:
        self._leave(turn)
        if not turn.granted.done():
            turn.granted.set_exception(refusal)

    def _refusal(self, lane: _Lane, joined: float, now: float) -> Refusal:
        queue, rest = lane.queue, lane.rest_seconds()
        queue.waits.observe(now - joined)
        congested = queue.round and now - queue.round[0].ready_since > _CONGESTED_SECONDS
        # An app's calls are many people's. If they are getting through and still queue, the process is too slow.
        outrun = lane.share.standing is Standing.APP and now - lane.started < _CONGESTED_SECONDS
        if rest or not (congested or outrun):
            queue.shed["share"].inc()
            wait_ms = round(1000 * (rest + self._settings.max_wait_seconds))
            message = f"Your calls have had their share of this server. Send fewer at once, or wait {wait_ms} ms."
            return CommonReason.RATE_LIMITED(message, **{RETRY_AFTER: wait_ms})
        return self._overloaded(queue, joined, now)

    def _overloaded(self, queue: _Queue, joined: float, now: float) -> Refusal:
        queue.shed["overload"].inc()
        # Each is told to come back a little after the one before, so that refusing stays a small part of the work.
        queue.next_return = min(max(queue.next_return, now) + _RETURN_SPACING, now + _LATEST_RETURN)
        if queue.priority <= Priority.CONNECT:
            self.lag.stalled(joined, queue.next_return + self.lag.limit)
        wait_ms = round(1000 * (queue.next_return - now))
        return CommonReason.CONTENDED(f"The server is overloaded. Try again in {wait_ms} ms.", **{RETRY_AFTER: wait_ms})


def arrival() -> float:
    """Return when the present call reached this process, by `perf_counter`."""
    return turn.arrived if isinstance(turn := payer.get(), Turn) else perf_counter()


def arrived_later(seconds: float) -> None:
    """Note that the present call spent so long waiting for its own sender."""
    if isinstance(turn := payer.get(), Turn):
        turn.arrived += seconds


async def lower_priority(priority: Priority = Priority.BULK) -> None:
    """Have the present call wait for a turn of a lower priority, now that its request has proved to be a dear one.

    It can be shed here, so await this before changing anything, and hold no lock.
    """
    if isinstance(turn := payer.get(), Turn) and turn.share.standing is not Standing.OURS:
        await turn.scheduler.change_priority(turn, priority)
