"""The time zone in which a command reads and shows times. `None` is this machine's."""

from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

import typer

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.errors import PlainError

ShownZone = Annotated[
    str | None,
    typer.Option(
        "--time-zone", metavar="ZONE", help="Show times in this zone. Default: the tournament's, or this machine's."
    ),
]


def named(typed: str) -> ZoneInfo:
    """Return the zone with a name such as `Europe/Berlin`, in any letter case."""
    known, key = {name.lower(): name for name in available_timezones()}, typed.strip().lower().replace(" ", "_")[:60]
    if key in known:
        return ZoneInfo(known[key])
    near = sorted(name for name in known if name.endswith(f"/{key}")) or get_close_matches(key, known, 1, 0.8)
    hint = f"Did you mean {known[near[0]]}?" if near else "Give a name such as Europe/Berlin, or UTC."
    raise PlainError(f"There is no time zone {typed[:60]!r}. {hint}")


def of(tournament: pb.Tournament, typed: str | None = None) -> ZoneInfo | None:
    """Return the zone that was typed, or else the tournament's."""
    name = tournament.time_zone if typed is None else typed
    return named(name) if name else None


def placed(flag: str, wall: datetime, zone: ZoneInfo | None) -> datetime:
    """Return the one moment at which a zone's clocks show a time."""
    first, second = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC).astimezone(zone) for fold in (0, 1))
    if first.utcoffset() == second.utcoffset():
        return first
    what = f"{flag} {wall:%Y-%m-%d %H:%M}"
    where = f"in {zone.key}" if zone else "in this machine's time zone"
    if first.replace(tzinfo=None) != wall:
        raise PlainError(f"{what} doesn't exist {where}: the clocks go forward then. Give another time.")
    both = " or ".join(each.isoformat(timespec="minutes") for each in (first, second))
    raise PlainError(f"{what} comes twice {where}: the clocks go back then. Write {both}.")
