"""Decides on a new tournament, and checks the facts that an edit can change later."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournaments_pb2 import CreateTournamentRequest
from tablestream.infra.errors import invalid
from tablestream.infra.fields import DAY_MS, check_text
from tablestream.rules.title import Title
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.formats import complete_format, round_count

MAX_TOURNAMENT_NAME = 100
MAX_DESCRIPTION = 2000

_MOST_YEARS = 10
_SLACK_MS = 60_000


def create(
    change: Change,
    request: CreateTournamentRequest,
    title: Title,
    tournament_id: str,
    organiser_id: str,
    most: int,
    *,
    organiser_name: str = "",
    series_id: str = "",
    co_organisers: Sequence[pb.Organiser] = (),
) -> None:
    """Check what was asked for, and fill in the defaults. `most` is the server's limit on entrants."""
    given = request.tournament
    setup = pb.Tournament(
        id=tournament_id,
        name=check_text("name", given.name, MAX_TOURNAMENT_NAME),
        description=check_paragraphs("description", given.description, MAX_DESCRIPTION),
        time_zone=check_time_zone("time_zone", given.time_zone),
        title=title.id,
        format=complete_format(title, given.format, request.preset),
        roster_only=given.roster_only,
        entry_requirements=check_requirements(title, given.entry_requirements),
        max_entrants=given.max_entrants or most,
        last_entry_round=given.last_entry_round,
        check_in_required=given.check_in_required or given.HasField("check_in_time"),
        check_in_time=given.check_in_time if given.HasField("check_in_time") else None,
        round_start_times=given.round_start_times,
        manual_rounds=given.manual_rounds,
        organiser_id=organiser_id,
        organisers=[pb.Organiser(id=organiser_id, name=organiser_name), *co_organisers],
        series_id=series_id,
    )
    setup.create_time.FromMilliseconds(change.now)
    if not 2 <= setup.max_entrants <= most:
        raise invalid("max_entrants", f"must be from 2 to {most}")
    if len(request.pairing_seed.encode()) > 128:
        raise invalid("pairing_seed", "must be at most 128 bytes")
    check_schedule(setup, change.now, pb.Tournament())
    seed = request.pairing_seed or change.chance.randbytes(16).hex()
    change.add(created={"tournament": setup, "pairing_seed": seed})
    if co_organisers or setup.HasField("entry_requirements") or any(each.simultaneous for each in setup.format.stages):
        change.add(edited={})  # Release 0.1.0 would overlook those fields, but refuses an event that it doesn't know.


def check_schedule(setup: pb.Tournament, now: int, before: pb.Tournament, started: int = 0) -> None:
    """Check a tournament's times. Those that it had `before` may have passed, and `started` rounds' don't matter."""
    rounds = round_count(setup.format.stages)
    if not 0 <= setup.last_entry_round <= rounds:
        raise invalid("last_entry_round", f"must be from 0 to the number of rounds, {rounds}")
    in_order = f"must be in order, with at most one for each of the {rounds} rounds"
    if len(setup.round_start_times) > rounds:
        raise invalid("round_start_times", in_order)
    starts = [
        _coming("round_start_times", time, now, before.round_start_times[at : at + 1])
        for at, time in enumerate(setup.round_start_times[started:], started)
    ]
    if any(later <= earlier for earlier, later in pairwise(starts)):
        raise invalid("round_start_times", in_order)
    if setup.HasField("check_in_time"):
        known = [before.check_in_time] if before.HasField("check_in_time") else []
        opens = _coming("check_in_time", setup.check_in_time, now, known)
        if starts and not started and opens >= starts[0]:
            raise invalid("check_in_time", "must be before the first round's start")


def check_paragraphs(field: str, value: str, most: int) -> str:
    """Return a person's text, which may be empty or have several lines, tidied."""
    lines = value.replace("\t", " ").strip().splitlines()
    if len(lines) <= most:
        text = "\n".join(check_text(field, line, most) if line.strip() else "" for line in lines)
        if len(text) <= most:
            return text
    raise invalid(field, f"must be at most {most} characters")


def check_time_zone(field: str, name: str) -> str:
    """Return the name of a time zone as the IANA database spells it, or nothing if none was given."""
    if name and name.lower() not in _time_zones():
        raise invalid(field, "must be the name of a time zone, such as Europe/Berlin")
    return name and _time_zones()[name.lower()]


def check_requirements(title: Title, given: pb.EntryRequirements) -> pb.EntryRequirements | None:
    """Return the requirements for entry, or None if there are none."""
    checked = pb.EntryRequirements()
    checked.CopyFrom(given)
    checked.DiscardUnknownFields()
    for name in ("min_rating", "max_rating"):
        if not math.isfinite(getattr(checked, name)):
            raise invalid(f"entry_requirements.{name}", "must be a number")
    if checked.HasField("min_rating") and checked.HasField("max_rating") and checked.min_rating > checked.max_rating:
        raise invalid("entry_requirements.min_rating", "must not be above `max_rating`")
    if checked.min_rated_matches < 0:
        raise invalid("entry_requirements.min_rated_matches", "must not be negative")
    if title.traits.cooperative and needs_rating(checked):
        raise invalid("entry_requirements", f"must not depend on ratings, since {title.name} has none")
    return checked if checked.ListFields() else None


def needs_rating(wanted: pb.EntryRequirements) -> bool:
    """Return whether entry depends on what scoring knows of a player."""
    return wanted.HasField("min_rating") or wanted.HasField("max_rating") or wanted.min_rated_matches > 0


@cache
def _time_zones() -> dict[str, str]:
    # The package's list is the same on every replica. The system's folder also has names such as `localtime`.
    names = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    return {name.lower(): name for name in names if name != "Factory"}


def _coming(field: str, time: Timestamp, now: int, known: Sequence[Timestamp]) -> int:
    milliseconds = time.seconds * 1000 + time.nanos // 1_000_000
    if time not in known:
        if milliseconds < now - _SLACK_MS:
            raise invalid(field, "must not be in the past")
        if milliseconds > now + _MOST_YEARS * 366 * DAY_MS or not 0 <= time.nanos < 1_000_000_000:
            raise invalid(field, f"must be in the next {_MOST_YEARS} years")
    return milliseconds
