"""Carries out every command in three steps: decide, append, publish."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TypeAlias

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.engine.application.dispatcher import Dispatcher
from tablestream.engine.application.live import LiveMatch
from tablestream.engine.application.metrics import EngineMetrics
from tablestream.engine.domain import commands
from tablestream.engine.domain.chains import finish_all
from tablestream.engine.domain.decisions import ListedEarlier
from tablestream.engine.domain.due_work import bot_moves, pace_of, schedule
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage.heartbeat import Heartbeat
from tablestream.infra.auth.callers import Caller
from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.idempotency import NO_RECEIPT, Receipt
from tablestream.infra.load.scheduler import arrival

_LEAST_EXTENSION_MS = 2000

Decide: TypeAlias = Callable[[PendingVersion], None]
"""Fills in a match's next version, or raises a `Refusal`."""


class CommandHandler:
    """Carries out moves and controls, with optimistic concurrency.

    It decides on the cached state, and the log's version check says whether that was the latest.
    """

    def __init__(
        self,
        settings: EngineSettings,
        heartbeats: list[Heartbeat],
        dispatcher: Dispatcher,
        metrics: EngineMetrics,
        compaction_seconds: float,
    ) -> None:
        self._metrics = metrics
        self._heartbeats = heartbeats
        self._dispatcher = dispatcher
        self._bot_deadline_ms = int(settings.bot_deadline_seconds * 1000)
        self.lease_ms = int(settings.lease_seconds * 1000)
        self._compaction_ms = int(compaction_seconds * 1000)

    def now(self, live: LiveMatch) -> int:
        """Return the time at a match's partition."""
        return self._heartbeats[live.partition].now()

    def pace_left(self, live: LiveMatch, seat: int, state: MatchState) -> float:
        """Return for how many seconds an AI seat that is asked must still wait."""
        if not pace_of(state):
            return 0
        return max(0, state.seats[seat].deadline_ms - self._bot_deadline_ms - self.now(live)) / 1000

    def hand_on(self, live: LiveMatch, seat: int) -> None:
        """Send a task for an AI seat that its worker has let go, if it is asked something."""
        for move in bot_moves(live.state):
            if move.seat == seat:
                self._dispatcher.send_bot_move(move, live.state, self.pace_left(live, seat, live.state))

    async def command(self, live: LiveMatch, request: ActRequest, caller: Caller) -> int:
        """Carry out a move or a control, and return the version that it made."""
        arrived, receipt = arrival(), commands.receipt_for(request, caller)
        decide = partial(commands.decide, request, caller, None)
        moved_at = 0 if request.HasField("control") else arrived
        expiring = not moved_at and request.control.HasField("expire")
        if expiring:
            await self._check_clocks_run(live)
        async with live.commanding:
            try:
                version = await self.execute(live, decide, receipt, moved_at)
            except ListedEarlier as listed:
                again = partial(commands.decide, request, caller, await live.at(listed.version))
                version = await self.execute(live, again, receipt, moved_at)
            self._metrics.commands.observe(perf_counter() - arrived)
            while expiring and 0 < live.state.deadline_ms <= self.now(live):
                try:
                    await self.execute(live, decide)
                except Refusal:
                    break  # Somebody moved first, or the store is away. What is still due is in the due work.
            return version

    async def execute(self, live: LiveMatch, decide: Decide, receipt: Receipt = NO_RECEIPT, moved_at: float = 0) -> int:
        """Attempt a command until it is stored, or refused on the latest state. Hold `live.commanding`.

        `moved_at` is when a move arrived, by `perf_counter`. Its seat's clock stops then.
        """
        retry, caught_up = None, False
        while True:
            if live.behind:
                await live.sync()
                caught_up = True
            if (first := live.requests.get(receipt.key)) is not None and receipt.repeats(first[1]):
                return first[0]
            if version := await self.attempt(live, decide, receipt, moved_at, caught_up=caught_up):
                return version
            live.behind, retry = True, retry or ConflictRetry(EngineReason.CONTENDED, pauses=False)
            await retry.pause()

    async def attempt(
        self, live: LiveMatch, decide: Decide, receipt: Receipt, moved_at: float = 0, *, caught_up: bool
    ) -> int:
        """Decide, append, publish. Return the last version but for auto-answers, or 0 if the log must be read first."""
        pending = await self._next_version(live, receipt, moved_at)
        if receipt.key in live.requests:
            return 0  # Another replica has stored this very command meanwhile.
        try:
            decide(pending)
            chain = finish_all(pending)
        except Refusal:
            if caught_up:
                raise
            return 0  # The cache may be what is wrong: the log may hold the very decision, or this very command.
        due = [schedule(each, self.lease_ms, self._compaction_ms, live.feed.carried) for each in chain]

        if not await live.append(chain, due):
            self._metrics.conflicts.inc()
            return 0

        for each in chain:
            live.publish(each)
            self._metrics.stored(each)
        if (latest := chain[-1].state).has_bots:
            moves = [move for each in due for move in each.send_now if not live.feed.carries(move.seat)]
            if len(chain) > 1:
                moves = [move for move in moves if move in bot_moves(latest)]
            self._dispatcher.stored(latest, moves)
        while chain[-1].state.auto_answered is not None:
            chain.pop()
        return chain[-1].state.version

    async def _check_clocks_run(self, live: LiveMatch) -> None:
        heartbeat = self._heartbeats[live.partition]
        await heartbeat.beat()  # A lagging estimate could be before the deadline.
        # While an outage lasts, a near deadline would be put off again and again, each time with an entry.
        stood_ms = heartbeat.outage_since(live.partition, live.state.time_ms)
        if stood_ms < _LEAST_EXTENSION_MS and heartbeat.in_outage(live.partition):
            raise EngineReason.NOT_DUE("The clocks stand, because some players can't be served.")

    async def _next_version(self, live: LiveMatch, receipt: Receipt, moved_at: float) -> PendingVersion:
        heartbeat = self._heartbeats[live.partition]
        if not heartbeat.fresh:
            await heartbeat.beat()  # An outage may have gone unnoticed.
        outage_ms = heartbeat.outage_since(live.partition, live.state.time_ms)
        pending = PendingVersion(live.state, heartbeat.now(), self._bot_deadline_ms, outage_ms)
        pending.receipt = receipt
        if moved_at and (waited_ms := int((perf_counter() - moved_at) * 1000)):
            pending.waited_ms = max(0, waited_ms - heartbeat.outage_since(live.partition, pending.now - waited_ms))
        return pending
