"""The commands that read a tournament. None needs a credential, but for `list --mine`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer
from rich.console import Console
from rich.live import Live

from tablestream.api.v1 import tournament_export_pb2 as export_api
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import Credential, Server
from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, print_json, print_rows, say, warn
from tablestream.cli.paging import MAX_ITEMS, items, pages
from tablestream.cli.spreadsheet import Cell, percent, print_table, to_csv_file, to_table
from tablestream.cli.tournament import formatting, zones
from tablestream.cli.tournament.claim_links import sheet_file
from tablestream.cli.tournament.lookup import Data, TournamentHandle, Which, as_organiser, as_reader, opened, own_name
from tablestream.cli.tournament.zones import ShownZone
from tablestream.errors import PlainError
from tablestream.tournaments.domain.names import name_key

_LIVE_ROWS = 20
_ATTEMPTS = 20
_EXPORTED = (
    *("round", "stage", "table", "seat", "entrant", "name", "score", "place", "points", "forfeited", "missed_share"),
    *("club", "team", "bye", "aborted", "match"),
)

Output = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Write a file that a spreadsheet opens rightly.")
]


def list_(
    title: Annotated[str, typer.Option(help="Only this title's.")] = "",
    active: Annotated[bool, typer.Option("--active", help="Leave out those that are over.")] = False,
    mine: Annotated[bool, typer.Option("--mine", help="Only those that you organise or co-organise.")] = False,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """List the tournaments, newest first."""
    check_text(title=title)
    with as_organiser(server, data, credential) if mine else as_reader(server, data) as client:
        request = api.ListTournamentsRequest(title=title, active_only=active, organised=mine)
        found = items(client.tournaments.ListTournaments, request, "tournaments")
    rows = [(each.id, each.name, each.title, formatting.progress(each)) for each in found]
    print_rows(("id", "name", "title", "status"), rows, api.ListTournamentsResponse(tournaments=found), as_csv, as_json)


def show(
    which: Which, time_zone: ShownZone = None, as_json: AsJson = False, server: Server = None, data: Data = None
) -> None:
    """Show a tournament's format and times, how far it has come, and the latest announcement."""
    with opened(as_reader(server, data), which) as handle:
        tournament = handle.tournament
    if as_json:
        print_json(tournament)
        return
    for line in formatting.summary(tournament, zones.of(tournament, time_zone)):
        say(line)


def entrants(
    which: Which, as_csv: AsCsv = False, as_json: AsJson = False, server: Server = None, data: Data = None
) -> None:
    """List the entrants, and whether each will be seated."""
    with opened(as_reader(server, data), which) as handle:
        found = handle.entrants()
    rows = [
        (e.id, e.name, e.rating if e.HasField("rating") else None, e.club, e.team, formatting.status(e.status))
        for e in found
    ]
    header = ("number", "name", "rating", "club", "team", "status")
    print_rows(header, rows, api.ListEntrantsResponse(entrants=found), as_csv, as_json)


