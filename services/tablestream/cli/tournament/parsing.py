"""Reads what organisers type and the files that they name."""

import re
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.errors import PlainError
from tablestream.tournaments.rosters.roster import Row, parse_roster
from tablestream.tournaments.rosters.text import MAX_BYTES, BadRoster, decode_roster

Roster = Annotated[
    Path, typer.Argument(help="A CSV file with a `name` column, and optionally `rating`, `club` and `team`; - to pipe.")
]
Encoding = Annotated[str | None, typer.Option(help="The roster's encoding, such as cp1250. Seldom needed.")]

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


def read_roster(path: Path, encoding: str | None) -> list[Row]:
    """Return a roster's entrants."""
    try:
        text, guess = decode_roster(read_file(path), encoding)
        if guess:  # Said before parsing, since a wrong guess may be why that fails.
            print(
                f"{path} isn't UTF-8, and was read as {guess}. If names look wrong, give --encoding.", file=sys.stderr
            )
        return parse_roster(text)
    except BadRoster as error:
        raise BadRoster(f"{path}: {error}") from None


def duration(flag: str, typed: str) -> Duration:
    """Read a length of time such as `90s`, `1h30m` or `2d`."""
    text = typed.strip().lower()
    if text != "0" and not (len(text) < 40 and re.fullmatch(f"(?:{_PART})+", text, re.ASCII)):
        raise PlainError(f"Write {flag} with a unit, as in 45s, 10m, 1h30m or 2d, not {typed[:40]!r}.")
    length = Duration()
    length.FromMilliseconds(round(sum(float(n) * _UNITS[unit[0]] * 1000 for n, unit in re.findall(_PART, text))))
    return length


def timestamp(flag: str, typed: str) -> Timestamp:
    """Read a date and time. One with no offset is in this machine's time zone."""
    time = Timestamp()
    try:
        if ":" not in typed:
            raise ValueError
        time.FromDatetime(datetime.fromisoformat(typed.strip()).astimezone())
    except (ValueError, OverflowError):
        raise PlainError(
            f"Write {flag} as in '2031-05-17 19:00' or 2031-05-17T19:00+02:00, not {typed[:40]!r}."
        ) from None
    return time


def numbers(flag: str, typed: str, *, whole: bool) -> list[float]:
    """Read numbers with commas between."""
    parts = [part.strip() for part in typed.split(",")]
    if not all(re.fullmatch(r"-?\d{1,7}" + ("" if whole else r"(\.\d+)?"), part, re.ASCII) for part in parts):
        raise PlainError(f"Write {flag} as {'whole ' * whole}numbers with commas between, not {typed[:40]!r}.")
    return [float(part) for part in parts]
