"""The settings that say who forfeits and who makes a cut, and who holds a place in the field."""

import pytest

from tests.unit.tournaments.hall import Hall, refused, stage


def min_games(*stages):
    stages = Hall(0, *stages).state.setup.format.stages
    return [each.min_games if each.HasField("min_games") else None for each in stages]


def test_a_cut_needs_one_game_by_default_and_none_in_the_first_stage():
    assert min_games(stage("heats", cut=16), stage("swiss"), stage("finals", cut=4)) == [0, None, 1]


@pytest.mark.parametrize("games", [0, 3])
def test_a_cut_may_need_from_none_to_all_of_the_rounds_before_it(games):
    assert min_games(stage("heats", 2), stage("swiss"), stage("finals", cut=4, min_games=games))[-1] == games


@pytest.mark.parametrize("more", [{"cut": 4, "min_games": 3}, {"cut": 4, "min_games": -1}, {"min_games": 0}])
def test_wrong_min_games_are_refused(more):
    refusal = refused(min_games, stage("heats", 2), stage("finals", **more))
    assert refusal.metadata == {"field": "format.stages[1].min_games"}


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_leavers_share_is_kept(share):
    form = Hall(0, form={"leaver_share": share}).state.setup.format
    assert (form.HasField("leaver_share"), form.leaver_share) == (True, share)


@pytest.mark.parametrize(("share", "rated"), [(-0.1, False), (1.1, False), ("NaN", False), (0, True), (0.25, True)])
def test_a_leavers_share_is_refused_out_of_range_or_in_a_rated_tournament(share, rated):
    assert refused(Hall, 0, form={"leaver_share": share, "rated": rated}).metadata == {"field": "format.leaver_share"}


def test_a_disqualified_entrants_place_is_free_and_reinstating_them_needs_room():
    hall = Hall(2, stage("heats"), max_entrants=2)
    hall.act(disqualify={"entrant_id": 1})
    hall.sign_up(3)
    assert refused(hall.act, reinstate={"entrant_id": 1}).reason == "TOURNAMENT_FULL"
    hall.act(disqualify={"entrant_id": 3})
    hall.act(reinstate={"entrant_id": 1})
    assert [each.id for each in hall.state.entrants.values() if each.present] == [1, 2]


def test_a_disqualified_member_of_a_full_team_can_be_reinstated():
    hall = Hall(0, stage("duplicate", size=2), title="lotr")
    for number in (1, 2):
        hall.sign_up(number, team="Reds")
    hall.act(disqualify={"entrant_id": 1})
    hall.act(reinstate={"entrant_id": 1})
    assert hall.state.entrant(1).present
