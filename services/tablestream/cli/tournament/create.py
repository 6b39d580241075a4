"""The commands that choose a format and create a tournament."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf import json_format

from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import Credential, Server
from tablestream.cli.options import AsJson, TitleOptions, check_text, in_panel, parse_options
from tablestream.cli.output import print_json, say
from tablestream.cli.paging import MAX_ITEMS
from tablestream.cli.spreadsheet import printable
from tablestream.cli.tournament import formatting, parsing
from tablestream.cli.tournament.lookup import Data, as_organiser
from tablestream.client import Client
from tablestream.errors import PlainError
from tablestream.rules.registry import all_titles, load_title
from tablestream.tournaments.domain.formats import complete_format, preset_format

_stages = partial(in_panel, "Stages, in place of the preset's")
_scoring = partial(in_panel, "Scoring")
_time = partial(in_panel, "Time")
_entry = partial(in_panel, "Entry")
_N = {"min": 1, "max": MAX_ITEMS, "metavar": "N"}


def presets(
    title: Annotated[str | None, typer.Argument(help="A title's id. Default: all.")] = None,
    name: Annotated[
        str | None, typer.Argument(help="Print this preset as JSON, to edit for `create --format`.")
    ] = None,
) -> None:
    """List the ready-made formats. A title's first is its default."""
    if title is not None and name is not None:
        print(json_format.MessageToJson(preset_format(load_title(title), name), preserving_proto_field_name=True))
        return
    for each in all_titles() if title is None else [load_title(title)]:
        for preset in each.tournament_presets:
            form = complete_format(each, formats.TournamentFormat(), preset)
            say(f"--title {each.id} --preset {preset}")
            for line in (form.description, *formatting.format_lines(form)[len(form.stages) :]):
                say(f"    {line}")


