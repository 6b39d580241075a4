"""The export of all rounds."""

import re
from collections.abc import Iterator
from itertools import islice

from tablestream.api.v1 import tournament_export_pb2 as api
from tablestream.infra.auth.callers import ANYONE, Caller
from tablestream.infra.eventlog.paging import check_page_size, cursor_in, token_for
from tablestream.infra.load.long_work import drain
from tablestream.infra.load.priority import Priority
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.tournaments.domain import views
from tablestream.tournaments.domain.points import awards_at, bye_award
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage.log import TournamentLogs
from tablestream.tournaments.transport.naming import fill_in_names

_CURSOR = re.compile(r"[0-9]{1,6}\.[0-9]{1,6}\.[0-9]{1,6}")


class ExportMethods:
    """Implements `ExportTournament`, which shows nothing that `GetRound` and `ListEntrants` don't."""

    def __init__(
        self, platform: Platform, settings: TournamentSettings, logs: TournamentLogs, players: Players
    ) -> None:
        self._logs = logs
        self._players = players
        self._max_page_size = platform.settings.max_page_size

    @rpc(*ANYONE, priority=Priority.BULK)
    async def export_tournament(self, request: api.ExportTournamentRequest, _: Caller) -> api.ExportTournamentResponse:
        log, size = self._logs[request.tournament_id], check_page_size(request.page_size, self._max_page_size)
        scope = f"rows of {log.id}"
        cursor = cursor_in(cursor_in(request.page_token, scope), _CURSOR) or "0.0.0"
        state = await log.read()
        found = await drain(islice(_rows(state, *map(int, cursor.split("."))), size + 1))
        rows = [row for _, row in found[:size]]
        entrants = [state.entrants[row.result.entrant_id] for row in rows]
        await fill_in_names(log, self._players, [(row.result, held) for row, held in zip(rows, entrants, strict=True)])
        for row, held in zip(rows, entrants, strict=True):
            row.club, row.team = held.club, held.team and log.names.teams.shown(held.side, held.team)
        token = token_for(found[size][0], scope) if len(found) > size else ""
        return api.ExportTournamentResponse(rows=rows, next_page_token=token)


def _rows(state: State, first_round: int, first_table: int, first_seat: int) -> Iterator[tuple[str, api.TournamentRow]]:
    """Yield the rows from a cursor on, each with its own. All count from 0, and a round's byes are one more table.

    A seated round keeps its shape, so pages fit together while the tournament goes on.
    """
    competition = state.competition
    for played in competition.rounds[first_round:]:
        where = api.TournamentRow(round=played.number, stage=competition.format.stages[played.stage].name)
        for table in played.tables[first_table:]:
            shown = views.table(state, played, table, awards_at(competition, played, table))
            for seat in range(first_seat, len(shown.seats)):
                row = api.TournamentRow(
                    table=table.number,
                    match_id=shown.match_id,
                    seat=seat,
                    result=shown.seats[seat],
                    aborted=shown.aborted,
                )
                row.MergeFrom(where)
                yield f"{played.number - 1}.{table.number - 1}.{seat}", row
            first_seat = 0
        for at, bye in enumerate(played.byes[first_seat:], first_seat):
            row = api.TournamentRow(result=views.seat(state.entrants[bye], {bye: bye_award(competition, played, bye)}))
            row.MergeFrom(where)
            yield f"{played.number - 1}.{len(played.tables)}.{at}", row
        first_table = first_seat = 0
