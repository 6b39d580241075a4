"""The flags that change a format, and what they do to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from google.protobuf import json_format

from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.cli.options import in_panel, parse_options
from tablestream.cli.paging import MAX_ITEMS
from tablestream.cli.tournament import formatting, parsing
from tablestream.errors import PlainError

stages_flag = partial(in_panel, "Stages")
scoring_flag = partial(in_panel, "Scoring")
time_flag = partial(in_panel, "Time")
entry_flag = partial(in_panel, "Entry")
COUNT = {"min": 1, "max": MAX_ITEMS, "metavar": "N"}
COUNT_OR_0 = {**COUNT, "min": 0}

Heats = Annotated[int | None, stages_flag("Rounds of heats.", **COUNT)]
Simultaneous = Annotated[bool | None, stages_flag("Start all the heats' matches at once.", "--simultaneous/--in-turn")]
RoundRobin = Annotated[int | None, stages_flag("Simultaneous heats in which all meet N times.", **COUNT)]
Swiss = Annotated[int | None, stages_flag("Swiss rounds, after any heats.", **COUNT)]
Deals = Annotated[int | None, stages_flag("Duplicate deals, in a co-operative title.", **COUNT)]
Cuts = Annotated[list[int] | None, stages_flag("Then a finals for the best N. Repeat it: 16, then 4.", **COUNT)]
MinGames = Annotated[int | None, stages_flag("Games that one needs to make a cut. Default: 1.", **COUNT_OR_0)]
TableSize = Annotated[int | None, stages_flag("The preferred size of a table, or a team's size.", **COUNT)]
MinTableSize = Annotated[int | None, stages_flag("Give byes rather than seat a smaller table.", **COUNT)]
AllowRepeats = Annotated[
    bool | None, stages_flag("Let Swiss seat people who have met.", "--allow-repeats/--no-repeats")
]
ClubsApart = Annotated[bool | None, stages_flag("Keep club-mates apart.", "--clubs-apart/--clubs-may-meet")]
Points = Annotated[list[str] | None, scoring_flag("By place, as in 10,6,3,1. Once for each table size.")]
TieBreaks = Annotated[str | None, scoring_flag("In order, from points,wins,share,opponents.")]
Rated = Annotated[bool | None, scoring_flag("Matches change ratings.", "--rated/--unrated")]
LeaverShare = Annotated[
    float | None, scoring_flag("Whoever misses more than this share of their decisions forfeits, as in 0.25.")
]
TimeLimit = Annotated[str | None, time_flag("A round's time limit, as in 90m. At first it follows the clock.")]
Break = Annotated[str | None, time_flag("The break between rounds, as in 5m.", "--break")]
Turn = Annotated[str | None, time_flag("The time for each turn, as in 45s.")]
Bank = Annotated[str | None, time_flag("Each player's reserve in a match, as in 5m.")]


@dataclass(frozen=True, kw_only=True)
class FormatFlags:
    """What was typed. `None` leaves a thing as it is, and an empty `cuts` removes the finals."""

    heats: int | None = None
    simultaneous: bool | None = None
    round_robin: int | None = None
    swiss: int | None = None
    deals: int | None = None
    cuts: Sequence[int] | None = None
    min_games: int | None = None
    table_size: int | None = None
    min_table_size: int | None = None
    allow_repeats: bool | None = None
    clubs_apart: bool | None = None
    options: list[str] | None = None
    points: Sequence[str] | None = None
    tie_breaks: str | None = None
    rated: bool | None = None
    leaver_share: float | None = None
    time_limit: str | None = None
    rest: str | None = None
    turn: str | None = None
    bank: str | None = None

    def apply(self, form: formats.TournamentFormat, *, begun: int = 0, keep_cuts: bool = False) -> None:
        """Change a format, but for the stages that have `begun`. New qualifying rounds drop its cuts, unless kept."""
        if self.heats or self.round_robin or self.swiss or self.deals or self.cuts is not None:
            self._replace_stages(form, begun, keep_cuts)
        self._shape(form.stages[begun:])
        if self.table_size:
            form.description = ""
        scalars = {"keep_clubs_apart": self.clubs_apart, "rated": self.rated, "leaver_share": self.leaver_share}
        for name, value in scalars.items():
            if value is not None:
                setattr(form, name, value)
        form.options.update(parse_options(self.options))
        self._set_scoring(form)
        for flag, typed, field in (
            ("--time-limit", self.time_limit, form.round_time_limit),
            ("--break", self.rest, form.round_break),
            ("--turn", self.turn, form.clock.allowance),
            ("--bank", self.bank, form.clock.bank),
        ):
            if typed is not None:
                field.CopyFrom(parsing.duration(flag, typed))

    def _replace_stages(self, form: formats.TournamentFormat, begun: int, keep_cuts: bool) -> None:
        if self.heats and self.round_robin:
            raise PlainError("Give --heats or --round-robin, not both.")
        past, coming, first = form.stages[:begun], form.stages[begun:], next(iter(form.stages), None)
        size, teams = (first.table_size, first.kind == formats.STAGE_KIND_DUPLICATE) if first else (0, False)
        rounds = {
            formats.STAGE_KIND_HEATS: self.heats or self.round_robin,
            formats.STAGE_KIND_SWISS: self.swiss,
            formats.STAGE_KIND_DUPLICATE: self.deals,
        }
        if started := next((stage for stage in past if rounds.get(stage.kind)), None):
            raise PlainError(f"The stage {started.name!r} has begun, so its rounds can't change.")
        stages = [formats.TournamentStage(kind=kind, rounds=n, table_size=size) for kind, n in rounds.items() if n]
        if self.round_robin:
            stages[0].simultaneous = stages[0].round_robin = True
        stages = stages or [stage for stage in coming if not stage.cut]  # With --cut alone, the qualifying rounds stay.
        if self.cuts is None and keep_cuts:
            stages += [stage for stage in coming if stage.cut]
        for left, cut in zip(range(len(self.cuts or ()), 0, -1), self.cuts or (), strict=True):
            kind = formats.STAGE_KIND_DUPLICATE if teams else formats.STAGE_KIND_FINALS
            name = {1: "Final", 2: "Semi-finals", 3: "Quarter-finals"}.get(left, f"Last {cut}")
            stages.append(formats.TournamentStage(kind=kind, name=name, cut=cut, table_size=size, reset_points=True))
        form.description = ""
        form.ClearField("stages")
        form.stages.extend([*past, *stages])

    def _shape(self, stages: Sequence[formats.TournamentStage]) -> None:
        if not stages and (self.table_size or self.min_table_size or self.allow_repeats is not None):
            raise PlainError("There is no stage that hasn't begun, so the tables can't change.")
        if self.min_games is not None and not any(stage.cut for stage in stages):
            raise PlainError("--min-games is for a format with a cut. Give --cut too.")
        if self.simultaneous and not any(stage.kind == formats.STAGE_KIND_HEATS for stage in stages):
            raise PlainError("--simultaneous is for heats that haven't begun. Give --heats too.")
        for stage in stages:
            stage.table_size = self.table_size or stage.table_size
            stage.min_table_size = self.min_table_size or min(stage.min_table_size, self.table_size or MAX_ITEMS)
            if self.allow_repeats is not None:
                stage.allow_repeats = self.allow_repeats
            if self.min_games is not None and stage.cut:
                stage.min_games = self.min_games
            if self.simultaneous is not None and stage.kind == formats.STAGE_KIND_HEATS:
                stage.simultaneous = self.simultaneous

    def _set_scoring(self, form: formats.TournamentFormat) -> None:
        if self.points:
            form.ClearField("points")
        for typed in self.points or ():
            form.points.add(by_place=parsing.numbers("--points", typed, whole=False))
        if self.tie_breaks is not None:
            names = [name.strip().lower() for name in self.tie_breaks.split(",")]
            if not set(names) <= set(formatting.TIE_BREAKS):
                raise PlainError(f"Write --tie-breaks from {', '.join(formatting.TIE_BREAKS)}, with commas between.")
            form.tie_breaks[:] = [formatting.TIE_BREAKS[name] for name in names]


def read_format(path: Path) -> formats.TournamentFormat:
    """Return the format in a JSON file."""
    try:
        return json_format.Parse(parsing.read_file(path).decode("utf-8-sig"), formats.TournamentFormat())
    except (json_format.ParseError, UnicodeDecodeError, RecursionError) as error:
        raise PlainError(f"{path} isn't a tournament format: {str(error).splitlines()[0].rstrip('.')}.") from None