def create(
    name: Annotated[str, typer.Argument(help="What the tournament is called.")],
    title: Annotated[str, typer.Option(help="The id of the game.")],
    preset: Annotated[str | None, typer.Option(help="The format to start from. Default: the title's first.")] = None,
    format_file: Annotated[Path | None, typer.Option("--format", help="Start from this JSON file instead.")] = None,
    option: TitleOptions = None,
    seed: Annotated[str, typer.Option(help="Any text, which fixes the seating, but no deal.")] = "",
    heats: Annotated[int | None, _stages("Rounds of heats.", **_N)] = None,
    swiss: Annotated[int | None, _stages("Swiss rounds, after any heats.", **_N)] = None,
    deals: Annotated[int | None, _stages("Duplicate deals, in a co-operative title.", **_N)] = None,
    cut: Annotated[list[int] | None, _stages("Then a finals for the best N. Repeat it: 16, then 4.", **_N)] = None,
    min_games: Annotated[
        int | None, _stages("Rounds that one must have played to make a cut. Default: 1.", **{**_N, "min": 0})
    ] = None,
    table_size: Annotated[int | None, _stages("The preferred size of a table, or a team's size.", **_N)] = None,
    min_table_size: Annotated[int | None, _stages("Give byes rather than seat a smaller table.", **_N)] = None,
    allow_repeats: Annotated[bool, _stages("Let Swiss seat people who have met.", "--allow-repeats")] = False,
    clubs_apart: Annotated[bool, _stages("Keep club-mates apart.", "--clubs-apart")] = False,
    points: Annotated[list[str] | None, _scoring("By place, as in 10,6,3,1. Once for each table size.")] = None,
    tie_breaks: Annotated[str | None, _scoring("In order, from points,wins,share,opponents.")] = None,
    rated: Annotated[bool, _scoring("Matches change ratings.", "--rated")] = False,
    leaver_share: Annotated[
        float | None, _scoring("Whoever misses more than this share of their decisions forfeits, as in 0.25.")
    ] = None,
    start: Annotated[list[str] | None, _time("When round 1 starts. Repeat it for later rounds.")] = None,
    manual: Annotated[bool, _time("Rounds with no --start wait for you.", "--manual")] = False,
    time_limit: Annotated[str | None, _time("A round's time limit, as in 90m. Default: it follows the clock.")] = None,
    rest: Annotated[str | None, _time("The break between rounds, as in 5m.", "--break")] = None,
    turn: Annotated[str | None, _time("The time for each turn, as in 45s.")] = None,
    bank: Annotated[str | None, _time("Each player's reserve in a match, as in 5m.")] = None,
    roster_only: Annotated[bool, _entry("Nobody can sign up without a code.", "--roster-only")] = False,
    check_in: Annotated[bool, _entry("Seat only those who have checked in.", "--check-in")] = False,
    check_in_from: Annotated[str | None, _entry("Require check-in, and open it at this time.")] = None,
    max_entrants: Annotated[int | None, _entry("The most entrants.", **_N)] = None,
    last_entry_round: Annotated[int | None, _entry("Sign-up closes when this round starts.", **_N)] = None,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Create a tournament, and open its sign-up."""
    check_text(name=name, title=title, seed=seed)
    if preset and format_file:
        raise PlainError("Give --preset or --format, not both.")
    tournament = pb.Tournament(
        name=name,
        title=title,
        roster_only=roster_only,
        max_entrants=max_entrants or 0,
        last_entry_round=last_entry_round or 0,
        check_in_required=check_in,
        check_in_time=parsing.timestamp("--check-in-from", check_in_from) if check_in_from else None,
        round_start_times=[parsing.timestamp("--start", each) for each in start or ()],
        manual_rounds=manual,
    )
    form = tournament.format
    with as_organiser(server, data, credential) as client:
        served = api.TournamentPreset() if format_file else _served_preset(client, title, preset)
        form.CopyFrom(_read_format(format_file) if format_file else served.format)
        if heats or swiss or deals or cut:
            _replace_stages(form, (heats, swiss, deals), cut or ())
        for stage in form.stages:
            stage.table_size = table_size or stage.table_size
            stage.min_table_size = min_table_size or stage.min_table_size
            stage.allow_repeats |= allow_repeats
        if min_games is not None:
            _set_min_games(form, min_games)
        if leaver_share is not None:
            form.leaver_share = leaver_share
        if table_size:
            form.description = ""
        form.options.update(parse_options(option))
        form.keep_clubs_apart |= clubs_apart
        form.rated |= rated
        _set_scoring(form, points or (), tie_breaks)
        for flag, typed, field in (
            ("--time-limit", time_limit, form.round_time_limit),
            ("--break", rest, form.round_break),
            ("--turn", turn, form.clock.allowance),
            ("--bank", bank, form.clock.bank),
        ):
            if typed is not None:
                field.CopyFrom(parsing.duration(flag, typed))
        if served.name:  # The server fits a time limit to the clock only if it isn't sent one.
            if time_limit is None:
                form.ClearField("round_time_limit")
            if form.stages == served.format.stages:
                form.ClearField("stages")
        request = api.CreateTournamentRequest(tournament=tournament, preset=served.name, pairing_seed=seed)
        response = client.tournaments.CreateTournament(request)
    created = response.tournament
    for warning in response.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    if as_json:
        print_json(created)
        return
    say(f"Created {created.name}: {created.id}")
    for line in formatting.format_lines(created.format):
        say(f"  {line}")
    for stage in created.format.stages:
        if stage.HasField("round_time_limit"):
            say(f"  {stage.name} has its own time limit, {formatting.duration(stage.round_time_limit)}")


def _read_format(path: Path) -> formats.TournamentFormat:
    try:
        return json_format.Parse(parsing.read_file(path).decode("utf-8-sig"), formats.TournamentFormat())
    except (json_format.ParseError, UnicodeDecodeError, RecursionError) as error:
        raise PlainError(f"{path} isn't a tournament format: {str(error).splitlines()[0].rstrip('.')}.") from None


def _served_preset(client: Client, title: str, name: str | None) -> api.TournamentPreset:
    served = client.tournaments.ListTournamentPresets(api.ListTournamentPresetsRequest(title=title)).presets
    found = next((each for each in served if name in (None, each.name)), None)
    if found is None and name is not None:
        known = ", ".join(each.name for each in served) or "none"
        raise PlainError(f"There is no preset {name[:40]!r}. This title has: {known}.")
    return found or api.TournamentPreset()


def _replace_stages(form: formats.TournamentFormat, rounds: Sequence[int | None], cuts: Sequence[int]) -> None:
    size = form.stages[0].table_size if form.stages else 0
    teams = bool(form.stages) and form.stages[0].kind == formats.STAGE_KIND_DUPLICATE
    kinds = (formats.STAGE_KIND_HEATS, formats.STAGE_KIND_SWISS, formats.STAGE_KIND_DUPLICATE)
    # With --cut alone, the preset's qualifying rounds stay.
    stages = [
        formats.TournamentStage(kind=k, rounds=n, table_size=size) for k, n in zip(kinds, rounds, strict=True) if n
    ]
    stages = stages or [stage for stage in form.stages if not stage.cut]
    for left, cut in zip(range(len(cuts), 0, -1), cuts, strict=True):
        kind = formats.STAGE_KIND_DUPLICATE if teams else formats.STAGE_KIND_FINALS
        name = {1: "Final", 2: "Semi-finals", 3: "Quarter-finals"}.get(left, f"Last {cut}")
        stages.append(formats.TournamentStage(kind=kind, name=name, cut=cut, table_size=size, reset_points=True))
    form.description = ""
    form.ClearField("stages")
    form.stages.extend(stages)


def _set_min_games(form: formats.TournamentFormat, games: int) -> None:
    cuts = [stage for stage in form.stages if stage.cut]
    if not cuts:
        raise PlainError("--min-games is for a format with a cut. Give --cut too.")
    for stage in cuts:
        stage.min_games = games


def _set_scoring(form: formats.TournamentFormat, points: Sequence[str], tie_breaks: str | None) -> None:
    if points:
        form.ClearField("points")
    for typed in points:
        form.points.add(by_place=parsing.numbers("--points", typed, whole=False))
    if tie_breaks is not None:
        names = [name.strip().lower() for name in tie_breaks.split(",")]
        if not set(names) <= set(formatting.TIE_BREAKS):
            raise PlainError(f"Write --tie-breaks from {', '.join(formatting.TIE_BREAKS)}, with commas between.")
        form.tie_breaks[:] = [formatting.TIE_BREAKS[name] for name in names]
