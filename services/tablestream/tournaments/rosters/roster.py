"""Reads a roster as a spreadsheet saved it. What is ambiguous is refused with its line, and what is assumed is said."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tablestream.infra.errors import Refusal
from tablestream.infra.fields import check_text
from tablestream.tournaments.domain.names import MAX_NAME, name_key
from tablestream.tournaments.rosters.body import MAX_ROWS, entrant_records
from tablestream.tournaments.rosters.columns import DETAILS, Choice, ColumnFinder, Columns, label
from tablestream.tournaments.rosters.header import HEADER_WITHIN, find_header, named_header
from tablestream.tournaments.rosters.headings import heading_key
from tablestream.tournaments.rosters.ratings import NOTHING, read_ratings
from tablestream.tournaments.rosters.records import (
    MAX_COLUMNS,
    NO_SEPARATOR,
    SEPARATORS,
    Record,
    csv_records,
    first_records,
)
from tablestream.tournaments.rosters.text import BadRoster, check_size, decode_roster, is_workbook
from tablestream.tournaments.rosters.workbook import TOO_LARGE, read_workbook

__all__ = ["MAX_ROWS", "Roster", "Row", "parse_roster", "read_file"]

MAX_NOTES = 20

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "average", "mean", "count"})
_CELLS = "\t"
"""Stands for the separator of a workbook, whose cells come apart already."""


@dataclass(frozen=True, slots=True)
class Row:
    """One entrant of a roster."""

    line: int
    name: str
    rating: float | None = None
    club: str = ""
    team: str = ""


@dataclass(slots=True)
class Roster:
    """What was read from a file. With a `problem` there are no `rows`, and the rest is as far as the reading came."""

    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    header_line: int = 0
    headings: list[str] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    records: list[Record] = field(default_factory=list)
    """The record of each of the `rows`."""
    rows: list[Row] = field(default_factory=list)
    guessed_encoding: str = ""
    notes: list[str] = field(default_factory=list)
    problem: BadRoster | None = None

    def ignored(self) -> list[int]:
        """Return the places of the columns that aren't used, though they have a heading or a value."""
        filled = {at for record in self.records for at in record.filled()}
        used = {*self.columns.name, *self.columns.details.values()}
        return [at for at, heading in enumerate(self.headings) if (heading or at in filled) and at not in used]


def read_file(data: bytes, choice: Choice) -> Roster:
    """Read a CSV file or a workbook. This blocks, for some seconds at most."""
    roster = Roster()
    try:
        check_size(data)
        if is_workbook(data):
            _read_workbook(roster, data, choice)
        elif choice.sheet:
            raise BadRoster("This is a text file, which has no sheets to choose from.")
        else:
            text, roster.guessed_encoding = decode_roster(data, choice.encoding)
            _read_text(roster, text, choice)
    except BadRoster as problem:
        roster.problem = problem.with_traceback(None)
    if len(roster.notes) > MAX_NOTES:
        roster.notes[MAX_NOTES - 1 :] = [f"There are {len(roster.notes) - MAX_NOTES + 1} more warnings."]
    return roster


def parse_roster(text: str) -> list[Row]:
    """Return every entrant of a CSV file's text, or raise `BadRoster`."""
    _read_text(roster := Roster(), text, Choice())
    return roster.rows


def _read_text(roster: Roster, text: str, choice: Choice) -> None:
    readings = {separator: first_records(text, separator, HEADER_WITHIN) for separator in SEPARATORS}
    header = find_header(readings, choice.headings(), choice.header_line)
    below = csv_records(text, header.separator, header.record.last_line if header.record else 0)
    _take_records(roster, header.record, readings.get(header.separator, readings[","]), below)
    for record in roster.records if header.record else ():
        if header.record and record.filled()[-1] >= len(header.record.cells):
            raise BadRoster(
                f"Line {record.line} has more cells than the header on line {roster.header_line}. "
                f"Put a name that holds {header.separator!r} in double quotes."
            )
    _take_entrants(roster, header.record, choice, point_is_likely=header.separator in (",", NO_SEPARATOR))


