"""Decides on a new tournament."""

from itertools import pairwise

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournaments_pb2 import CreateTournamentRequest
from tablestream.infra.errors import invalid
from tablestream.infra.fields import DAY_MS, check_text
from tablestream.rules.title import Title
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.formats import complete_format, round_count

_FURTHEST_MS = 2 * 366 * DAY_MS
_SLACK_MS = 60_000


def create(
    change: Change, request: CreateTournamentRequest, title: Title, tournament_id: str, organiser_id: str, most: int
) -> None:
    """Check what was asked for, and fill in the defaults. `most` is the server's limit on entrants."""
    given = request.tournament
    setup = pb.Tournament(
        id=tournament_id,
        name=check_text("name", given.name, 100),
        title=title.id,
        format=complete_format(title, given.format, request.preset),
        roster_only=given.roster_only,
        max_entrants=given.max_entrants or most,
        last_entry_round=given.last_entry_round,
        check_in_required=given.check_in_required or given.HasField("check_in_time"),
        check_in_time=given.check_in_time if given.HasField("check_in_time") else None,
        round_start_times=given.round_start_times,
        manual_rounds=given.manual_rounds,
        organiser_id=organiser_id,
    )
    setup.create_time.FromMilliseconds(change.now)
    rounds = round_count(setup.format.stages)
    if not 2 <= setup.max_entrants <= most:
        raise invalid("max_entrants", f"must be from 2 to {most}")
    if not 0 <= setup.last_entry_round <= rounds:
        raise invalid("last_entry_round", f"must be from 0 to the number of rounds, {rounds}")
    if len(request.pairing_seed.encode()) > 128:
        raise invalid("pairing_seed", "must be at most 128 bytes")
    starts = [_coming("round_start_times", time, change.now) for time in setup.round_start_times]
    if len(starts) > rounds or any(later <= earlier for earlier, later in pairwise(starts)):
        raise invalid("round_start_times", f"must be in order, with at most one for each of the {rounds} rounds")
    if setup.HasField("check_in_time"):
        opens = _coming("check_in_time", setup.check_in_time, change.now)
        if starts and opens >= starts[0]:
            raise invalid("check_in_time", "must be before the first round's start")
    seed = request.pairing_seed or change.chance.randbytes(16).hex()
    change.add(created={"tournament": setup, "pairing_seed": seed})


def _coming(field: str, time: Timestamp, now: int) -> int:
    milliseconds = time.seconds * 1000 + time.nanos // 1_000_000
    if not (now - _SLACK_MS <= milliseconds <= now + _FURTHEST_MS and 0 <= time.nanos < 1_000_000_000):
        raise invalid(field, "must be in the next two years")
    return milliseconds
