"""Moves tournaments along: seats rounds, enforces time limits, and makes their calls to other services."""

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from itertools import islice

import structlog

from tablestream.infra.load.long_work import checkpoint
from tablestream.infra.match_setup import known_title
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.rpc.peers import Peers
from tablestream.tournaments.domain import progress
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.pairing import seat_round
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.scheduler.outages import Outages
from tablestream.tournaments.scheduler.outbound_calls import OutboundCalls, Outcome
from tablestream.tournaments.scheduler.sealed import finished_matches
from tablestream.tournaments.storage.log import TournamentLog, TournamentLogs

_LEASE_MS = 4000
_TICK_SECONDS = 0.2
_RETRY_MS = 1000
_LARGE = 2000
"""Competitions of a greater `size` are seated one at a time."""
_AT_ONCE = 32
"""How many tournaments one replica works on, and how many errands of each it runs."""

_log = structlog.get_logger()


class Scheduler:
    """Does the due work of tournaments. Each replica has one.

    It decides everything from the log, so doing something twice changes nothing, and a kill loses nothing.
    """

    def __init__(
        self, peers: Peers, logs: TournamentLogs, errands: OutboundCalls, outages: Mapping[str, Outages]
    ) -> None:
        self._peers = peers
        self._logs = logs
        self._errands = errands
        self._outages = outages
        self._seating_large = asyncio.Lock()

    async def run(self) -> None:
        """Work on whatever is due, for ever."""
        await self._logs.visit_due(self._visit, lease_ms=_LEASE_MS, tick_seconds=_TICK_SECONDS, at_once=_AT_ONCE)

    async def _visit(self, log: TournamentLog) -> None:
        try:
            while await self._step(log):
                pass
        except Exception as error:
            reason = refusal_for(error).reason
            if reason == TournamentReason.TOURNAMENT_NOT_FOUND.name:
                with suppress(Exception):
                    await log.rest(0, None)
            else:
                _log.warning("a tournament is held up", tournament_id=log.id, reason=reason)
                await asyncio.sleep(5 * _RETRY_MS / 1000)

    async def _step(self, log: TournamentLog) -> bool:
        """Return whether there may be more to do."""
        looked_at = now = 0
        await checkpoint()

        def advance(change: Change) -> None:
            nonlocal looked_at, now
            looked_at, now = change.state.version, change.now
            outages = self._outages[known_title(change.state.setup.title).id]
            progress.advance(change, outages.latest, may_call_time=outages.complete)

        state = await log.change(advance)
        if state.version != looked_at:
            return True
        wake = progress.wake_time(state, now)
        # Errands come first, so that a deal is unsealed without waiting for the next round's seating.
        if state.errands and await self._run_errands(log, state):
            return True
        if state.call is not None and state.paused_at is None:
            call, number = state.call, state.round_number
            # Not `in_thread`: seating can take seconds, for which hints and forks would be left without a thread.
            async with self._seating_large if call.competition.size > _LARGE else nullcontext():
                seated = await asyncio.to_thread(seat_round, call.competition, call.stage, state.pairing_seed)
            await log.change(lambda change: progress.store_seating(change, number, seated))
            return True
        if finished := await finished_matches(self._peers, state):
            await log.change(lambda change: progress.record_finishes(change, finished))
            return True
        if state.errands or progress.overdue_tables(state, now) or progress.sealed_matches(state):
            wake = min(wake or now + _RETRY_MS, now + _RETRY_MS)
        await log.rest(looked_at, wake)
        return False

    async def _run_errands(self, log: TournamentLog, state: State) -> bool:
        """Run the first errand of several matches. Return whether any is done."""
        firsts: dict[str, int] = {}
        for errand, _ in islice(state.errands.values(), 50 * _AT_ONCE):
            firsts.setdefault(errand.match_id, errand.id)
        batch = [state.errands[errand_id] for errand_id in islice(firsts.values(), _AT_ONCE)]
        outcomes = await asyncio.gather(*(self._errands.run(state, errand, given) for errand, given in batch))
        ended = [(errand, outcome) for (errand, _), outcome in zip(batch, outcomes, strict=True)]
        done = [errand.id for errand, outcome in ended if outcome is not Outcome.LATER]
        unstarted = [errand.match_id for errand, outcome in ended if outcome is Outcome.UNSTARTED]
        await log.change(lambda change: progress.record_errands(change, done, unstarted))
        return bool(done)
