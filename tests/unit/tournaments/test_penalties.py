"""Penalty points, and the standings of one stage."""

from tablestream.tournaments.domain.standings import points_carried, standings
from tests.unit.tournaments.hall import Hall, stage


def played(entrants, *stages, rounds=1, **more):
    hall = Hall(entrants, *stages, manual_rounds=True, **more)
    for _ in range(rounds):
        hall.start()
        hall.play_round()
    return hall


def figures(hall, side, stage_count=0):
    line = next(line for line in standings(hall.state.competition, stage_count) if line.side == side)
    return line.points, line.penalty


def test_a_stages_standings_stay_as_they_were_and_the_champion_has_played_every_game():
    hall = played(8, stage("heats", 3), stage("finals", cut=4), rounds=3)
    before = standings(hall.state.competition)
    hall.start()
    hall.play_round(score=lambda entrant: entrant)
    assert standings(hall.state.competition, 1) == before
    champion, *_, last = lines = standings(hall.state.competition)
    assert standings(hall.state.competition, 2) == lines
    assert champion.side != before[0].side
    assert (champion.played, champion.played_in_all, last.played, last.played_in_all) == (1, 4, 3, 3)


def test_a_penalty_can_cost_the_cut_and_costs_opponents_nothing():
    hall = played(4, stage("heats"), stage("finals", size=2, cut=2))
    strength = hall.lines()[3].opponents_points
    hall.state.competition.penalise(2, 4.5)
    assert figures(hall, 2) == (4.5, 4.5)
    assert hall.lines()[3].opponents_points == strength
    hall.start()
    assert hall.state.latest.seeds == (1, 3)


def test_swiss_seats_by_the_points_after_penalties():
    hall = played(8, stage("swiss", 2, allow_repeats=True))
    hall.state.competition.penalise(1, 20)
    assert points_carried(hall.state.competition, 0)[1] == -7
    hall.start()
    assert 1 in hall.tables()[-1]


def test_a_penalty_is_carried_as_far_as_points_are():
    hall = played(4, stage("heats"), stage("swiss"), stage("swiss", reset_points=True), rounds=0)
    hall.state.competition.penalise(1, 2)
    assert figures(hall, 1) == (-2, 2)
    for _ in range(3):
        hall.start()
        hall.play_round()
    assert [figures(hall, 1, count) for count in (1, 2, 3)] == [(11, 2), (24, 2), (13, 0)]


def test_after_the_cut_it_counts_in_the_last_stage_that_the_entrant_reached():
    hall = played(4, stage("heats"), stage("finals", size=2, cut=2), rounds=2)
    for entrant in (1, 3):
        hall.state.competition.penalise(entrant, 5)
    assert [figures(hall, 1, 1), figures(hall, 1), figures(hall, 3, 1)] == [(13, 0), (8, 5), (0, 5)]
    assert hall.order() == [1, 2, 4, 3]


def test_giving_points_back_undoes_the_latest_penalties_first():
    hall = played(4, stage("heats"), stage("finals", cut=4))
    competition = hall.state.competition
    competition.penalise(1, 3)
    hall.start()
    competition.penalise(1, 0.3)
    frozen = competition.copy()
    competition.penalise(1, -1.3)
    assert [figures(hall, 1, 1), figures(hall, 1)] == [(11, 2), (0, 0)]
    assert (competition.penalty_of(1), frozen.penalty_of(1)) == (2, 3.3)


def test_in_a_final_a_penalty_costs_the_places_that_it_outweighs():
    hall = played(4, stage("finals"))
    hall.state.competition.penalise(1, 4)
    assert hall.order() == [1, 2, 3, 4]
    hall.state.competition.penalise(1, 1)
    assert [(line.side, line.table_place) for line in hall.lines().values()] == [(2, 1), (1, 2), (3, 3), (4, 4)]


def test_among_semi_finalists_with_the_same_place_the_penalised_come_last():
    hall = played(8, stage("finals"), stage("finals", cut=4))
    first, second, *others = hall.order()
    hall.state.competition.penalise(first, 1)
    assert hall.order() == [second, first, *others]


def test_a_team_has_the_penalties_of_all_its_members():
    hall = Hall(0, stage("duplicate", size=2), title="lotr")
    for number, team in enumerate("AABB", 1):
        hall.sign_up(number, team=team)
    hall.start()
    hall.play_round(score=lambda entrant: 60 if entrant < 3 else 50)
    hall.state.competition.penalise(1, 1)
    hall.state.competition.penalise(2, 1.5)
    assert (figures(hall, 1), hall.order()) == ((-0.5, 2.5), [3, 1])
