"""Checks a tournament's format, and fills in its defaults."""

import math
from collections.abc import Iterable
from itertools import pairwise

from google.protobuf import json_format
from google.protobuf.duration_pb2 import Duration

from tablestream.api.v1 import match_pb2
from tablestream.api.v1.tournament_format_pb2 import (
    STAGE_KIND_DUPLICATE,
    STAGE_KIND_FINALS,
    STAGE_KIND_HEATS,
    STAGE_KIND_SWISS,
    TIE_BREAK_OPPONENTS_POINTS,
    TIE_BREAK_POINTS,
    TIE_BREAK_SHARE,
    TIE_BREAK_WINS,
    TournamentFormat,
    TournamentStage,
)
from tablestream.infra.errors import invalid
from tablestream.infra.fields import DAY_MS, check_duration, check_text
from tablestream.infra.match_setup import complete_settings
from tablestream.rules.title import Title
from tablestream.tournaments.domain.errors import TournamentReason

MAX_STAGES = 10
MAX_ROUNDS = 50
MAX_TABLES = 5000
"""In one round. It is what 10,000 entrants need at tables of two, so only a simultaneous stage can ask for more."""
MAX_POINTS = 10_000
MAX_TIME_LIMIT_MS = 365 * DAY_MS

_MINUTE_MS = 60_000
_SLOW_CLOCK_MS = 60 * _MINUTE_MS
_TURNS = 20
"""About how many turns a seat has in a match. It weighs a clock's time for each turn against its bank."""

_NAMES = {
    STAGE_KIND_HEATS: "Heats",
    STAGE_KIND_SWISS: "Swiss",
    STAGE_KIND_FINALS: "Finals",
    STAGE_KIND_DUPLICATE: "Duplicate",
}
_TIE_BREAKS = (TIE_BREAK_POINTS, TIE_BREAK_WINS, TIE_BREAK_SHARE, TIE_BREAK_OPPONENTS_POINTS)


def preset_format(title: Title, name: str) -> TournamentFormat:
    """Return one of a title's presets, as it is written."""
    if name not in title.tournament_presets:
        known = ", ".join(title.tournament_presets) or "none"
        raise TournamentReason.PRESET_NOT_FOUND(f"There is no preset {name[:40]!r}. {title.name} has: {known}.")
    return json_format.ParseDict(dict(title.tournament_presets[name]), TournamentFormat())


def complete_format(title: Title, given: TournamentFormat, preset: str = "") -> TournamentFormat:
    """Return the format that follows from a preset and what was given on top of it."""
    if not preset and not given.stages:
        preset = next(iter(title.tournament_presets), "")
    form = preset_format(title, preset) if preset else TournamentFormat()
    usual_clock = match_pb2.Clock()
    usual_clock.CopyFrom(form.clock)
    _complete_clock(usual_clock)
    for field, _ in given.ListFields():
        if field.name != "options":
            form.ClearField(field.name)  # type: ignore[arg-type]
    if given.stages:
        form.description = ""
    form.MergeFrom(given)
    form.DiscardUnknownFields()
    if form.description:
        form.description = check_text("format.description", form.description, 300)
    _complete_times(form)
    _complete_ranking(title, form)
    _check_leaver_share(form)
    if not 1 <= len(form.stages) <= MAX_STAGES:
        raise invalid("format.stages", f"must have 1 to {MAX_STAGES} stages")
    for number, stage in enumerate(form.stages):
        _complete_stage(title, form, stage, f"format.stages[{number}]")
        games_before = sum(MAX_ROUNDS if each.round_robin else each.rounds for each in form.stages[:number])
        _complete_min_games(stage, games_before, f"format.stages[{number}]")
    if sum(stage.rounds for stage in form.stages) > MAX_ROUNDS:
        raise invalid("format.stages", f"must have at most {MAX_ROUNDS} rounds in all")
    if any(later >= earlier for earlier, later in pairwise(stage.cut for stage in form.stages if stage.cut)):
        raise invalid("format.stages", "must have each cut smaller than the one before")
    if title.traits.cooperative and len({stage.table_size for stage in form.stages}) > 1:
        raise invalid("format.stages", "must all have the same `table_size`, which is the size of the teams")
    _lengthen_limits(form, given, _seat_time_ms(form.clock) / _seat_time_ms(usual_clock))
    return form


