"""The preview of a roster."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from tablestream.api.v1 import rosters_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.errors import invalid
from tablestream.infra.load.budget import spend
from tablestream.infra.load.long_work import in_thread
from tablestream.infra.load.priority import Priority
from tablestream.infra.platform import Platform
from tablestream.infra.rpc.handlers import rpc
from tablestream.infra.rpc.server import MAX_UPLOAD_BYTES
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.rosters.columns import DETAILS, MAX_NAME_PARTS, Choice
from tablestream.tournaments.rosters.roster import Roster, read_file
from tablestream.tournaments.rosters.text import is_workbook
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage import lists

MAX_CELLS = 200_000
SAMPLE_ROWS = 20
PREVIEWS_PER_SECOND, PREVIEW_BURST = 0.5, 30


class RosterMethods:
    """Implements a part of `TournamentService`."""

    def __init__(
        self, platform: Platform, settings: TournamentSettings, co_organises_series: Callable[[str], Awaitable[bool]]
    ) -> None:
        self._store = platform.store
        self._co_organises_series = co_organises_series
        self._max_entrants = settings.max_entrants
        self._rate = RateLimit(platform.store, "previews of rosters", PREVIEWS_PER_SECOND, PREVIEW_BURST)
        # One at a time bounds the memory, and leaves a thread for other long work.
        self._reading = asyncio.Lock()

    @rpc(Role.ORGANISER, Role.OPERATOR, Role.SERVICE, Role.PLAYER, max_bytes=MAX_UPLOAD_BYTES, priority=Priority.BULK)
    async def preview_roster(self, request: api.PreviewRosterRequest, caller: Caller) -> api.PreviewRosterResponse:
        choice = _choice(request)
        await self._rate.take(caller.subject)
        if caller.role is Role.PLAYER and not (
            await lists.organises_any(self._store, caller.subject) or await self._co_organises_series(caller.subject)
        ):
            raise TournamentReason.NOT_THE_ORGANISER("A player may preview a roster only as a co-organiser.")
        async with self._reading:
            started = time.monotonic()
            try:
                return await in_thread(lambda: _preview(read_file(request.file, choice), self._max_entrants))
            finally:
                if is_workbook(request.file):  # Another process did the work, which `in_thread` doesn't see.
                    spend(time.monotonic() - started)


def _choice(request: api.PreviewRosterRequest) -> Choice:
    for field, most in (("encoding", 40), ("sheet", 100)):
        if len(getattr(request, field)) > most:
            raise invalid(field, f"must be at most {most} characters")
    if len(request.columns.name) > MAX_NAME_PARTS:
        raise invalid("columns.name", f"must have at most {MAX_NAME_PARTS} columns")
    chosen = request.HasField("columns")
    return Choice(
        name=(list(request.columns.name) or [0]) if chosen else (),
        details={kind: getattr(request.columns, kind) for kind in DETAILS if chosen},
        header_line=request.header_line if request.HasField("header_line") else None,
        sheet=request.sheet,
        encoding=request.encoding or None,
    )


def _preview(roster: Roster, max_entrants: int) -> api.PreviewRosterResponse:
    problem, width = str(roster.problem or ""), len(roster.headings)
    if len(roster.rows) > max_entrants:
        problem = f"It has {len(roster.rows):,} entrants, and a tournament may have {max_entrants:,}."
    elif len(roster.rows) * width > MAX_CELLS:
        problem = f"It has more than {MAX_CELLS:,} cells. Delete the columns that you don't need."
    guess = f"It isn't UTF-8, and was read as {roster.guessed_encoding}. If names look wrong, save it as CSV UTF-8."
    response = api.PreviewRosterResponse(
        headings=roster.headings,
        columns=api.RosterColumns(name=[at + 1 for at in roster.columns.name]),
        warnings=[guess, *roster.notes] if roster.guessed_encoding else roster.notes,
        problem=problem,
        header_line=roster.header_line,
        sheets=roster.sheets,
        sheet=roster.sheet,
    )
    for kind, at in roster.columns.details.items():
        setattr(response.columns, kind, at + 1)
    for record in roster.records[: SAMPLE_ROWS if problem else None]:
        response.rows.add(line=record.line, cells=[record.cell(at) for at in range(width)])
    for row in () if problem else roster.rows:
        response.entrants.add(name=row.name, rating=row.rating, club=row.club, team=row.team)
    return response
