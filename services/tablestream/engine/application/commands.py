"""Judges commands, and stores those that it accepts."""

from hashlib import blake2b
from time import perf_counter

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.engine.application.dispatcher import Dispatcher
from tablestream.engine.application.live import LiveMatch
from tablestream.engine.application.metrics import EngineMetrics
from tablestream.engine.domain import access, controls, decisions
from tablestream.engine.domain.decisions import DecisionId
from tablestream.engine.domain.due_work import schedule
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.records import Receipt
from tablestream.engine.domain.state import MatchState
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage import history
from tablestream.engine.storage.heartbeat import Heartbeat
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, Refusal, invalid
from tablestream.infra.fields import check_request_id

ATTEMPTS = 25


def receipt_for(request: ActRequest, caller: Caller) -> Receipt:
    """Return a command's digests."""
    if not (request_id := request.request_id):
        return Receipt()
    scoped = f"{caller.role} {caller.subject} {caller.seat} {check_request_id(request_id)}"
    key = blake2b(scoped.encode(), digest_size=12).digest()
    return Receipt(key, blake2b(request.SerializeToString(), digest_size=6).digest())


class CommandHandler:
    """Decides on the cached state, and lets the log's version check say whether that was the latest."""

    def __init__(
        self, settings: EngineSettings, heartbeats: list[Heartbeat], dispatcher: Dispatcher, metrics: EngineMetrics
    ) -> None:
        self._metrics = metrics
        self._heartbeats = heartbeats
        self._dispatcher = dispatcher
        self._bot_deadline_ms = int(settings.bot_deadline_seconds * 1000)
        self._lease_ms = int(settings.lease_seconds * 1000)
        self._retry_period_ms = int(settings.retry_period_seconds * 1000)

    def now(self, live: LiveMatch) -> int:
        """Return the time at a match's partition."""
        return self._heartbeats[live.partition].now()

    async def prepare(self, live: LiveMatch) -> None:
        """Make sure that no outage at a match's partition has gone unnoticed."""
        heartbeat = self._heartbeats[live.partition]
        if not heartbeat.fresh:
            await heartbeat.beat()

    def pending(self, live: LiveMatch) -> PendingVersion:
        """Begin a match's next version. `prepare` first."""
        heartbeat, state = self._heartbeats[live.partition], live.state
        return PendingVersion(
            state, heartbeat.now(), self._bot_deadline_ms, heartbeat.outage_since(live.partition, state.time_ms)
        )

    async def store(self, live: LiveMatch, pending: PendingVersion) -> bool:
        """Finish a draft and store it. Return False if another version got in first."""
        record = pending.finish()
        due = schedule(pending, self._lease_ms, self._retry_period_ms)
        if not await live.store(pending, record, due.changes):
            self._metrics.conflicts.value += 1
            return False
        self._metrics.stored(pending)
        for move in due.send_now:
            self._dispatcher.send_bot_move(move, pending.state)
        return True

    async def command(self, live: LiveMatch, request: ActRequest, caller: Caller) -> int:
        """Carry out a move or a control, and return the version that it made."""
        started, receipt = perf_counter(), receipt_for(request, caller)
        expiring = request.HasField("control") and request.control.HasField("expire")
        if expiring:
            await self._heartbeats[live.partition].beat()  # The reckoned time may lag, and would then say "not yet".
        async with live.commanding:
            version = await self._judge(live, request, caller, receipt)
            self._metrics.commands.observe(perf_counter() - started)
            try:
                while expiring and 0 < live.state.deadline_ms <= self.now(live):
                    await self._judge(live, request, caller, Receipt())
            except Refusal:
                pass  # Somebody moved first, or the store is away. What is still due is in the due work.
            return version

    async def _judge(self, live: LiveMatch, request: ActRequest, caller: Caller, receipt: Receipt) -> int:
        certain = False
        for _ in range(ATTEMPTS):
            if live.behind:
                await live.sync()
                certain = True
            if (first := live.requests.get(receipt.key)) is not None:
                if first[1] != receipt.content:
                    raise CommonReason.REQUEST_ID_REUSED()
                return first[0]
            await self.prepare(live)
            try:
                control = request.HasField("control")
                pending = self._control(live, request, caller) if control else await self._move(live, request, caller)
            except Refusal:
                # Only the log can justify a refusal: it may hold the very decision, or this very command.
                if certain and receipt.key not in live.requests:
                    raise
            else:
                pending.receipt = receipt
                if receipt.key not in live.requests and await self.store(live, pending):
                    return pending.state.version
            live.behind = True
        raise EngineReason.CONTENDED()

    async def _move(self, live: LiveMatch, request: ActRequest, caller: Caller) -> PendingVersion:
        named = DecisionId.parse(request.decision_id)
        _check_may_move(live.state, named, request, caller)
        present, then = decisions.open_listing(live.state, named), None
        if (present is None or present.id != request.decision_id) and decisions.may_be_answered(live.state, named):
            then = await history.last_version(live.state.encoding, await live.entries(named.listed_version))
            _check_may_move(live.state, named, request, caller)
        action, required = decisions.chosen_action(live.state, named, request, then)
        pending, bot = self.pending(live), caller.role is Role.BOT
        pending.sign(named.seat, "" if bot else live.state.players[named.seat], bot=bot)
        pending.move(named.seat, action, required=required, by_player=not bot)
        if required and not named.required:
            pending.spend_optional(named.seat)
        return pending

    def _control(self, live: LiveMatch, request: ActRequest, caller: Caller) -> PendingVersion:
        state, kind = live.state, request.control.WhichOneof("kind")
        if kind is None:
            raise invalid("control", "must have one of its kinds set")
        handling = controls.CONTROLS[kind]
        if caller.role not in handling.roles or (caller.role is Role.TIMEKEEPER and caller.subject != live.id):
            raise CommonReason.ROLE_NOT_ALLOWED(f"A caller with the role {caller.role.value} may not send `{kind}`.")
        seat, player_id = request.seat if request.HasField("seat") else None, ""
        if caller.role in (Role.PLAYER, Role.APP):
            seat = access.own_seat(state, caller, request.player_id, seat)
            player_id = state.players[seat]
        elif seat is not None and not 0 <= seat < len(state.seats):
            raise invalid("seat", f"must be from 0 to {len(state.seats) - 1}")
        pending = self.pending(live)
        controls.carry_out(pending, handling, request.control, seat, player_id)
        return pending


def _check_may_move(state: MatchState, named: DecisionId, request: ActRequest, caller: Caller) -> None:
    seats = access.seats_of(state, caller, request.player_id)
    claimed = request.seat if request.HasField("seat") else None
    if not seats or (claimed is not None and claimed not in seats):
        raise EngineReason.NOT_SEATED()
    if named.seat not in seats or claimed not in (None, named.seat):
        raise EngineReason.NOT_YOUR_DECISION()
    if state.result is not None:
        raise EngineReason.MATCH_FINISHED()
    if state.occupants[named.seat].bot_level and caller.role is not Role.BOT:
        raise EngineReason.SEAT_TAKEN_OVER()
    if state.paused:
        raise EngineReason.MATCH_PAUSED()