def format_warnings(form: TournamentFormat) -> list[str]:
    """Return a sentence for each time limit or stage in a complete format that doesn't suit its clock."""
    needed: dict[tuple[str, int], int] = {}
    for number, stage in enumerate(form.stages):
        whose = f" in the stage {stage.name!r}" if stage.HasField("round_time_limit") else ""
        limit, whole = time_limit_ms(form, number), stage.table_size * _seat_time_ms(form.clock)
        if limit < whole / 2:
            needed[whose, limit] = max(whole, needed.get((whose, limit), 0))
    hurried = form.clock.allowance.ToMilliseconds() + form.clock.bank.ToMilliseconds() < _SLOW_CLOCK_MS
    return [
        f"In the stage {stage.name!r} everybody plays all their matches at once, which needs a slow clock. "
        "This one gives a turn less than an hour."
        for stage in form.stages
        if hurried and stage.simultaneous and (stage.round_robin or stage.rounds > 1)
    ] + [
        f"A round's time limit{whose}, {_in_words(limit)}, is short for the clock, which lets a table take about "
        f"{_in_words(whole)}. At the limit, AI seats finish the open matches."
        for (whose, limit), whole in needed.items()
    ]


def points_by_place(form: TournamentFormat, size: int) -> list[float]:
    """Return the points at a table. The default has the same mean at every size, so no size is worth more."""
    for points in form.points:
        if len(points.by_place) == size:
            return list(points.by_place)
    return [13 - 12 * place / max(1, size - 1) for place in range(size)]


def round_count(stages: Iterable[TournamentStage]) -> int:
    """Return how many rounds some stages have. A simultaneous stage is one round, however many games it has."""
    return sum(1 if stage.simultaneous else stage.rounds for stage in stages)


def time_limit_ms(form: TournamentFormat, stage: int) -> int:
    """Return how long a round of a stage may last."""
    return form.stages[stage].round_time_limit.ToMilliseconds() or form.round_time_limit.ToMilliseconds()


def _complete_clock(clock: match_pb2.Clock) -> None:
    if not clock.HasField("allowance"):
        clock.allowance.FromSeconds(60)
        if not clock.HasField("bank"):
            clock.bank.FromSeconds(300)


def _complete_times(form: TournamentFormat) -> None:
    _complete_clock(form.clock)
    if not form.HasField("round_time_limit"):
        form.round_time_limit.FromSeconds(3 * 3600)
    check_duration("format.round_time_limit", form.round_time_limit, 1000, MAX_TIME_LIMIT_MS)
    check_duration("format.round_break", form.round_break, 0, 30 * DAY_MS)


def _seat_time_ms(clock: match_pb2.Clock) -> int:
    """Return about how much time a clock gives one seat in a whole match."""
    return _TURNS * clock.allowance.ToMilliseconds() + clock.bank.ToMilliseconds()


def _lengthen_limits(form: TournamentFormat, given: TournamentFormat, slowness: float) -> None:
    """Make the limits that weren't given follow a clock that is slower than the one that they were meant for."""
    limits: list[Duration] = [] if given.HasField("round_time_limit") else [form.round_time_limit]
    if not given.stages:
        limits += [stage.round_time_limit for stage in form.stages if stage.HasField("round_time_limit")]
    for limit in limits if slowness > 1 else ():
        minutes = math.ceil(round(limit.ToMilliseconds() * slowness) / _MINUTE_MS)
        limit.FromMilliseconds(min(minutes * _MINUTE_MS, MAX_TIME_LIMIT_MS))


def _in_words(milliseconds: int) -> str:
    units = (("day", DAY_MS), ("hour", 60 * _MINUTE_MS), ("minute", _MINUTE_MS))
    name, size = next(((name, size) for name, size in units if milliseconds >= size), ("second", 1000))
    amount = f"{round(milliseconds / size, 1):g}"
    return f"{amount} {name}" + "s" * (amount != "1")


def _check_leaver_share(form: TournamentFormat) -> None:
    if not 0 <= form.leaver_share <= 1:
        raise invalid("format.leaver_share", "must be from 0 to 1")
    if form.rated and form.HasField("leaver_share"):
        raise invalid("format.leaver_share", "must be left out in a rated tournament, which has the server's")


