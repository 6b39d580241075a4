"""Reads what organisers type and the files that they name."""

import re
import sys
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer
from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.cli.options import in_panel, is_utf8
from tablestream.cli.spreadsheet import printable
from tablestream.cli.tournament import zones
from tablestream.errors import PlainError
from tablestream.tournaments.rosters import roster as rosters
from tablestream.tournaments.rosters.columns import DETAILS, BadColumns, Choice, label
from tablestream.tournaments.rosters.text import MAX_BYTES, BadRoster

_reading = partial(in_panel, "Reading the roster")

Roster = Annotated[Path, typer.Argument(help="A CSV, .xlsx or .ods file with a column of names; - to pipe.")]
Encoding = Annotated[str | None, _reading("The roster's encoding, such as cp1250. Seldom needed.")]
NameColumn = Annotated[
    list[str] | None, _reading("The names, by heading or number. Repeat it to join parts.", metavar="COLUMN")
]
DetailColumn = Annotated[str | None, _reading("By heading or number, or 0 for none.", metavar="COLUMN")]
Sheet = Annotated[str, _reading("A workbook's sheet. Default: the first with a header.", metavar="NAME")]
HeaderLine = Annotated[int | None, _reading("The header's line, or 0 if there is none.", min=0, metavar="N")]

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,6}(?:\.\d{1,3})?) ?(d(?:ays?)?|h(?:ours?)?|m(?:in(?:utes?|s)?)?|s(?:ec(?:onds?|s)?)?) ?"


def read_file(path: Path) -> bytes:
    """Return a file, or as much of it as shows that it is too large."""
    try:
        if str(path) == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PlainError(f"Can't read {path}: {error.strerror}.") from None


def choice(
    encoding: str | None,
    sheet: str,
    header_line: int | None,
    name: Sequence[str] | None,
    rating: str | None,
    club: str | None,
    team: str | None,
) -> Choice:
    """Return what the flags say about reading a roster."""
    details = {kind: typed for kind, typed in zip(DETAILS, (rating, club, team), strict=True) if typed is not None}
    if not all(map(is_utf8, (encoding, sheet, *(name or ()), *details.values()))):
        raise PlainError("The name of a column, a sheet or an encoding isn't valid UTF-8.")
    return Choice(name or (), details, header_line, sheet, encoding)


def read_roster(path: Path, chosen: Choice) -> rosters.Roster:
    """Return a roster, and say on standard error how it was read."""
    roster = rosters.read_file(read_file(path), chosen)
    lines = [f"{path}: {note}" for note in roster.notes]
    if guess := roster.guessed_encoding:  # Said even with a problem, since a wrong guess may be its cause.
        lines.insert(0, f"{path} isn't UTF-8, and was read as {guess}. If names look wrong, give --encoding.")
    if roster.columns.name:
        lines.append(f"{path}: {_columns_used(roster)}")
    for line in lines:
        print(printable(line), file=sys.stderr)
    if roster.problem is not None:
        flags = " Columns are chosen with --name-column, --rating-column, --club-column and --team-column."
        raise BadRoster(printable(f"{path}: {roster.problem}{flags * isinstance(roster.problem, BadColumns)}"))
    return roster


def _columns_used(roster: rosters.Roster) -> str:
    used = [f"name from {' + '.join(label(roster.headings, at) for at in roster.columns.name)}"]
    used += [f"{kind} from {label(roster.headings, at)}" for kind, at in roster.columns.details.items()]
    ignored = ", ".join(label(roster.headings, at) for at in roster.ignored())
    return f"Took {', '.join(used)}. Ignored {ignored or 'no column'}."


def duration(flag: str, typed: str) -> Duration:
    """Read a length of time such as `90s`, `1h30m` or `2d`."""
    text = typed.strip().lower()
    if text != "0" and not (len(text) < 40 and re.fullmatch(f"(?:{_PART})+", text, re.ASCII)):
        raise PlainError(f"Write {flag} with a unit, as in 45s, 10m, 1h30m or 2d, not {typed[:40]!r}.")
    length = Duration()
    length.FromMilliseconds(round(sum(float(n) * _UNITS[unit[0]] * 1000 for n, unit in re.findall(_PART, text))))
    return length


def timestamp(flag: str, typed: str, zone: ZoneInfo | None = None) -> Timestamp:
    """Read a date and time. One with no offset is in the `zone`, or else in this machine's."""
    time = Timestamp()
    try:
        if ":" not in typed:
            raise ValueError
        moment = _coming(typed, datetime.now(UTC).astimezone(zone)) or datetime.fromisoformat(typed.strip())
        time.FromDatetime(moment if moment.tzinfo else zones.placed(flag, moment, zone))
    except (ValueError, OverflowError):
        raise PlainError(
            f"Write {flag} as in 'Saturday 19:00', '2031-05-17 19:00' or 2031-05-17T19:00+02:00, not {typed[:40]!r}."
        ) from None
    return time


def _coming(typed: str, now: datetime) -> datetime | None:
    """Return what a clock shows at a time such as `today 19:00`, or the next that is `Saturday 19:00`."""
    if not (found := re.fullmatch(r"([a-z]{3,9}),? +(\d\d?):(\d\d)", typed.strip().lower(), re.ASCII)):
        return None
    day, today = found[1], now.replace(hour=int(found[2]), minute=int(found[3]), second=0, microsecond=0, tzinfo=None)
    if day in ("today", "tomorrow"):
        return today + timedelta(days=day == "tomorrow")
    week = (today + timedelta(days=ahead) for ahead in range(8))
    return next((t for t in week if _WEEKDAYS[t.weekday()].startswith(day) and t > now.replace(tzinfo=None)), None)


def numbers(flag: str, typed: str, *, whole: bool) -> list[float]:
    """Read numbers with commas between."""
    parts = [part.strip() for part in typed.split(",")]
    if not all(re.fullmatch(r"-?\d{1,7}" + ("" if whole else r"(\.\d+)?"), part, re.ASCII) for part in parts):
        raise PlainError(f"Write {flag} as {'whole ' * whole}numbers with commas between, not {typed[:40]!r}.")
    return [float(part) for part in parts]
