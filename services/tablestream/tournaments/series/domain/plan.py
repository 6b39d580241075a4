"""Decides on a series' plan: checks it, fills in its defaults, and edits it."""

from itertools import pairwise
from random import Random

from google.protobuf.field_mask_pb2 import FieldMask

from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.players_pb2 import ACCOUNT_ROLE_ORGANISER, ACCOUNT_ROLE_PLAYER, Account
from tablestream.api.v1.tournament_format_pb2 import STAGE_KIND_HEATS
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.api.v1.tournaments_pb2 import CreateTournamentRequest
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import invalid
from tablestream.infra.fields import DAY_MS, check_duration, check_text
from tablestream.rules.title import Title
from tablestream.tournaments.domain import creation
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.formats import MAX_POINTS, complete_format
from tablestream.tournaments.domain.organisers import MAX_CO_ORGANISERS
from tablestream.tournaments.domain.pairing import too_large
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.series.domain.schedule import check_schedule
from tablestream.tournaments.series.domain.state import SeriesChange, SeriesState

MAX_MEMBERS = 1000
MAX_DIVISIONS = 50
OPERATORS = (Role.OPERATOR, Role.SERVICE)

_MAX_NAME = 70
"""So that a tournament's name has room for its season and division."""
_MAX_SEASON_LENGTH = 60
_MAX_DIVISION_SIZE = 50
_LEAGUE_PRESET = "league"
_MAX_RANKS = 200
_POINTS = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)
_MINUTE_MS = 60_000
_SLOW_TURN_MS = 60 * _MINUTE_MS
_TEMPLATE = (
    "title", "description", "format", "roster_only", "max_entrants", "last_entry_round", "manual_rounds",
    "entry_requirements",
)  # fmt: skip
_NOT_IN_A_TEMPLATE = ("name", "time_zone", "round_start_times", "check_in_time", "check_in_required")


def create(
    change: SeriesChange, request: pb.CreateSeriesRequest, title: Title, series_id: str, organiser_id: str, most: int
) -> None:
    """Check what was asked for, and fill in the defaults. `most` is the server's limit on entrants."""
    plan = _complete(request.series, request.preset, title, change.now, most)
    plan.id = series_id
    plan.organisers.add(id=organiser_id)
    plan.create_time.FromMilliseconds(change.now)
    change.add(planned=plan)


def edit(change: SeriesChange, asked: pb.DirectSeriesRequest.Edit, title: Title, most: int) -> None:
    """Change the listed fields of the plan."""
    change.refuse_if_closed()
    old, merged = change.state.plan, _copy(change.state.plan)
    editable = ("name", "schedule", "time_zone", "template", str(old.WhichOneof("kind")))
    if not 1 <= len(asked.fields) <= 50:
        raise invalid("edit.fields", "must list 1 to 50 fields")
    for path in asked.fields:
        if path.split(".")[0] not in editable or not FieldMask(paths=[path]).IsValidForDescriptor(old.DESCRIPTOR):
            raise invalid("edit.fields", f"must be {', '.join(editable)} or their fields, not {path[:60]!r}")
        _take(asked.series, merged, path.split("."))
    if merged.template.title not in ("", title.id):
        raise invalid("template.title", "must stay the same")
    getattr(merged, editable[-1]).SetInParent()
    plan = _complete(merged, asked.preset, title, change.now, most)
    if change.state.member_count > plan.template.max_entrants:
        raise invalid("template.max_entrants", f"must leave room for the {change.state.member_count} members")
    plan.MergeFrom(pb.Series(id=old.id, organisers=old.organisers, create_time=old.create_time))
    if plan != old:
        change.add(planned=plan)


def end(change: SeriesChange) -> None:
    """Have the series make no more tournaments."""
    if not change.state.plan.ended:
        change.add(planned=change.state.plan).planned.ended = True


