"""Prints claim codes, and writes them with their links as a sheet for a mail merge."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, BinaryIO
from urllib.parse import urlsplit

import typer

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import parse_server
from tablestream.cli.output import print_rows, say
from tablestream.cli.spreadsheet import Cell, print_table, to_csv_file
from tablestream.cli.tournament.lookup import own_name
from tablestream.errors import PlainError
from tablestream.gateway.settings import DEFAULT_HTTP_PORT
from tablestream.infra.config.settings import DEFAULT_PORT, LOOPBACK, PeerSettings, load
from tablestream.infra.files import replacing
from tablestream.rules.phrases import counted
from tablestream.runtime.operator import is_running, running_http_address
from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.rosters.roster import Roster

Links = Annotated[
    Path | None,
    typer.Option("--links", metavar="FILE", help="Write the codes and links as CSV for a spreadsheet or a mail merge."),
]
Web = Annotated[
    str | None,
    typer.Option(
        "--web", metavar="URL", help="The address of the server's pages, for links. Default: a local stack's."
    ),
]

_HEADER = ("entrant", "name", "code", "link")


@dataclass(frozen=True)
class Carried:
    """A roster's other columns, which go into the sheet and not to the server. `cells` are by `name_key`."""

    headings: Sequence[str] = ()
    cells: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def of(self, name: str) -> Sequence[str]:
        return self.cells.get(name_key(name), [""] * len(self.headings))


def carried(roster: Roster, taken: Sequence[str] = _HEADER) -> Carried:
    """Return the ignored columns and the parts of a joined name, under headings that differ from those `taken`."""
    parts = roster.columns.name if len(roster.columns.name) > 1 else []
    places, headings, seen = sorted({*roster.ignored(), *parts}), [], {each.casefold() for each in taken}
    for at in places:
        heading = roster.headings[at] or f"column {at + 1}"
        headings.append(f"{heading} (column {at + 1})" if heading.casefold() in seen else heading)
        seen.add(heading.casefold())
    pairs = zip(roster.rows, roster.records, strict=True)
    return Carried(headings, {name_key(row.name): [record.cell(at) for at in places] for row, record in pairs})


def web_address(typed: str | None, server: str | None, data: Path | None, *, needed: bool = False) -> str:
    """Return where the pages are, with no slash at the end, or nothing if that can't be known."""
    if typed is not None:
        if not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?(#/?)?", typed.strip()) or not typed.isprintable():
            raise PlainError(f"Write --web as in https://games.example.org, not {typed[:60]!r}.")
        return typed.strip().rstrip("#/")
    if data is not None:
        return f"http://{running_http_address(data.expanduser())}" if is_running(data.expanduser()) else ""
    if parse_server(server or load(PeerSettings).address)[0] == f"{LOOPBACK}:{DEFAULT_PORT}":
        return f"http://{LOOPBACK}:{DEFAULT_HTTP_PORT}"
    if needed:
        raise PlainError("For links, give the address of the server's pages, as in --web https://games.example.org.")
    return ""


def link(web: str, tournament_id: str, code: str) -> str:
    """Return the address at which a place is claimed."""
    return f"{web}/#/tournament/{tournament_id}/{code}" if web else ""


@contextmanager
def sheet_file(path: Path | None, roster: Path | None = None) -> Iterator[BinaryIO | None]:
    """Open a file to write, if one was named, before anything is changed. It is kept only if the block ends well."""
    with ExitStack() as stack:
        try:
            is_roster = path and roster and path.resolve() == roster.resolve()
            if is_roster or (path and path.exists() and not path.is_file()):
                raise PlainError(f"{path} is the roster, or isn't a plain file. Name another to write.")
            file = None if path is None else stack.enter_context(replacing(path))
        except OSError as error:
            raise PlainError(f"Can't write {path}: {error.strerror}.") from None
        yield file


@dataclass(frozen=True)
class CodeSheet:
    """Where a command's claim codes go, and what goes with them."""

    web: str = ""
    others: Carried = field(default_factory=Carried)
    file: BinaryIO | None = None
    as_csv: bool = False
    as_json: bool = False

    def put(self, tournament_id: str, entrants: Sequence[pb.Entrant]) -> None:
        """Write the file if there is one, and print what was asked for."""
        header = [*_HEADER, *self.others.headings]
        rows: list[list[Cell]] = [
            [e.id, e.name, e.claim_code, link(self.web, tournament_id, e.claim_code), *self.others.of(own_name(e))]
            for e in entrants
        ]
        if self.file is not None:
            self.file.write(to_csv_file(header, rows))
        if self.as_csv or self.as_json:
            print_rows(header, rows, api.ListEntrantsResponse(entrants=entrants), self.as_csv, self.as_json)
        elif self.file is not None:
            say(f"Wrote {counted(len(rows), 'claim link')}.")
        elif not rows:
            say("Every place has been claimed.")
        else:
            print_table(header[:3], [row[:3] for row in rows])
            _hint(f"Each claims their place with: tablestream tournament enter {tournament_id} --code CODE")
            if self.web:
                _hint(
                    f"Or in a browser: {link(self.web, tournament_id, 'CODE' if rows[1:] else entrants[0].claim_code)}"
                )
        if self.as_csv and not self.web:
            _hint("The links are empty. Give the address of the server's pages with --web.")
        elif (self.as_csv or self.file) and urlsplit(self.web).hostname == LOOPBACK:
            _hint(f"The links lead to {self.web}, which only this machine can open. For others, give --web.")


def _hint(line: str) -> None:
    print(line, file=sys.stderr)