def tables(
    which: Which,
    round_number: Annotated[int, typer.Option("--round", min=0, max=MAX_ITEMS, help="Default: the latest.")] = 0,
    time_zone: ShownZone = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """Show who sits where in a round, with the results so far."""
    one_format(as_csv, as_json)
    with opened(as_reader(server, data), which) as handle:
        played = handle.round(round_number)
    if as_csv or as_json:
        rows: list[Sequence[Cell]] = [
            (played.round, table.number, number, *_result(seat), table.match_id, formatting.missed_share(seat))
            for table in played.tables
            for number, seat in enumerate(table.seats, 1)
        ]
        rows += [(played.round, None, None, *_result(seat), "", None) for seat in played.byes]
        header = ("round", "table", "seat", "name", "score", "place", "points", "forfeited", "match", "missed_share")
        print_rows(header, rows, played, as_csv, as_json)
    else:
        print_round(played, zones.of(handle.tournament, time_zone))


def print_round(played: api.GetRoundResponse, zone: ZoneInfo | None = None) -> None:
    """Print a round for people."""
    say(f"Round {played.round} ({played.stage})")
    width = max(len(seat.name) for table in played.tables for seat in table.seats)
    for table in played.tables:
        state = f"until {formatting.local_time(table.deadline, zone)}" if table.HasField("deadline") else "finished"
        say(f"  Table {table.number}, {'aborted' if table.aborted else state}, match {table.match_id}")
        for number, seat in enumerate(table.seats, 1):
            result = f"score {seat.score:>3}  place {seat.place}  points {seat.points:g}" if seat.place else ""
            missed = f"  missed {percent(seat.missed_share)}" if seat.HasField("missed_share") else ""
            say(f"    {number}. {seat.name:<{width}}  {result}{missed}{'  forfeited' * seat.forfeited}".rstrip())
    if played.byes:
        say("  Bye: " + "; ".join(seat.name for seat in played.byes))
    warn(played.warnings)


def export(
    which: Which, as_json: AsJson = False, file: Output = None, server: Server = None, data: Data = None
) -> None:
    """Print every seat and bye of every round, as one CSV file."""
    if as_json and file:
        raise PlainError("--output writes CSV. Redirect --json instead.")
    with sheet_file(file) as out, opened(as_reader(server, data), which) as handle:
        request = export_api.ExportTournamentRequest(tournament_id=handle.id)
        found: list[export_api.TournamentRow] = items(handle.client.tournaments.ExportTournament, request, "rows")
        rows = [
            (
                *(row.round, row.stage, row.table or None, row.seat + 1 if row.table else None, row.result.entrant_id),
                *_result(row.result),
                *(formatting.missed_share(row.result), row.club, row.team, not row.table, row.aborted, row.match_id),
            )
            for row in found
        ]
        if out is not None:
            out.write(to_csv_file(_EXPORTED, rows))
        else:
            print_rows(_EXPORTED, rows, export_api.ExportTournamentResponse(rows=found), not as_json, as_json)


def standings(
    which: Which,
    live: Annotated[bool, typer.Option("--live", help="Follow them to the end of the tournament.")] = False,
    top: Annotated[
        int | None, typer.Option(min=1, max=MAX_ITEMS, help=f"Default: all, or {_LIVE_ROWS} if live.")
    ] = None,
    stage: Annotated[str | None, typer.Option(help="As they were at the end of this stage, by name or number.")] = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """Show the standings, with each tie-break."""
    one_format(as_csv, as_json)
    if live and as_csv:
        raise PlainError("A CSV file can't be live. Use --json for a line with each change.")
    if live and stage is not None:
        raise PlainError("Only the overall standings can be live. Leave out --stage.")
    with opened(as_reader(server, data), which) as handle:
        if live:
            with suppress(KeyboardInterrupt):
                follow(handle, top or _LIVE_ROWS, as_json)
            return
        number = 0 if stage is None else _stage_number(handle.tournament, stage)
        whole = _standings(handle, top, number)
    header, rows = formatting.standing_rows(whole.tournament, whole.standings, whole=as_csv)
    caption = formatting.headline(whole.tournament)
    if number:
        caption = f"{whole.tournament.name}: stage {number}, {whole.tournament.format.stages[number - 1].name}"
    print_rows(header, rows, whole, as_csv, as_json, caption)
    if not (as_csv or as_json or number):
        _announce(whole.tournament, whole.standings)


def follow(handle: TournamentHandle, top: int, as_json: bool) -> None:
    """Show the standings until the tournament is over: redrawn in a terminal, and otherwise a line a change."""
    stream = handle.client.tournaments.WatchStandings(api.WatchStandingsRequest(tournament_id=handle.id, top=top))
    latest, told = api.WatchStandingsResponse(), ""
    redrawn = sys.stdout.isatty() and not as_json
    with Live(console=Console(quiet=not redrawn), auto_refresh=False, transient=True, redirect_stdout=False) as screen:
        for latest in stream:
            caption = formatting.headline(latest.tournament)
            if as_json:
                print_json(latest)
            elif redrawn:
                rows = formatting.standing_rows(latest.tournament, latest.standings, whole=False)
                screen.update(to_table(*rows, caption), refresh=True)
            elif caption != told and latest.tournament.status == pb.TOURNAMENT_STATUS_PLAYING:
                leader = next((f"; {line.name} leads" for line in latest.standings[:1] if line.points), "")
                say(f"{(told := caption)}{leader}")
    if not as_json:
        print_table(*formatting.standing_rows(latest.tournament, latest.standings, whole=False), caption)
        _announce(latest.tournament, latest.standings)


def record(
    which: Which,
    time_zone: ShownZone = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """List all that the organisers have done, and who did it."""
    with opened(as_reader(server, data), which) as handle:
        request, zone = api.ListOrganiserActsRequest(tournament_id=handle.id), zones.of(handle.tournament, time_zone)
        acts = items(handle.client.tournaments.ListOrganiserActs, request, "acts")
        names = {entrant.id: own_name(entrant) for entrant in handle.entrants()}
    rows = [
        (
            formatting.local_time(a.time, zone),
            a.organiser_id,
            formatting.act_sentence(a, names),
            a.reason,
            a.organiser_name,
        )
        for a in acts
    ]
    if as_csv or as_json:
        header = ("time", "organiser", "act", "reason", "organiser_name")
        print_rows(header, rows, api.ListOrganiserActsResponse(acts=acts), as_csv, as_json)
        return
    for time, organiser, act, reason, name in rows:
        say(f"{time}  {name or organiser}  {act}{f'  ({reason})' if reason else ''}")


def _stage_number(tournament: pb.Tournament, typed: str) -> int:
    stages = list(enumerate(tournament.format.stages, 1))
    found = [n for n, _ in stages if str(n) == typed.strip()] or [
        n for n, s in stages if name_key(s.name) == name_key(typed)
    ]
    if len(found) != 1:
        listed = ", ".join(f"{number} {stage.name!r}" for number, stage in stages)
        raise PlainError(f"Give --stage as one of {listed}, not {typed[:40]!r}.")
    return found[0]


def _standings(handle: TournamentHandle, top: int | None, stage: int) -> api.GetStandingsResponse:
    """Return pages that belong together, though results may come in while they are read."""
    for _ in range(_ATTEMPTS):
        whole, request = api.GetStandingsResponse(), api.GetStandingsRequest(tournament_id=handle.id, stage=stage)
        for page in pages(handle.client.tournaments.GetStandings, request):
            if whole.tournament.version not in (0, page.tournament.version):
                break
            whole.tournament.CopyFrom(page.tournament)
            whole.standings.extend(page.standings)
            if not page.next_page_token or len(whole.standings) >= (top or MAX_ITEMS):
                del whole.standings[top or MAX_ITEMS :]
                return whole
    raise PlainError("The standings keep changing while they are read. Ask for the --top 200, or wait for the break.")


def _announce(tournament: pb.Tournament, lines: Sequence[pb.TournamentStanding]) -> None:
    if tournament.status == pb.TOURNAMENT_STATUS_FINISHED and lines and lines[0].rank:
        earned = lines[0].points and lines[0].played > lines[0].byes
        say(
            f"Winner: {lines[0].name}"
            if earned
            else "There is no winner: the first-ranked earned no points by playing."
        )


def _result(seat: pb.TournamentSeat) -> tuple[Cell, ...]:
    known = seat.place or seat.points
    score = seat.score if seat.HasField("score") else None
    return seat.name, score, seat.place or None, seat.points if known else None, seat.forfeited