def add_organiser(change: SeriesChange, account: Account | None, caller: Caller) -> None:
    """Let an account direct the series and its tournaments. It isn't asked, but can step down for good."""
    organisers = change.state.plan.organisers
    _check_creator(change, caller)
    if account is None or account.role not in (ACCOUNT_ROLE_ORGANISER, ACCOUNT_ROLE_PLAYER) or account.banned:
        raise invalid("add_organiser_id", "must be the id of an organiser or a player")
    if any(each.id == account.id for each in organisers):
        return
    change.refuse_if_closed()
    if account.id in change.state.stepped_down and caller.role not in OPERATORS:
        raise TournamentReason.NOT_THE_ORGANISER("They have stepped down, so only an operator can add them again.")
    if len(organisers) > (most := MAX_CO_ORGANISERS):
        raise TournamentReason.TOO_MANY_CHANGES(f"A series can have {most} co-organisers.", limit=most)
    change.add(planned=change.state.plan).planned.organisers.add(id=account.id)


def remove_organiser(change: SeriesChange, account_id: str, caller: Caller) -> None:
    """Take a co-organiser's rights away."""
    ids = [each.id for each in change.state.plan.organisers]
    if account_id == ids[0]:
        raise invalid("remove_organiser_id", "must not be the series' creator")
    if account_id != caller.subject:
        _check_creator(change, caller)
    if account_id in ids:
        del change.add(planned=change.state.plan).planned.organisers[ids.index(account_id)]
        if account_id == caller.subject:
            change.add(stepped_down=account_id)


def check_organiser(state: SeriesState, caller: Caller) -> None:
    """Refuse anybody but the series' own organisers, operators and services."""
    listed = any(each.id == caller.subject for each in state.plan.organisers)
    if not (listed and caller.role in (Role.ORGANISER, Role.PLAYER)) and caller.role not in OPERATORS:
        raise TournamentReason.NOT_THE_ORGANISER("Only the series' own organisers may do this.")


def fewest_to_play(plan: pb.Series) -> int:
    """Return the smallest field that can play the first round."""
    return plan.template.format.stages[0].min_table_size


def _check_creator(change: SeriesChange, caller: Caller) -> None:
    if caller.subject != change.state.plan.organisers[0].id and caller.role not in OPERATORS:
        raise TournamentReason.NOT_THE_ORGANISER("Only the series' creator may add or remove co-organisers.")


def _copy(plan: pb.Series) -> pb.Series:
    return pb.Series.FromString(plan.SerializeToString())


def _take(source: pb.Series, target: pb.Series, path: list[str]) -> None:
    """Copy one field. `FieldMask.MergeMessage` would set an unset optional field, and so lose its default."""
    for name in path[:-1]:
        source, target = getattr(source, name), getattr(target, name)
    target.ClearField(path[-1])  # type: ignore[arg-type]
    target.MergeFrom(type(source)(**{field.name: v for field, v in source.ListFields() if field.name == path[-1]}))


def _complete(given: pb.Series, preset: str, title: Title, now: int, most: int) -> pb.Series:
    plan = pb.Series(name=check_text("name", given.name, _MAX_NAME))
    plan.time_zone = creation.check_time_zone("time_zone", given.time_zone or "UTC")
    plan.schedule = check_schedule(given.schedule, plan.time_zone, now)
    most = min(most, MAX_MEMBERS)
    plan.template.CopyFrom(_complete_template(given, preset, title, now, most))
    if given.HasField("league"):
        plan.league.CopyFrom(_complete_league(given.league, fewest_to_play(plan)))
        largest = plan.league.division_size + plan.league.min_division_size - 1
        if why := next(filter(None, (too_large(stage, largest) for stage in plan.template.format.stages)), ""):
            raise invalid("league.division_size", f"is too large for the format. {why.removesuffix('.')}")
        plan.template.max_entrants = min(plan.template.max_entrants, MAX_DIVISIONS * plan.league.division_size)
    else:
        plan.recurring.CopyFrom(_complete_recurring(given.recurring))
    return plan


