"""The commands that create a series and change its plan."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_format_pb2 import STAGE_KIND_HEATS, TournamentFormat, TournamentStage
from tablestream.api.v1.tournaments_pb2 import ListTournamentPresetsRequest
from tablestream.cli.connection import Credential, Server
from tablestream.cli.options import AsJson, TitleOptions, check_text, in_panel
from tablestream.cli.output import print_json, say, warn
from tablestream.cli.series import wording
from tablestream.cli.series.lookup import Which, opened
from tablestream.cli.tournament import format_flags as flags
from tablestream.cli.tournament import parsing, zones
from tablestream.cli.tournament.create import chosen_format
from tablestream.cli.tournament.format_flags import COUNT, COUNT_OR_0, entry_flag, time_flag
from tablestream.cli.tournament.lookup import Data, as_organiser
from tablestream.client import Client
from tablestream.errors import PlainError

_recurring = partial(in_panel, "A recurring series")
_league = partial(in_panel, "A league")

Description = Annotated[str | None, typer.Option(help="What players should know.")]
Preset = Annotated[str | None, typer.Option(help="The format to start from. `tournament presets` lists them.")]
FormatFile = Annotated[Path | None, typer.Option("--format", help="Start from this JSON file instead.")]
Schedule = Annotated[
    str | None, time_flag("A cron expression, as in '30 19 * * TUE'. With none, you start each.", metavar="CRON")
]
Zone = Annotated[str | None, time_flag("The schedule's, as in Europe/Berlin. Default: UTC.", metavar="ZONE")]
SeasonLength = Annotated[int | None, _recurring("The events in a season. Default: 10.", **COUNT)]
Best = Annotated[int | None, _recurring("How many of a player's results count. Default: 0, for all.", **COUNT_OR_0)]
RankPoints = Annotated[str | None, _recurring("Points by final rank. Default: 25,18,15,12,10,8,6,4,2,1.")]
Attendance = Annotated[float | None, _recurring("Points on top, for playing.")]
LeadTime = Annotated[str | None, _recurring("How long before its start an event opens. Default: 7d.")]
CheckIn = Annotated[str | None, _recurring("Require check-in, from so long before the start, as in 15m. 0: none.")]
DivisionSize = Annotated[int | None, _league("The members of a division. Default: 8.", **COUNT)]
Promoted = Annotated[int | None, _league("How many go up, and down. Default: a quarter.", **COUNT_OR_0)]
MinDivision = Annotated[int | None, _league("A smaller last division is merged. Default: half.", **COUNT)]
RosterOnly = Annotated[bool | None, entry_flag("Joining needs a claim code.", "--roster-only/--open")]
MaxEntrants = Annotated[int | None, entry_flag("The most members, and entrants of an event.", **COUNT)]
MinRating = Annotated[float | None, entry_flag("The lowest rating in the title that may join or sign up.")]
MaxRating = Annotated[float | None, entry_flag("The highest.")]
MinMatches = Annotated[int | None, entry_flag("Rated matches needed to join or sign up.", **COUNT_OR_0)]
NoBots = Annotated[bool | None, entry_flag("Keep bot accounts out.", "--no-bot-accounts/--bot-accounts")]

_PATHS = {
    "name": "name",
    "schedule": "schedule",
    "time_zone": "time_zone",
    "description": "template.description",
    "roster_only": "template.roster_only",
    "max_entrants": "template.max_entrants",
    "min_rating": "template.entry_requirements.min_rating",
    "max_rating": "template.entry_requirements.max_rating",
    "min_rated_matches": "template.entry_requirements.min_rated_matches",
    "no_bots": "template.entry_requirements.no_bot_accounts",
    "season_length": "recurring.season_length",
    "best": "recurring.best_results",
    "rank_points": "recurring.points",
    "attendance_points": "recurring.attendance_points",
    "lead_time": "recurring.lead_time",
    "check_in": "recurring.check_in_period",
    "division_size": "league.division_size",
    "promoted": "league.promoted",
    "min_division_size": "league.min_division_size",
}
"""The field of `Series` that each parameter of the commands sets."""
_FORMAT_FLAGS = (
    "heats", "round_robin", "swiss", "deals", "table_size", "min_table_size", "points", "tie_breaks", "rated",
    "time_limit", "rest", "turn", "bank",
)  # fmt: skip


def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="What the series is called.")],
    title: Annotated[str, typer.Option(help="The id of the game.")],
    league: Annotated[bool, _league("Play in divisions, with promotion and relegation.", "--league")] = False,
    description: Description = None,
    schedule: Schedule = None,
    time_zone: Zone = None,
    season_length: SeasonLength = None,
    best: Best = None,
    rank_points: RankPoints = None,
    attendance_points: Attendance = None,
    lead_time: LeadTime = None,
    check_in: CheckIn = None,
    division_size: DivisionSize = None,
    promoted: Promoted = None,
    min_division_size: MinDivision = None,
    roster_only: RosterOnly = None,
    max_entrants: MaxEntrants = None,
    min_rating: MinRating = None,
    max_rating: MaxRating = None,
    min_rated_matches: MinMatches = None,
    no_bots: NoBots = None,
    preset: Preset = None,
    format_file: FormatFile = None,
    option: TitleOptions = None,
    heats: flags.Heats = None,
    round_robin: flags.RoundRobin = None,
    swiss: flags.Swiss = None,
    deals: flags.Deals = None,
    cut: flags.Cuts = None,
    table_size: flags.TableSize = None,
    min_table_size: flags.MinTableSize = None,
    points: flags.Points = None,
    tie_breaks: flags.TieBreaks = None,
    rated: flags.Rated = None,
    time_limit: flags.TimeLimit = None,
    rest: flags.Break = None,
    turn: flags.Turn = None,
    bank: flags.Bank = None,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Create a recurring series, or a league."""
    check_text(title=title)
    series, _ = _plan(context.params, league=league)
    series.template.title = title
    with as_organiser(server, data, credential) as client:
        if league and not (preset or format_file):
            preset = _league_preset(client, title)
        changes = _format_flags(context.params)
        if league and not (preset or format_file):  # The title's first preset would have a cut.
            changes.apply(form := TournamentFormat(stages=[TournamentStage(kind=STAGE_KIND_HEATS, rounds=4)]))
        else:
            preset, form = chosen_format(client, title, preset, format_file, changes)
        series.template.format.CopyFrom(form)
        response = client.series.CreateSeries(pb.CreateSeriesRequest(series=series, preset=preset or ""))
    warn(response.warnings)
    _tell(response.series, as_json)


