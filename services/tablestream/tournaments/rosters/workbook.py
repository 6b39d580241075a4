"""Reads the sheets of an `.xlsx`, `.xls` or `.ods` file."""

import json
import subprocess
import sys
from dataclasses import dataclass

from tablestream.tournaments.rosters import workbook_reader as reader
from tablestream.tournaments.rosters.records import Record
from tablestream.tournaments.rosters.text import BadRoster

TOO_LARGE = (
    f"This workbook is too large to read. It may have {reader.MAX_CELLS:,} cells, with none far from the rest, "
    f"and unpack to {reader.MAX_UNPACKED_BYTES // 1_000_000} MB. Copy the entrants to a new one, or save them as CSV."
)
_PATIENCE_SECONDS = 4 * reader.MAX_SECONDS


@dataclass(frozen=True, slots=True)
class Workbook:
    """The names of all visible sheets, and the records of those that were read before a limit was reached."""

    names: list[str]
    sheets: dict[str, list[Record]]


def read_workbook(data: bytes, sheet: str = "") -> Workbook:
    """Return a workbook with at least one sheet: only the one named, if one is. This blocks."""
    command = [sys.executable, "-P", reader.__file__, json.dumps(sheet[:100])]
    try:
        done = subprocess.run(
            command, input=data, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=_PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BadRoster("Reading this workbook took too long. Try again, or save its sheet as CSV.") from None
    names, sheets, problem = None, {}, TOO_LARGE
    for message in map(json.loads, done.stdout.split(b"\n")[:-1]):  # The last line is empty, or was cut short.
        names, problem = message.get("names", names), message.get("problem", problem)
        if "rows" in message:
            sheets[message["name"]] = [Record(line, line, cells) for line, cells in message["rows"]]
    if names == []:
        raise BadRoster("This workbook has no visible sheet.")
    if sheet and names and sheet.casefold() not in map(str.casefold, names):
        raise BadRoster(f"There is no sheet {sheet[:40]!r}. This workbook has {', '.join(map(repr, names))}.")
    if not names or not sheets:
        raise BadRoster(problem)
    return Workbook(names, sheets)
