"""Writes rows as CSV or as a table in the terminal, so that users' text stays text in both."""

import csv
import io
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TextIO, TypeAlias

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Cell: TypeAlias = str | int | float | bool | None
"""Pass a number as a number: the text "-3" is guarded like any other that starts with a sign."""

_FORMULA_STARTS = frozenset("=+-@")
_SEPARATORS = frozenset(",;\t")
# Controls, line breaks, surrogates, and overrides that reverse the text around them.
_UNPRINTABLE = frozenset({"Cc", "Cs", "Zl", "Zp"})
_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """Return text as one line that can't steer a terminal."""
    return "".join("\ufffd" if unicodedata.category(c) in _UNPRINTABLE or c in _OVERRIDES else c for c in text)


def percent(share: float) -> str:
    """Return a share from 0 to 1 as people read it."""
    return f"{round(share * 100, 1):g}%"


def csv_text(text: str) -> str:
    """Return text with an apostrophe wherever a spreadsheet could start a formula.

    That is at its start, and after each separator too: a spreadsheet set to another separator than the file's
    ignores the quotes, and begins a cell there.
    """
    guarded, at_start = [], True
    for character in printable(text):
        plain = unicodedata.normalize("NFKC", character)[0]  # Some spreadsheets read a full-width sign as the sign.
        if at_start and plain in _FORMULA_STARTS:
            guarded.append("'")
        guarded.append(character)
        skipped = character == '"' or unicodedata.category(character) in ("Zs", "Cf")
        at_start = plain in _SEPARATORS or (at_start and skipped)
    return "".join(guarded)


def to_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Return a CSV file's text."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow([csv_text(cell) if isinstance(cell, str) else _written(cell) for cell in row])
    return out.getvalue()


def to_csv_file(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Return a file for a spreadsheet to open. Without a byte order mark, Excel garbles all but ASCII."""
    return to_csv(header, rows).replace("\n", "\r\n").encode("utf-8-sig")


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write CSV to standard output, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(to_csv(header, rows).encode())
    sys.stdout.buffer.flush()


def to_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "") -> Table:
    """Return a Rich table in which nothing is read as markup. Columns of numbers are set to the right."""
    body = list(rows)
    table = Table(title=Text(printable(title)) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    table.min_width = len(title)
    for column, name in enumerate(header):
        numbers = all(type(row[column]) in (int, float) for row in body if row[column] is not None)
        table.add_column(Text(printable(name)), justify="right" if numbers else "left", overflow="fold")
    texts = [[Text(printable(_shown(cell))) for cell in row] for row in body]
    for cells in texts:
        table.add_row(*cells)
    widths = [max(cell.cell_len for cell in column) for column in zip(map(Text, header), *texts, strict=False)]
    if sum(widths) + 3 * len(widths) + 1 > Console().width:  # Close up the columns before folding any name.
        table.padding = 0
    return table


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "", file: TextIO | None = None
) -> None:
    """Write a table to standard output, or to `file`."""
    console = Console(file=file)
    with console.capture() as captured:
        console.print(to_table(header, rows, title))
    console.file.write(captured.get().encode(console.encoding, "replace").decode(console.encoding))


def _written(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


def _shown(cell: Cell) -> str:
    return f"{cell:.2f}" if isinstance(cell, float) else _written(cell)
