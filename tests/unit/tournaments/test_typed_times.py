import time
from datetime import UTC, datetime, timedelta

import pytest

from tablestream.cli.tournament import formatting, parsing, zones
from tablestream.errors import PlainError

BERLIN = zones.named("europe/berlin")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("2031-01-17 19:00", "2031-01-17 19:00:00 CET"),
        ("2031-07-17 19:00", "2031-07-17 19:00:00 CEST"),
        ("2031-07-17T19:00Z", "2031-07-17 21:00:00 CEST"),
        ("2031-10-26T02:30+01:00", "2031-10-26 02:30:00 CET"),
    ],
)
def test_a_time_is_read_and_shown_in_its_zone(typed, shown):
    assert formatting.local_time(parsing.timestamp("--start", typed, BERLIN), BERLIN) == shown


@pytest.fixture
def machine_in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("zone", [BERLIN, None])
def test_a_time_that_daylight_saving_skips_or_doubles_is_refused(machine_in_berlin, zone):
    assert parsing.timestamp("--start", "2031-03-30 03:00", zone).ToJsonString() == "2031-03-30T01:00:00Z"
    with pytest.raises(PlainError, match="2031-03-30 02:30 doesn't exist"):
        parsing.timestamp("--start", "2031-03-30 02:30", zone)
    with pytest.raises(PlainError, match=r"comes twice .* Write 2031-10-26T02:30\+02:00 or 2031-10-26T02:30\+01:00"):
        parsing.timestamp("--start", "2031-10-26 02:30", zone)


@pytest.mark.parametrize(("weekday", "typed"), [(0, "Monday 19:05"), (3, "thurs 19:05"), (5, "Sat, 19:05")])
def test_a_weekday_is_the_next_such_time_to_come(weekday, typed):
    before = datetime.now(UTC)
    read = parsing.timestamp("--start", typed, BERLIN).ToDatetime(BERLIN)
    assert (read.weekday(), read.hour, read.minute) == (weekday, 19, 5)
    assert before < read < before + timedelta(days=7, hours=2)


@pytest.mark.parametrize("typed", ["someday 19:00", "Monday 25:00", "Monday", "1/2/2031 19:00"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(PlainError, match="Write --start as in"):
        parsing.timestamp("--start", typed, BERLIN)


@pytest.mark.parametrize(
    ("typed", "hint"), [("new york", "America/New_York"), ("Europe/Berln", "Europe/Berlin"), ("../../x", "Give a name")]
)
def test_an_unknown_zone_gets_the_nearest_name(typed, hint):
    with pytest.raises(PlainError, match=hint):
        zones.named(typed)
