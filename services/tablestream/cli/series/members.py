"""The commands by which people get into a series, and out of it."""

import sys
from collections.abc import Sequence
from typing import Annotated, BinaryIO

import typer

from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_pb2 import Entrant
from tablestream.cli.connection import Credential, Name, Server
from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, print_rows, say
from tablestream.cli.series import wording
from tablestream.cli.series.lookup import SeriesHandle, Which, opened, own_name
from tablestream.cli.spreadsheet import Cell, print_table, to_csv_file
from tablestream.cli.tournament import parsing
from tablestream.cli.tournament.claim_links import Carried, Links, Web, carried, sheet_file, web_address
from tablestream.cli.tournament.lookup import Data, as_organiser, as_player
from tablestream.client import ApiError
from tablestream.errors import PlainError
from tablestream.rules.phrases import counted

_HEADER = ("member", "name", "code", "link")


def import_(
    which: Which,
    roster: parsing.Roster,
    links: Links = None,
    web: Web = None,
    name_column: parsing.NameColumn = None,
    rating_column: parsing.DetailColumn = None,
    club_column: parsing.DetailColumn = None,
    team_column: parsing.DetailColumn = None,
    sheet: parsing.Sheet = "",
    header_line: parsing.HeaderLine = None,
    encoding: parsing.Encoding = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Add a roster, whole or not at all, and print each member's claim code."""
    one_format(as_csv, as_json)
    chosen = parsing.choice(encoding, sheet, header_line, name_column, rating_column, club_column, team_column)
    read = parsing.read_roster(roster, chosen)
    entrants = [Entrant(name=row.name, rating=row.rating, club=row.club, team=row.team) for row in read.rows]
    address = web_address(web, server, data, needed=links is not None)
    with sheet_file(links, roster) as file, opened(as_organiser(server, data, credential), which) as handle:
        try:
            added = _add(handle, entrants)
        except ApiError as error:
            if "index" not in error.metadata:
                raise
            line = read.rows[int(error.metadata["index"])].line
            raise PlainError(f"{roster}: Line {line}: {error} Nobody was added.") from None
        put_codes(handle, added, address, carried(read, _HEADER), file, as_csv=as_csv, as_json=as_json)


def add(
    which: Which,
    name: Annotated[str, typer.Argument(help="The member's name.")],
    club: Annotated[str, typer.Option(help="Their club.")] = "",
    team: Annotated[str, typer.Option(help="Their team, in duplicate.")] = "",
    rating: Annotated[float | None, typer.Option(help="Their rating, which orders a league's newcomers.")] = None,
    web: Web = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Add one member, and print their claim code."""
    check_text(name=name, club=club, team=team)
    address = web_address(web, server, data)
    with opened(as_organiser(server, data, credential), which) as handle:
        put_codes(handle, _add(handle, [Entrant(name=name, club=club, team=team, rating=rating)]), address)


def codes(
    which: Which,
    links: Links = None,
    web: Web = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Print the claim codes that haven't been used."""
    one_format(as_csv, as_json)
    address = web_address(web, server, data, needed=links is not None)
    with sheet_file(links) as file, opened(as_organiser(server, data, credential), which) as handle:
        waiting = [each for each in handle.members(claim_codes=True) if each.claim_code]
        put_codes(handle, waiting, address, None, file, as_csv=as_csv, as_json=as_json)


def join(
    which: Which,
    code: Annotated[str, typer.Option(help="The claim code that the organiser gave you.")] = "",
    name: Name = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Join, or claim your place on the roster. You are then entered in every event or season."""
    check_text(code=code)
    with opened(as_player(server, data, credential, name), which) as handle:
        member = handle.client.series.JoinSeries(pb.JoinSeriesRequest(series_id=handle.id, claim_code=code)).member
        say(wording.standing(member, handle.series))
        say("When your matches start: tablestream play --resume")


def leave(
    which: Which,
    name: Name = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Leave the tournaments that haven't started. You stay in one that has."""
    with opened(as_player(server, data, credential, name), which) as handle:
        member = handle.client.series.LeaveSeries(pb.LeaveSeriesRequest(series_id=handle.id)).member
        say(wording.standing(member, handle.series))


def put_codes(
    handle: SeriesHandle,
    members: Sequence[pb.SeriesMember],
    web: str,
    others: Carried | None = None,
    file: BinaryIO | None = None,
    *,
    as_csv: bool = False,
    as_json: bool = False,
) -> None:
    """Write the sheet of claim links if there is a `file`, and print what was asked for."""
    others, link = others or Carried(), web and f"{web}/#/series/{handle.id}/claim/"
    header = [*_HEADER, *others.headings]
    rows: list[list[Cell]] = [
        [each.id, each.name, each.claim_code, link and link + each.claim_code, *others.of(own_name(each))]
        for each in members
    ]
    if file is not None:
        file.write(to_csv_file(header, rows))
    if as_csv or as_json:
        print_rows(header, rows, pb.ListSeriesMembersResponse(members=members), as_csv, as_json)
    elif file is not None:
        say(f"Wrote {counted(len(rows), 'claim link')}, which lead to {web}.")
    elif not rows:
        say("Every place has been claimed.")
    else:
        print_table(header[:3], [row[:3] for row in rows])
        print(f"Each claims their place with: tablestream series join {handle.id} --code CODE", file=sys.stderr)
        if link:
            print(f"Or in a browser: {link}{'CODE' if rows[1:] else members[0].claim_code}", file=sys.stderr)


def _add(handle: SeriesHandle, entrants: Sequence[Entrant]) -> Sequence[pb.SeriesMember]:
    return handle.client.series.AddSeriesMembers(
        pb.AddSeriesMembersRequest(series_id=handle.id, entrants=entrants)
    ).members
