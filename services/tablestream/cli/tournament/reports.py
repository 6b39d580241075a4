"""The commands that read a tournament. None needs a credential."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer
from rich.console import Console
from rich.live import Live

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import Server
from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, print_json, print_rows, say
from tablestream.cli.paging import MAX_ITEMS, items, pages
from tablestream.cli.spreadsheet import Cell, percent, print_table, to_table
from tablestream.cli.tournament import formatting
from tablestream.cli.tournament.lookup import Data, TournamentHandle, Which, as_reader, opened, own_name
from tablestream.errors import PlainError

_LIVE_ROWS = 20
_ATTEMPTS = 20


def list_(
    title: Annotated[str, typer.Option(help="Only this title's.")] = "",
    active: Annotated[bool, typer.Option("--active", help="Leave out those that are over.")] = False,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """List the tournaments, newest first."""
    check_text(title=title)
    with as_reader(server, data) as client:
        request = api.ListTournamentsRequest(title=title, active_only=active)
        found = items(client.tournaments.ListTournaments, request, "tournaments")
    rows = [(each.id, each.name, each.title, formatting.progress(each)) for each in found]
    print_rows(("id", "name", "title", "status"), rows, api.ListTournamentsResponse(tournaments=found), as_csv, as_json)


def show(which: Which, as_json: AsJson = False, server: Server = None, data: Data = None) -> None:
    """Show a tournament's format, and how far it has come."""
    with opened(as_reader(server, data), which) as handle:
        tournament = handle.tournament
    if as_json:
        print_json(tournament)
        return
    say(f"{tournament.name} ({tournament.id}): {formatting.progress(tournament)}")
    for line in formatting.format_lines(tournament.format):
        say(f"  {line}")
    if tournament.status == pb.TOURNAMENT_STATUS_SIGN_UP and tournament.HasField("check_in_time"):
        say(f"Check-in opens at {formatting.local_time(tournament.check_in_time)}.")
    if tournament.HasField("next_round_time"):
        say(f"Round {tournament.round + 1} starts at {formatting.local_time(tournament.next_round_time)}.")
    elif tournament.status in (pb.TOURNAMENT_STATUS_SIGN_UP, pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS):
        say(f"Round {tournament.round + 1} starts when the organiser says.")
    if tournament.obstacle:
        say(tournament.obstacle)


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
        print_round(played)


def print_round(played: api.GetRoundResponse) -> None:
    """Print a round for people."""
    say(f"Round {played.round} ({played.stage})")
    width = max(len(seat.name) for table in played.tables for seat in table.seats)
    for table in played.tables:
        state = f"until {formatting.local_time(table.deadline)}" if table.HasField("deadline") else "finished"
        say(f"  Table {table.number}, {'aborted' if table.aborted else state}, match {table.match_id}")
        for number, seat in enumerate(table.seats, 1):
            result = f"score {seat.score:>3}  place {seat.place}  points {seat.points:g}" if seat.place else ""
            missed = f"  missed {percent(seat.missed_share)}" if seat.HasField("missed_share") else ""
            say(f"    {number}. {seat.name:<{width}}  {result}{missed}{'  forfeited' * seat.forfeited}".rstrip())
    if played.byes:
        say("  Bye: " + "; ".join(seat.name for seat in played.byes))


def standings(
    which: Which,
    live: Annotated[bool, typer.Option("--live", help="Follow them to the end of the tournament.")] = False,
    top: Annotated[
        int | None, typer.Option(min=1, max=MAX_ITEMS, help=f"Default: all, or {_LIVE_ROWS} if live.")
    ] = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """Show the standings, with each tie-break."""
    one_format(as_csv, as_json)
    if live and as_csv:
        raise PlainError("A CSV file can't be live. Use --json for a line with each change.")
    with opened(as_reader(server, data), which) as handle:
        if live:
            with suppress(KeyboardInterrupt):
                follow(handle, top or _LIVE_ROWS, as_json)
            return
        whole = _standings(handle, top)
    header, rows = formatting.standing_rows(whole.tournament, whole.standings, whole=as_csv)
    print_rows(header, rows, whole, as_csv, as_json, formatting.headline(whole.tournament))
    if not (as_csv or as_json):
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
    which: Which, as_csv: AsCsv = False, as_json: AsJson = False, server: Server = None, data: Data = None
) -> None:
    """List all that the organisers have done."""
    with opened(as_reader(server, data), which) as handle:
        request = api.ListOrganiserActsRequest(tournament_id=handle.id)
        acts = items(handle.client.tournaments.ListOrganiserActs, request, "acts")
        names = {entrant.id: own_name(entrant) for entrant in handle.entrants()}
    rows = [(formatting.local_time(a.time), a.organiser_id, formatting.act_sentence(a, names), a.reason) for a in acts]
    if as_csv or as_json:
        print_rows(
            ("time", "organiser", "act", "reason"), rows, api.ListOrganiserActsResponse(acts=acts), as_csv, as_json
        )
        return
    for time, organiser, act, reason in rows:
        say(f"{time}  {organiser}  {act}{f'  ({reason})' if reason else ''}")


def _standings(handle: TournamentHandle, top: int | None) -> api.GetStandingsResponse:
    """Return pages that belong together, though results may come in while they are read."""
    for _ in range(_ATTEMPTS):
        whole = api.GetStandingsResponse()
        for page in pages(handle.client.tournaments.GetStandings, api.GetStandingsRequest(tournament_id=handle.id)):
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