def _complete_min_games(stage: TournamentStage, rounds_before: int, field: str) -> None:
    if not stage.cut:
        if stage.HasField("min_games"):
            raise invalid(f"{field}.min_games", "needs a `cut`")
    elif not stage.HasField("min_games"):
        stage.min_games = min(1, rounds_before)
    elif not 0 <= stage.min_games <= rounds_before:
        raise invalid(f"{field}.min_games", f"must be from 0 to the number of rounds before the stage, {rounds_before}")


def _complete_ranking(title: Title, form: TournamentFormat) -> None:
    order = list(form.tie_breaks or _TIE_BREAKS)
    if len(set(order)) < len(order) or not set(order) <= set(_TIE_BREAKS):
        raise invalid("format.tie_breaks", "must name each of points, wins, share and opponents' points at most once")
    form.tie_breaks[:] = order if TIE_BREAK_POINTS in order else [TIE_BREAK_POINTS, *order]
    if title.traits.cooperative and (form.points or form.HasField("bye_points")):
        raise invalid("format.points", "must be left out in duplicate, which is scored in matchpoints")
    sizes = [len(points.by_place) for points in form.points]
    if len(set(sizes)) < len(sizes) or not set(sizes) <= set(title.traits.seat_counts):
        raise invalid("format.points", f"must have at most one list for each table size, {_sizes(title)}")
    for points in form.points:
        if not all(better >= worse for better, worse in pairwise([MAX_POINTS, *points.by_place, 0])):
            raise invalid("format.points", f"must be from 0 to {MAX_POINTS}, and never rise from one place to the next")
    if not 0 <= form.bye_points <= MAX_POINTS:
        raise invalid("format.bye_points", f"must be from 0 to {MAX_POINTS}")


def _complete_stage(title: Title, form: TournamentFormat, stage: TournamentStage, field: str) -> None:
    seats, teams = title.traits.seat_counts, title.traits.cooperative
    if stage.kind not in _NAMES or (stage.kind == STAGE_KIND_DUPLICATE) != teams:
        kinds = "duplicate, as the title is co-operative" if teams else "heats, Swiss or finals"
        raise invalid(f"{field}.kind", f"must be {kinds}")
    if stage.simultaneous and stage.kind != STAGE_KIND_HEATS:
        raise invalid(f"{field}.simultaneous", "is only for heats, whose tables don't depend on results")
    if stage.round_robin and not stage.simultaneous:
        raise invalid(f"{field}.round_robin", "needs `simultaneous`")
    stage.rounds = stage.rounds or 1
    if stage.rounds < 1 or (stage.kind == STAGE_KIND_FINALS and stage.rounds > 1):
        raise invalid(f"{field}.rounds", "must be at least 1, and in finals just 1")
    stage.table_size = stage.table_size or min(seats, key=lambda size: abs(size - 4))
    fewest = seats[0] if teams else max(2, seats[0])
    if not fewest <= stage.table_size <= seats[-1]:
        raise invalid(f"{field}.table_size", f"must be {_sizes(title)}")
    stage.min_table_size = stage.table_size if teams else stage.min_table_size or fewest
    if not fewest <= stage.min_table_size <= stage.table_size:
        raise invalid(f"{field}.min_table_size", f"must be from {fewest} to the `table_size`, {stage.table_size}")
    if stage.cut and stage.cut < (least := 2 if teams else stage.min_table_size):
        raise invalid(f"{field}.cut", f"must be 0 or at least {least}")
    one_table = stage.kind == STAGE_KIND_FINALS and 0 < stage.cut <= stage.table_size
    usual_name = "Final" if one_table else "Round robin" if stage.round_robin else _NAMES[stage.kind]
    stage.name = check_text(f"{field}.name", stage.name or usual_name, 40)
    if stage.HasField("round_time_limit"):
        check_duration(f"{field}.round_time_limit", stage.round_time_limit, 1000, MAX_TIME_LIMIT_MS)
    options = {**form.options, **stage.options}
    match = match_pb2.MatchInfo(options=options, clock=form.clock, spectating=form.spectating, bot_pace=form.bot_pace)
    complete_settings(title, stage.min_table_size, match)
    form.clock.CopyFrom(match.clock)


def _sizes(title: Title) -> str:
    return f"from {title.traits.seat_counts[0]} to {title.traits.seat_counts[-1]} in {title.name}"
