"""The commands that read a series. They need no credential."""

from typing import Annotated

import typer

from tablestream.api.v1 import series_pb2 as pb
from tablestream.cli.connection import Server
from tablestream.cli.options import AsCsv, AsJson
from tablestream.cli.output import print_json, print_rows, say
from tablestream.cli.paging import MAX_ITEMS, items
from tablestream.cli.series import wording
from tablestream.cli.series.lookup import Which, opened
from tablestream.cli.spreadsheet import Cell
from tablestream.cli.tournament import formatting, zones
from tablestream.cli.tournament.lookup import Data, as_reader

Season = Annotated[
    int,
    typer.Option(min=0, max=MAX_ITEMS, metavar="N", help="The season. Default: the present one.", show_default=False),
]


def list_(
    active: Annotated[bool, typer.Option("--active", help="Leave out those that have ended.")] = False,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """List the series, newest first."""
    with as_reader(server, data) as client:
        found: list[pb.Series] = items(client.series.ListSeries, pb.ListSeriesRequest(active_only=active), "series")
    rows = [(s.id, s.name, s.template.title, s.WhichOneof("kind"), wording.progress(s), s.member_count) for s in found]
    print_rows(
        ("id", "name", "title", "kind", "status", "members"), rows, pb.ListSeriesResponse(series=found), as_csv, as_json
    )


def show(which: Which, as_json: AsJson = False, server: Server = None, data: Data = None) -> None:
    """Tell a series' plan, and what comes next."""
    with opened(as_reader(server, data), which) as handle:
        if as_json:
            print_json(handle.series)
            return
        for line in wording.summary(handle.series):
            say(line)


def members(
    which: Which, as_csv: AsCsv = False, as_json: AsJson = False, server: Server = None, data: Data = None
) -> None:
    """List the members."""
    with opened(as_reader(server, data), which) as handle:
        found = handle.members()
    rows = [
        (
            m.id,
            m.name,
            wording.status(m),
            m.division or None,
            m.rating if m.HasField("rating") else None,
            m.club,
            m.team,
        )
        for m in found
    ]
    header = ("member", "name", "status", "division", "rating", "club", "team")
    print_rows(header, rows, pb.ListSeriesMembersResponse(members=found), as_csv, as_json)


def events(
    which: Which,
    season: Season = 0,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """List a season's tournaments, for `tablestream tournament`."""
    with opened(as_reader(server, data), which) as handle:
        found, zone = handle.season(season), zones.named(handle.series.time_zone)
    rows = [
        (
            number,
            t.id,
            "".join(formatting.local_time(time, zone) for time in t.round_start_times[:1]),
            formatting.progress(t),
        )
        for number, t in enumerate(found.tournaments, 1)
    ]
    header = ("division" if handle.series.HasField("league") else "event", "tournament", "start", "status")
    print_rows(header, rows, found, as_csv, as_json, _title(handle.series, found))


def table(
    which: Which,
    season: Season = 0,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    data: Data = None,
) -> None:
    """Print a season's table, or a league's divisions."""
    with opened(as_reader(server, data), which) as handle:
        found = handle.season(season)
    rows: list[list[Cell]]
    if handle.series.HasField("league"):
        header = ["division", "rank", "name", "played", "points", "next division"]
        rows = [
            [division.number, line.rank or None, line.member.name, line.played, line.points, line.next_division or None]
            for division in found.divisions
            for line in division.standings
        ]
    else:
        # A terminal has no room for a column for each event.
        numbers = range(1, len(found.tournaments) + 1) if as_csv else range(0)
        header = ["rank", "name", "points", "events", *(f"event {number}" for number in numbers)]
        rows = [
            [
                line.rank,
                line.name,
                line.points,
                len(line.results),
                *map({r.event: r.points for r in line.results}.get, numbers),
            ]
            for line in found.standings
        ]
    print_rows(header, rows, found, as_csv, as_json, _title(handle.series, found))


def record(
    which: Which, as_csv: AsCsv = False, as_json: AsJson = False, server: Server = None, data: Data = None
) -> None:
    """List what the series' organisers have done, and who did it."""
    with opened(as_reader(server, data), which) as handle:
        acts = items(handle.client.series.ListSeriesActs, pb.ListSeriesActsRequest(series_id=handle.id), "acts")
        names, zone = {each.id: each.name for each in handle.members()}, zones.named(handle.series.time_zone)
    rows = [
        (formatting.local_time(act.time, zone), act.organiser.name or act.organiser.id, wording.act(act, names))
        for act in acts
    ]
    print_rows(("time", "organiser", "act"), rows, pb.ListSeriesActsResponse(acts=acts), as_csv, as_json)


def _title(series: pb.Series, season: pb.GetSeasonResponse) -> str:
    return f"{series.name}: " + (
        f"season {season.season}{', finished' * season.finished}" if season.season else "not begun"
    )
