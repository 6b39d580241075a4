"""Reads a roster as a spreadsheet saved it. What is ambiguous is refused with its line, never guessed."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tablestream.infra.errors import Refusal
from tablestream.infra.fields import check_text
from tablestream.tournaments.domain.names import MAX_NAME, name_key
from tablestream.tournaments.rosters.text import BadRoster

MAX_ROWS = 50_000

_COLUMNS = {
    "name": ("name", "player name", "full name", "player", "entrant"),
    "rating": ("rating", "elo"),
    "club": ("club", "club name"),
    "team": ("team", "team name"),
}
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_HEADER_WITHIN = 50
_RULE = re.compile(r"([`~=_*:-]{3,}(csv)?)?")
"""An empty row, or one that is only a ruled line or a code fence."""
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "average", "mean", "count"})
_NOTHING = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "null", "none", "nan", "unrated"})
_NUMBERS = {
    point: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{group}]\d{{3}})+|\d+)([{point}]\d*)?|[{point}]\d+)(e[+-]?\d\d?)?", re.A
    )
    for point, group in (".,", ",.")
}


@dataclass(frozen=True, slots=True)
class Row:
    """One entrant of a roster."""

    line: int
    name: str
    rating: float | None = None
    club: str = ""
    team: str = ""


def parse_roster(text: str) -> list[Row]:
    """Return every entrant, or raise `BadRoster`."""
    separator, header_line, header = _find_header(text)
    columns = _columns(header, header_line)
    found: list[tuple[int, dict[str, str]]] = []
    for line, cells in _rows(text, separator, after=header_line):
        if _RULE.fullmatch("".join(cells)) or list(map(_heading, cells)) == list(map(_heading, header)):
            continue
        if any(cells[len(header) :]):
            raise BadRoster(
                f"Line {line} has more cells than the header on line {header_line}. "
                f"Put a name that holds {separator!r} in double quotes."
            )
        found.append((line, {column: cells[at] if at < len(cells) else "" for column, at in columns.items()}))
        if len(found) > MAX_ROWS:
            raise BadRoster(f"Line {line}: a roster may have at most {MAX_ROWS} entrants.")
    if not found:
        raise BadRoster(f"There is nobody below the header on line {header_line}.")
    if _heading((last := found[-1])[1]["name"]) in _TOTALS:
        raise BadRoster(f"Line {last[0]} looks like a row of totals. Remove it, or if it is an entrant, move it up.")
    ratings = _ratings([(line, cells.get("rating", "")) for line, cells in found], separator)
    rows, seen = [], dict[str, int]()
    for (line, values), rating in zip(found, ratings, strict=True):
        name = _text(line, "name", values["name"])
        if (first := seen.setdefault(name_key(name), line)) != line:
            raise BadRoster(f"Line {line}: {name!r} is on line {first} too. Remove one, or tell them apart.")
        club, team = (values.get(column, "") for column in ("club", "team"))
        club, team = ("" if value.casefold() in _NOTHING else value for value in (club, team))
        rows.append(Row(line, name, rating, club and _text(line, "club", club), team and _text(line, "team", team)))
    return rows


def _rows(text: str, separator: str, after: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Yield each row below line `after`, with the line on which it starts."""
    lines = io.StringIO(text, newline=None).readlines()[after:]
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), after + 1
    try:
        for cells in reader:
            spanned = lines[line - after - 1 : reader.line_num]
            if len(spanned) > 1 and "".join(spanned).count('"') % 2:
                raise BadRoster(f"Line {line} opens a double quote that is never closed.")
            yield line, [_tidy(cell) for cell in cells]
            line = after + reader.line_num + 1
    except csv.Error:
        raise BadRoster(f"Line {line} can't be read. Check its double quotes.") from None


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """Return the separator, line and cells of the first line that names most columns. Above it may be a title."""
    best: tuple[int, int, int] | None = None
    found: tuple[str, int, list[str]] | None = None
    for number, line in zip(range(1, _HEADER_WITHIN + 1), io.StringIO(text, newline=None), strict=False):
        for separator in _SEPARATORS:
            cells = next(_rows(line[:10_000], separator), (0, []))[1]
            known = [column for column, names in _COLUMNS.items() if set(names) & set(map(_heading, cells))]
            merit = len(known), -number, len(cells)
            if "name" in known and (best is None or merit > best):
                best, found = merit, (separator if len(cells) > 1 else _NO_SEPARATOR, number, cells)
    if found is None:
        raise BadRoster(
            f"None of the first {_HEADER_WITHIN} lines is a header with a `name` column. Add one above the names."
        )
    return found


def _columns(header: Sequence[str], line: int) -> dict[str, int]:
    headings, columns = [_heading(cell) for cell in header], {}
    for column, names in _COLUMNS.items():
        places = [at for at, heading in enumerate(headings) if heading == column]
        places = places or [at for at, heading in enumerate(headings) if heading in names]
        if len(places) > 1:
            both = " and ".join(repr(header[at]) for at in places[:2])
            raise BadRoster(f"Line {line}: both {both} could be the `{column}` column. Rename one.")
        if places:
            columns[column] = places[0]
    return columns


def _heading(cell: str) -> str:
    return name_key(re.sub(r"\(.*\)|[_:*#-]", " ", cell))


def _tidy(cell: str) -> str:
    """Drop what spreadsheets add unseen, and the apostrophe with which they keep text from being a formula."""
    cell = " ".join(cell.replace("\ufeff", "").replace("\u200b", "").split())
    return cell[1:] if re.match(r"'[=+@-]", cell) else cell


def _text(line: int, column: str, value: str) -> str:
    try:
        return check_text(column, value, MAX_NAME)
    except Refusal as refusal:
        raise BadRoster(f"Line {line}: the {str(refusal).replace('`', '')}") from None


def _ratings(cells: Sequence[tuple[int, str]], separator: str) -> list[float | None]:
    """Read the column with a decimal point and with a decimal comma, and take the reading that fits all of it."""
    readings = {point: [_number(cell, point) for _, cell in cells] for point in ".,"}
    given = [at for at, (_, cell) in enumerate(cells) if cell.casefold() not in _NOTHING]
    failures = {point: [at for at in given if values[at] is None] for point, values in readings.items()}
    if all(failures.values()):
        line, cell = cells[min(failures.values(), key=len)[0]]
        raise BadRoster(f"Line {line}: the rating {cell[:40]!r} isn't a number like the others. Mend it, or clear it.")
    if not any(failures.values()) and separator != ",":
        for at in given:
            if readings["."][at] != readings[","][at]:
                one, other = sorted(filter(None, (readings["."][at], readings[","][at])))
                raise BadRoster(
                    f"Line {cells[at][0]}: the rating {cells[at][1]!r} could be {one:g} or {other:g}. "
                    "Write it with no thousands separator, or with other than three decimals."
                )
    return readings["," if failures["."] else "."]


def _number(cell: str, point: str) -> float | None:
    plain = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").lower()
    plain = re.sub(r"^'|(?<=\d)[ '’](?=\d{3})", "", plain)
    if len(plain) > 30 or not _NUMBERS[point].fullmatch(plain):
        return None
    return float(plain.replace("," if point == "." else ".", "").replace(",", "."))
