import pytest

from tablestream.api.v1.tournament_format_pb2 import TournamentFormat
from tablestream.rules.registry import all_titles
from tablestream.tournaments.domain.formats import complete_format
from tests.unit.tournaments.hall import Hall, refused, stage

PRESETS = [(title, name) for title in all_titles() for name in title.tournament_presets]


@pytest.mark.parametrize(("title", "name"), PRESETS, ids=[name for _, name in PRESETS])
def test_every_preset_plays_to_a_winner(title, name):
    hall = Hall(20, title=title.id, preset=name, form={"round_break": "0s"})
    hall.start()
    while not hall.state.over:
        hall.play_round(lambda entrant: hall.state.entrant(entrant).side)
    assert hall.state.round_number == sum(each.rounds for each in hall.state.setup.format.stages)
    assert hall.order()[0] == max(hall.order())


@pytest.mark.parametrize(("title", "name"), PRESETS, ids=[name for _, name in PRESETS])
def test_no_preset_leaves_the_start_player_to_chance(title, name):
    options = complete_format(title, TournamentFormat(), name).options
    assert title.traits.setup(4, options).options.get("start_player", "0") == "0"


def test_what_is_given_replaces_the_presets_field_and_options_are_merged():
    form = Hall(0, stage("swiss", 5), preset="wbc", form={"options": {"length": "short"}}).state.setup.format
    assert [(each.name, each.rounds, each.min_table_size) for each in form.stages] == [("Swiss", 5, 2)]
    assert (dict(form.options), form.description) == ({"start_player": "0", "length": "short"}, "")


def test_a_format_always_has_a_clock_and_a_time_limit():
    form = Hall(0, stage("heats")).state.setup.format
    assert (form.clock.allowance.seconds, form.clock.bank.seconds, form.round_time_limit.seconds) == (60, 300, 10_800)


@pytest.mark.parametrize(
    ("stages", "more", "field"),
    [
        ([stage("duplicate")], {}, "format.stages[0].kind"),
        ([stage("heats")], {"title": "lotr"}, "format.stages[0].kind"),
        ([stage("heats", size=6)], {}, "format.stages[0].table_size"),
        ([stage("heats", -1)], {}, "format.stages[0].rounds"),
        ([stage("heats"), stage("finals", 2)], {}, "format.stages[1].rounds"),
        ([stage("heats", min_table_size=5)], {}, "format.stages[0].min_table_size"),
        ([stage("finals", cut=1)], {}, "format.stages[0].cut"),
        ([stage("finals", cut=4), stage("finals", cut=8)], {}, "format.stages"),
        ([stage("heats", 51)], {}, "format.stages"),
        ([stage("duplicate"), stage("duplicate", size=2)], {"title": "lotr"}, "format.stages"),
        ([stage("heats")], {"form": {"points": [{"by_place": [1, 2]}]}}, "format.points"),
        ([stage("heats")], {"form": {"points": [{"by_place": [1, -1]}]}}, "format.points"),
        ([stage("heats")], {"form": {"points": [{"by_place": ["NaN", 1]}]}}, "format.points"),
        ([stage("heats")], {"form": {"bye_points": "NaN"}}, "format.bye_points"),
        ([stage("heats")], {"form": {"tie_breaks": [2, 2]}}, "format.tie_breaks"),
        ([stage("heats")], {"form": {"round_time_limit": "0s"}}, "format.round_time_limit"),
        ([stage("heats")], {"name": "a\nb"}, "name"),
        ([stage("heats")], {"max_entrants": 10_001}, "max_entrants"),
        ([stage("heats")], {"round_start_times": ["2001-01-01T00:00:00Z"]}, "round_start_times"),
    ],
)
def test_a_wrong_format_is_refused_by_its_field(stages, more, field):
    assert refused(Hall, 0, *stages, **more).metadata == {"field": field}


def test_an_option_must_fit_the_smallest_table():
    assert refused(Hall, 0, stage("heats"), form={"options": {"start_player": "3"}}).reason == "INVALID_SETUP"