def edit(
    context: typer.Context,
    which: Which,
    name: Annotated[str | None, typer.Option(help="The new name.")] = None,
    description: Description = None,
    schedule: Schedule = None,
    time_zone: Zone = None,
    season_length: SeasonLength = None,
    best: Best = None,
    rank_points: RankPoints = None,
    attendance_points: Attendance = None,
    lead_time: LeadTime = None,
    check_in: CheckIn = None,
    division_size: DivisionSize = None,
    promoted: Promoted = None,
    min_division_size: MinDivision = None,
    roster_only: RosterOnly = None,
    max_entrants: MaxEntrants = None,
    min_rating: MinRating = None,
    max_rating: MaxRating = None,
    min_rated_matches: MinMatches = None,
    no_bots: NoBots = None,
    preset: Preset = None,
    format_file: FormatFile = None,
    option: TitleOptions = None,
    heats: flags.Heats = None,
    round_robin: flags.RoundRobin = None,
    swiss: flags.Swiss = None,
    deals: flags.Deals = None,
    cut: flags.Cuts = None,
    table_size: flags.TableSize = None,
    min_table_size: flags.MinTableSize = None,
    points: flags.Points = None,
    tie_breaks: flags.TieBreaks = None,
    rated: flags.Rated = None,
    time_limit: flags.TimeLimit = None,
    rest: flags.Break = None,
    turn: flags.Turn = None,
    bank: flags.Bank = None,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Change the plan. What you don't give stays, and so do the tournaments that have been made."""
    changes = _format_flags(context.params)
    with opened(as_organiser(server, data, credential), which) as handle:
        series, fields = _plan(context.params, league=handle.series.HasField("league"))
        template, form = handle.series.template, series.template.format
        if preset or format_file:
            preset, chosen = chosen_format(handle.client, template.title, preset, format_file, changes)
            form.CopyFrom(chosen)
        elif changes != flags.FormatFlags():
            form.CopyFrom(template.format)
            if turn is not None:
                form.clock.ClearField("window")
            changes.apply(form, keep_cuts=True)
        if series.template.HasField("format"):
            fields.append("template.format")
        if not fields:
            raise PlainError("Say what to change. `tablestream series edit --help` lists it all.")
        _tell(handle.direct(edit={"series": series, "fields": fields, "preset": preset or ""}).series, as_json)


def _plan(typed: Mapping[str, Any], *, league: bool) -> tuple[pb.Series, list[str]]:
    """Return what a command's parameters say, and the paths of the fields that they name."""
    given = {name: typed[name] for name in _PATHS if typed[name] is not None}
    check_text(**{name: value for name, value in given.items() if isinstance(value, str)})
    if typed["preset"] and typed["format_file"]:
        raise PlainError("Give --preset or --format, not both.")
    values: dict[str, Any] = {"league" if league else "recurring": {}}
    for name, value in given.items():
        flag, (*parents, field) = f"--{name.replace('_', '-')}", _PATHS[name].split(".")
        if parents[:1] == ["recurring" if league else "league"]:
            raise PlainError(f"{flag} is for a recurring series." if league else f"{flag} is for a --league.")
        within = values
        for parent in parents:
            within = within.setdefault(parent, {})
        within[field] = _read(flag, value)
    return pb.Series(**values), [_PATHS[name] for name in given]


def _read(flag: str, value: Any) -> Any:
    match flag:
        case "--time-zone":
            return zones.named(value).key
        case "--rank-points":
            return parsing.numbers(flag, value, whole=False)
        case "--lead-time" | "--check-in":
            length = parsing.duration(flag, value)
            return length if length.ToMilliseconds() or flag == "--lead-time" else None
    return value


def _format_flags(typed: Mapping[str, Any]) -> flags.FormatFlags:
    given = {name: None if typed[name] in ((), []) else typed[name] for name in _FORMAT_FLAGS}
    return flags.FormatFlags(**given, cuts=typed["cut"] or None, options=list(typed["option"] or ()) or None)


def _league_preset(client: Client, title: str) -> str | None:
    served = client.tournaments.ListTournamentPresets(ListTournamentPresetsRequest(title=title)).presets
    return next((each.name for each in served if each.name == "league"), None)


def _tell(series: pb.Series, as_json: bool) -> None:
    if as_json:
        print_json(series)
        return
    for line in wording.summary(series):
        say(line)
