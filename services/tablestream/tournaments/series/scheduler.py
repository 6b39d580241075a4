"""Moves series along: opens what their schedules name, and has their tournaments made."""

import asyncio
from contextlib import suppress

import structlog

from tablestream.infra.redis.failures import refusal_for
from tablestream.tournaments.series.domain import openings
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.results import Outcome
from tablestream.tournaments.series.domain.state import SeriesChange
from tablestream.tournaments.series.reader import TournamentReader
from tablestream.tournaments.series.storage.log import SeriesLog, SeriesLogs
from tablestream.tournaments.series.writer import TournamentWriter

_LEASE_MS = 10_000
_TICK_SECONDS = 1
_RETRY_MS = 5000
_AT_ONCE = 8
_WATCHED = 30
"""How many of the latest openings are checked for tournaments that nobody came to."""

_log = structlog.get_logger()


class SeriesScheduler:
    """Does the due work of series. Each replica has one.

    An opening is stored with its tournaments' ids before any is made, so a kill or a second replica makes none twice.
    """

    def __init__(self, logs: SeriesLogs, reader: TournamentReader, writer: TournamentWriter) -> None:
        self._logs = logs
        self._reader = reader
        self._writer = writer

    async def run(self) -> None:
        """Work on whatever is due, for ever."""
        await self._logs.visit_due(self._visit, lease_ms=_LEASE_MS, tick_seconds=_TICK_SECONDS, at_once=_AT_ONCE)

    async def _visit(self, log: SeriesLog) -> None:
        try:
            while await self._step(log):
                pass
        except Exception as error:
            reason = refusal_for(error).reason
            gone = reason == SeriesReason.SERIES_NOT_FOUND.name
            if not gone:
                _log.warning("a series is held up", series_id=log.id, reason=reason)
            with suppress(Exception):
                await log.rest(log.version, None if gone else log.now + _RETRY_MS)
            await asyncio.sleep(_TICK_SECONDS)  # A log that can't be read can't be put off, and stays due.

    async def _step(self, log: SeriesLog) -> bool:
        """Do what is due, and return whether there may be more to do."""
        state = await log.read()
        looked_at, now = state.version, log.now
        if version := await self._writer.settle(state):

            def note(change: SeriesChange) -> None:
                change.add(settled=version)

            await log.change(note)
            return True
        watched = state.openings[-1 if state.is_league else -_WATCHED :]
        running = [each for each in await self._reader.summaries(watched) if not Outcome(each, ()).over]
        for tournament in running:
            if openings.giving_up(tournament, now):
                await self._writer.give_up(state.plan, tournament.id)
        if (due := openings.opening_time(state)) is not None and due <= now:
            situation = await self._reader.situation(state)
            await log.change(lambda change: openings.follow_schedule(change, situation))
        await log.rest(looked_at, openings.wake_time(state, now, running=bool(running)))
        return log.version != looked_at