def _complete_template(given: pb.Series, preset: str, title: Title, now: int, most: int) -> Tournament:
    for field, _ in given.template.ListFields():
        if field.name in _NOT_IN_A_TEMPLATE:
            raise invalid(f"template.{field.name}", "must be left out, as the series sets it for each tournament")
    request = CreateTournamentRequest(tournament=_template_of(given.template), preset=preset)
    request.tournament.name, form = "Trial", request.tournament.format
    if given.HasField("league"):
        if title.traits.cooperative:
            raise invalid("league", f"needs a competitive title. {title.name} can have a recurring series")
        if request.tournament.entry_requirements.approval_required:
            raise invalid("template.entry_requirements.approval_required", "can't be set in a league: use a roster")
        if not preset and not form.stages and _LEAGUE_PRESET in title.tournament_presets:
            preset = _LEAGUE_PRESET
        elif not preset and not form.stages:
            form.stages.add(kind=STAGE_KIND_HEATS, rounds=4)
        form.CopyFrom(complete_format(title, form, preset))
        request.preset = ""
        for stage in form.stages:
            stage.simultaneous |= stage.kind == STAGE_KIND_HEATS and (
                form.clock.allowance.ToMilliseconds() >= _SLOW_TURN_MS
            )
    # A tournament is made and thrown away, so that the template is held to the very rules that its tournaments are.
    creation.create(trial := Change(State(), now, Random(0)), request, title, "", "", most)
    return _template_of(trial.entry.events[0].created.tournament)


def _template_of(tournament: Tournament) -> Tournament:
    return Tournament(**{field.name: value for field, value in tournament.ListFields() if field.name in _TEMPLATE})


def _complete_recurring(given: pb.RecurringRules) -> pb.RecurringRules:
    rules = pb.RecurringRules(
        season_length=10,
    )
    rules.MergeFrom(given)
    if not rules.HasField("lead_time"):
        rules.lead_time.FromMilliseconds(7 * DAY_MS)
    rules.DiscardUnknownFields()
    rules.points[:] = list(given.points or _POINTS)
    if not 1 <= rules.season_length <= _MAX_SEASON_LENGTH:
        raise invalid("recurring.season_length", f"must be from 1 to {_MAX_SEASON_LENGTH}")
    if not 0 <= rules.best_results <= rules.season_length:
        raise invalid("recurring.best_results", f"must be from 0 to the `season_length`, {rules.season_length}")
    if len(rules.points) > _MAX_RANKS or not all(a >= b for a, b in pairwise([MAX_POINTS, *rules.points, 0])):
        raise invalid(
            "recurring.points", f"must be at most {_MAX_RANKS} numbers from 0 to {MAX_POINTS} that never rise"
        )
    if not 0 <= rules.attendance_points <= MAX_POINTS:
        raise invalid("recurring.attendance_points", f"must be from 0 to {MAX_POINTS}")
    check_duration("recurring.lead_time", rules.lead_time, _MINUTE_MS, 60 * DAY_MS)
    if rules.HasField("check_in_period"):
        check_duration("recurring.check_in_period", rules.check_in_period, _MINUTE_MS, 7 * DAY_MS)
    return rules


def _complete_league(given: pb.LeagueRules, fewest: int) -> pb.LeagueRules:
    size = given.division_size or 8
    if not fewest <= size <= _MAX_DIVISION_SIZE:
        raise invalid("league.division_size", f"must be from {fewest}, the smallest table, to {_MAX_DIVISION_SIZE}")
    promoted = given.promoted if given.HasField("promoted") else max(1, size // 4)
    if not 0 <= promoted <= size // 2:
        raise invalid("league.promoted", f"must be from 0 to half of a division, {size // 2}")
    least = given.min_division_size or max(fewest, (size + 1) // 2)
    if not fewest <= least <= size:
        raise invalid("league.min_division_size", f"must be from {fewest} to the `division_size`, {size}")
    return pb.LeagueRules(division_size=size, promoted=promoted, min_division_size=least)
