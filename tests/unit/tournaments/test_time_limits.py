from dataclasses import replace

import pytest
from google.protobuf.json_format import ParseDict

from tablestream.api.v1.tournament_format_pb2 import TournamentFormat
from tablestream.rules.registry import all_titles, load_title
from tablestream.tournaments.domain.formats import complete_format, format_warnings, preset_format, time_limit_ms
from tests.unit.tournaments.hall import refused, stage

HOUR, DAY = 3600, 86_400
ELGRANDE = load_title("elgrande")
PRESETS = [(title, name) for title in all_titles() for name in title.tournament_presets]


def clock(turn, bank):
    return {"allowance": f"{turn}s", "bank": f"{bank}s"}


def completed(preset="", title=ELGRANDE, **given):
    return complete_format(title, ParseDict(given, TournamentFormat()), preset)


def limits(form):
    return [time_limit_ms(form, number) / 1000 for number in range(len(form.stages))]


@pytest.mark.parametrize(
    ("turn", "bank", "seconds"),
    [
        (60, 300, 2.5 * HOUR),
        (5, 0, 2.5 * HOUR),
        (120, 600, 5 * HOUR),
        (60, HOUR, 8 * HOUR),
        (DAY, 3 * DAY, 138 * DAY),
        (30 * DAY, 0, 365 * DAY),
    ],
)
def test_a_presets_limit_grows_with_a_slower_clock_and_never_shrinks(turn, bank, seconds):
    assert limits(completed(clock=clock(turn, bank))) == [seconds] * 2


def test_the_default_limit_follows_the_clock_but_a_limit_that_is_given_stays():
    stages = [stage("heats"), stage("finals", cut=4, round_time_limit="600s")]
    assert limits(completed(stages=stages, clock=clock(120, 600))) == [6 * HOUR, 600]
    assert limits(completed(clock=clock(DAY, 0), round_time_limit="9000s")) == [9000] * 2


def test_the_limit_of_a_presets_stage_follows_the_clock_too():
    preset = {"stages": [stage("heats"), stage("finals", cut=4, round_time_limit="14400s")], "clock": clock(30, 150)}
    title = replace(ELGRANDE, tournament_presets={"long_final": preset})
    assert limits(completed(title=title, clock=clock(60, 300))) == [6 * HOUR, 8 * HOUR]


@pytest.mark.parametrize(("title", "name"), PRESETS, ids=[name for _, name in PRESETS])
def test_no_preset_gets_a_warning_as_a_file_or_with_a_slow_clock_or_two_hours(title, name):
    assert format_warnings(complete_format(title, preset_format(title, name))) == []
    assert format_warnings(completed(name, title, clock=clock(DAY, 3 * DAY))) == []
    slow = completed(name, title).stages[0].simultaneous
    assert bool(format_warnings(completed(name, title, round_time_limit="7200s"))) == slow


def test_each_limit_that_is_short_for_the_clock_gets_one_warning():
    stages = [stage("heats"), stage("swiss"), stage("finals", cut=4, round_time_limit="86400s")]
    ending = "is short for the clock, which lets a table take about 92 days."
    ending += " At the limit, AI seats finish the open matches."
    assert format_warnings(completed(stages=stages, clock=clock(DAY, 3 * DAY), round_time_limit="9000s")) == [
        f"A round's time limit, 2.5 hours, {ending}",
        f"A round's time limit in the stage 'Final', 1 day, {ending}",
    ]


@pytest.mark.parametrize("seconds", [-60, 0, 2**62])
def test_a_wrong_clock_is_refused_before_a_limit_is_fitted_to_it(seconds):
    given = TournamentFormat(clock={"allowance": {"seconds": seconds}})
    assert refused(complete_format, ELGRANDE, given).metadata == {"field": "clock.allowance"}
