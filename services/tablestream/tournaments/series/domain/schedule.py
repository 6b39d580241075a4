"""Reads a schedule: a cron expression in a time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from tablestream.infra.errors import invalid

_MAX_LENGTH = 100
_EXAMPLE = "such as `30 19 * * TUE` for Tuesdays at 19:30"


def check_schedule(schedule: str, time_zone: str, now: int) -> str:
    """Return a schedule with its spaces tidied, if it is empty or names times that are about an hour apart or more."""
    fields = schedule.split()
    if not fields:
        return ""
    if len(schedule) > _MAX_LENGTH or len(fields) != 5 or not schedule.isascii():
        raise invalid("schedule", f"must be a cron expression of five fields, {_EXAMPLE}")
    if not fields[0].isdigit():
        raise invalid("schedule", f"must begin with one minute of the hour, {_EXAMPLE}")
    try:
        first = first_after(" ".join(fields), time_zone, now)
    except (CronSimError, ValueError) as error:
        raise invalid("schedule", f"must be a cron expression, {_EXAMPLE}: {str(error).lower()}") from None
    if first is None:
        raise invalid("schedule", "must name a day that exists")
    return " ".join(fields)


def first_after(schedule: str, time_zone: str, time: int) -> int | None:
    """Return the schedule's first time after `time`, in milliseconds since 1970.

    A time that daylight saving skips comes when the clocks have gone forward, and one that it repeats comes once.
    """
    if not schedule:
        return None
    # In the repeated hour, the next time on the clock can be one that has passed.
    times = CronSim(schedule, datetime.fromtimestamp(time // 1000, ZoneInfo(time_zone)))
    return next((found for each in times if (found := int(each.timestamp()) * 1000) > time), None)
