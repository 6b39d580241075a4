"""Decides when a series opens its next event or season, and what its tournaments are."""

from collections.abc import Sequence
from typing import NamedTuple

from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_pb2 import OrganiserAct, Tournament
from tablestream.api.v1.tournaments_pb2 import CreateTournamentRequest
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.fields import DAY_MS
from tablestream.tournaments.series.domain import league
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.plan import fewest_to_play
from tablestream.tournaments.series.domain.results import Outcome
from tablestream.tournaments.series.domain.schedule import first_after
from tablestream.tournaments.series.domain.state import Opening, SeriesChange, SeriesState

MAX_OPENINGS = 1000
GRACE_MS = 15 * 60_000
"""An event that the server missed by less than this is still made."""
GIVE_UP_MS = DAY_MS // 2
"""A tournament whose next round is so late, for want of players, is ended."""

_RETRY_MS = 30_000
_LOOK_IN_MS = 3_600_000
_FURTHEST_MS = 366 * DAY_MS


class Situation(NamedTuple):
    """What an opening depends on outside the series' own log."""

    openings: int
    """How many the series had when this was read."""
    divisions: Sequence[Outcome] | None
    """A league's latest season. None while its tournaments are being made."""
    room: int
    """How many more unfinished tournaments the organiser may have."""
    creator_banned: bool = False


def next_start(state: SeriesState) -> int | None:
    """Return when the first event or season that hasn't been opened is to start."""
    if state.plan.ended or len(state.openings) >= MAX_OPENINGS:
        return None
    return first_after(state.plan.schedule, state.plan.time_zone, state.scheduled_until)


def opening_time(state: SeriesState) -> int | None:
    """Return when the schedule next wants an opening. A league's waits until the start, so that all can join."""
    if (start := next_start(state)) is None or state.is_league:
        return start
    return max(start - state.plan.recurring.lead_time.ToMilliseconds(), state.scheduled_until)


def wake_time(state: SeriesState, now: int, *, running: bool) -> int | None:
    """Return when to look at the series next. `running` says whether a tournament of its isn't over."""
    times = [now + _LOOK_IN_MS] if running else []
    if (due := opening_time(state)) is not None:
        times.append(due if due > now else now + _RETRY_MS)
    return min(times, default=None)


def giving_up(tournament: Tournament, now: int) -> OrganiserAct | None:
    """Return the act that ends a tournament which has long waited for players, so that it holds up no season."""
    late = tournament.HasField("next_round_time") and tournament.next_round_time.ToMilliseconds() + GIVE_UP_MS <= now
    if not (late and tournament.obstacle) or tournament.paused:
        return None
    act = OrganiserAct(reason="Too few players came.")
    (act.finish if tournament.round else act.cancel).SetInParent()
    return act


def obstacle(state: SeriesState, situation: Situation) -> str:
    """Return why the next event or season can't be opened now, or nothing."""
    if len(state.openings) >= MAX_OPENINGS:
        return f"A series has at most {MAX_OPENINGS} events or seasons."
    if situation.creator_banned:  # Anybody can read this, so it doesn't name the ban.
        return "The series' creator may not make tournaments at present."
    needed = 1
    if state.is_league:
        if (last := _finished_season(state, situation)) is None:
            return f"Season {len(state.seasons)} is still being played."
        divisions = league.draw(state, last).divisions
        if (count := sum(map(len, divisions))) < (fewest := fewest_to_play(state.plan)):
            return f"A season needs {fewest} members who have joined or claimed their place; it would have {count}."
        needed = len(divisions)
    if needed > situation.room:
        return "The organiser would have too many unfinished tournaments. Finish or cancel some."
    return ""


def follow_schedule(change: SeriesChange, situation: Situation) -> None:
    """Open what is due, or pass over what was missed."""
    state, now = change.state, change.now
    start, due = next_start(state), opening_time(state)
    if start is None or due is None or due > now:
        return
    if not state.is_league and start <= now - GRACE_MS:
        change.add(skipped_until=now - GRACE_MS)
    elif not obstacle(state, situation):
        _open(change, situation, max(start, now), scheduled=True)
    elif state.is_league and _finished_season(state, situation) is not None:
        change.add(skipped_until=now)  # Or the season would start at whatever moment enough had joined.


def start_next(change: SeriesChange, asked: pb.DirectSeriesRequest.StartNext, situation: Situation) -> None:
    """Open the next event or season for an organiser."""
    state = change.state
    if not 1 <= asked.number <= len(state.openings) + 1:
        raise invalid("start_next.number", f"must be that of the next event or season, {len(state.openings) + 1}")
    if asked.number <= len(state.openings):
        return
    change.refuse_if_closed()
    if asked.HasField("start_time"):
        start = asked.start_time.seconds * 1000
        if not change.now - GRACE_MS <= start <= change.now + _FURTHEST_MS:
            raise invalid("start_next.start_time", "must be in the next year")
    else:
        field_is_known = state.plan.template.roster_only and not state.plan.recurring.HasField("check_in_period")
        start = change.now if state.is_league or field_is_known else 0
    if why := obstacle(state, situation):
        raise SeriesReason.SERIES_NOT_READY(why)
    _open(change, situation, start, new_season=asked.new_season)


def tournament_request(state: SeriesState, opening: Opening, field: int, now: int) -> CreateTournamentRequest:
    """Return what one of an opening's tournaments is made from. Fields count from 0."""
    plan, opened = opening.plan, opening.opened
    request = CreateTournamentRequest(tournament=plan.template)
    made = request.tournament
    made.time_zone = plan.time_zone
    if plan.HasField("league"):
        made.name, made.roster_only = f"{plan.name}: season {opened.season}, division {field + 1}", True
        made.ClearField("entry_requirements")
    else:
        event = opening.number - state.seasons[opened.season - 1].openings[0].number + 1
        made.name = f"{plan.name}: season {opened.season}, event {event}"
        made.check_in_required = plan.recurring.HasField("check_in_period")
    if opened.start_time:
        made.round_start_times.add().FromMilliseconds(max(opened.start_time, now))
        if (
            made.check_in_required
            and (opens := opened.start_time - plan.recurring.check_in_period.ToMilliseconds()) > now
        ):
            made.check_in_time.FromMilliseconds(opens)
    return request


def _finished_season(state: SeriesState, situation: Situation) -> Sequence[Outcome] | None:
    last = situation.divisions
    over = last is not None and situation.openings == len(state.openings) and all(each.over for each in last)
    return last if over else None


def _open(
    change: SeriesChange, situation: Situation, start: int, *, scheduled: bool = False, new_season: bool = False
) -> None:
    state, fields = change.state, [list[int]()]
    if state.is_league:
        drawn = league.draw(state, situation.divisions or ())
        for member in drawn.absent:
            change.add(status_changed={"member_id": member.id, "out": pb.SERIES_MEMBER_STATUS_ABSENT})
        fields = [[member.id for member in division] for division in drawn.divisions]
    goes_on = state.seasons and len(state.seasons[-1].openings) < state.plan.recurring.season_length and not new_season
    season = len(state.seasons) + (not goes_on)
    opened = change.add(opened={"season": season, "start_time": start, "scheduled": scheduled}).opened
    for number, member_ids in enumerate(fields):
        key = digest("series", state.plan.id, str(len(state.openings) + 1), str(number)).hex()
        opened.fields.add(tournament_id=f"tour_{key[:16]}", member_ids=member_ids)