def _read_workbook(roster: Roster, data: bytes, choice: Choice) -> None:
    workbook = read_workbook(data, choice.sheet)
    roster.sheets = workbook.names
    filled = {name: records for name, records in workbook.sheets.items() if records}
    headed = (name for name, r in filled.items() if named_header({_CELLS: r[:HEADER_WITHIN]}, choice.headings()))
    first = next(headed, None)
    if first is None and not choice.sheet and len(workbook.sheets) < len(workbook.names):
        raise BadRoster(TOO_LARGE)  # The roster may be on a sheet that wasn't reached.
    roster.sheet = first or next(iter(filled or workbook.sheets))
    others = [name for name in workbook.names if name != roster.sheet and workbook.sheets.get(name) != []]
    if others and not choice.sheet:
        roster.notes.append(f"The sheet {roster.sheet!r} was read, and not {', '.join(map(repr, others))}.")
    records = workbook.sheets[roster.sheet]
    if wide := next((record for record in records if len(record.cells) > MAX_COLUMNS), None):
        raise BadRoster(f"Line {wide.line}: a roster may have at most {MAX_COLUMNS} columns.")
    header = find_header({_CELLS: records[:HEADER_WITHIN]}, choice.headings(), choice.header_line).record
    _take_records(roster, header, records, (each for each in records if not header or each.line > header.line))
    _take_entrants(roster, header, choice, point_is_likely=True)


def _take_records(roster: Roster, header: Record | None, first: Sequence[Record], below: Iterable[Record]) -> None:
    roster.header_line = header.line if header else 0
    if above := [record.line for record in first if record.line < roster.header_line]:
        lines = f"Line {above[0]} was" if len(above) == 1 else f"Lines {above[0]} to {above[-1]} were"
        roster.notes.append(f"{lines} left out, above the header on line {roster.header_line}.")
    roster.records = entrant_records(below, header, roster.notes)
    width = max((each.filled()[-1] + 1 for each in (header, *roster.records) if each and each.filled()), default=0)
    roster.headings = [header.cell(at) if header else "" for at in range(width)]
    if not roster.records:
        raise BadRoster(f"There is nobody below the header on line {header.line}." if header else "It is empty.")


def _take_entrants(roster: Roster, header: Record | None, choice: Choice, *, point_is_likely: bool) -> None:
    records, columns = roster.records, roster.columns
    ColumnFinder(header, roster.headings, records).fill(columns, choice, roster.notes)
    names = [" ".join(filter(None, map(record.cell, columns.name))) for record in records]
    if header is None and choice.header_line is None:
        roster.notes.append(f"No header was found, so {names[0][:60]!r} on line {records[0].line} is an entrant.")
    if heading_key(names[-1]) in _TOTALS:
        raise BadRoster(
            f"Line {records[-1].line} looks like a row of totals. Remove it, or if it is an entrant, move it up."
        )
    ratings: Sequence[float | None] = [None] * len(records)
    texts = {"club": [""] * len(records), "team": [""] * len(records)}
    for kind in (kind for kind in DETAILS if kind in columns.details):
        cells = [(record.line, record.cell(columns.details[kind])) for record in records]
        try:
            if kind == "rating":
                ratings = read_ratings(cells, point_is_likely, roster.notes)
            else:
                texts[kind] = ["" if cell.casefold() in NOTHING else _text(line, kind, cell) for line, cell in cells]
        except BadRoster as problem:
            if kind not in columns.guessed:
                raise
            heading = label(roster.headings, columns.details.pop(kind))
            roster.notes.append(f"{heading} wasn't used as the {kind}. {problem}")
    rows, seen = [], dict[str, int]()
    for record, typed, rating, club, team in zip(records, names, ratings, texts["club"], texts["team"], strict=True):
        if not typed:
            raise BadRoster(f"Line {record.line}: the name must not be empty. Fill it in, or delete that row.")
        name = _text(record.line, "name", typed)
        if (first := seen.setdefault(name_key(name), record.line)) != record.line:
            raise BadRoster(f"Line {record.line}: {name!r} is on line {first} too. Remove one, or tell them apart.")
        rows.append(Row(record.line, name, rating, club, team))
    roster.rows = rows


def _text(line: int, column: str, value: str) -> str:
    try:
        return check_text(column, value, MAX_NAME)
    except Refusal as refusal:
        raise BadRoster(f"Line {line}: the {str(refusal).replace('`', '')}") from None
