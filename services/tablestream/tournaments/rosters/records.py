"""The rows of a roster's file, before anything is known of what they mean."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tablestream.tournaments.rosters.text import BadRoster

MAX_COLUMNS = 500
SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"


@dataclass(frozen=True, slots=True)
class Record:
    """A row that isn't empty. In a CSV file, a quoted cell can take it from `line` to a later `last_line`."""

    line: int
    last_line: int
    cells: list[str]

    def cell(self, at: int) -> str:
        """Return a cell as one tidy line, or nothing if the row is shorter."""
        return tidy(self.cells[at]) if at < len(self.cells) else ""

    def filled(self) -> list[int]:
        """Return the places of the cells that hold something."""
        return [at for at, cell in enumerate(self.cells) if cell and tidy(cell)]


class BadQuotes(BadRoster):
    """A record whose end can't be found."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"Line {line} {problem}")
        self.line = line


def tidy(cell: str) -> str:
    """Drop what spreadsheets add unseen, and the apostrophe with which they keep text from being a formula."""
    cell = " ".join(cell.replace("\ufeff", "").replace("\u200b", "").split())
    return cell[1:] if cell.startswith("'") and re.match(r"'[=+@-]", cell) else cell


def csv_records(text: str, separator: str, after: int = 0) -> Iterator[Record]:
    """Yield each record below line `after`."""
    quotes = 0

    def lines() -> Iterator[str]:
        nonlocal quotes
        for each in islice(io.StringIO(text, newline=None), after, None):
            quotes += each.count('"')
            yield each

    reader, line = csv.reader(lines(), delimiter=separator, skipinitialspace=True), after + 1
    try:
        for cells in reader:
            last_line = after + reader.line_num
            if last_line > line and quotes % 2:
                raise BadQuotes(line, "opens a double quote that is never closed.")
            if any(cells):
                if any(islice(cells, MAX_COLUMNS, None)):
                    raise BadRoster(f"Line {line}: a roster may have at most {MAX_COLUMNS} columns.")
                yield Record(line, last_line, cells[:MAX_COLUMNS])
            line, quotes = last_line + 1, 0
    except csv.Error:
        raise BadQuotes(line, "can't be read. Check its double quotes.") from None


def first_records(text: str, separator: str, count: int) -> list[Record]:
    """Return the records among which a header may be. A title with a stray quote doesn't hide those below it."""
    head, after = "".join(islice(io.StringIO(text[:200_000], newline=None), 1000)), 0
    found: list[Record] = []
    for _ in range(count):
        try:
            for record in islice(csv_records(head, separator, after), count - len(found)):
                found.append(record)
        except BadQuotes as error:
            after = error.line
        else:
            break
    return found
