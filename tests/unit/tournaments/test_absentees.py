"""Nobody makes a cut, or harms another's tie-breaks, by not playing."""

from random import Random

import pytest

from tablestream.api.v1 import match_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain import progress, views
from tablestream.tournaments.domain.points import awards
from tablestream.tournaments.seating.snake import snake
from tests.unit.tournaments.hall import Hall, stage


def heats_and_final(entrants, heats=1, **final):
    return Hall(entrants, stage("heats", heats), stage("finals", cut=4, **final), manual_rounds=True)


@pytest.mark.parametrize(("final", "seated"), [({}, {1, 2}), ({"min_games": 0}, {1, 2, 3, 4})])
def test_neither_a_latecomer_nor_one_who_only_forfeited_makes_a_cut(final, seated):
    hall = heats_and_final(3, **final)
    hall.start()
    hall.play_round(leavers=[3])
    hall.act(check_in={"entrant_id": 3})
    hall.sign_up(4)
    hall.start()
    assert set(*hall.tables()) == seated


def test_a_cut_can_need_more_games_and_a_pardon_gives_one_back():
    hall = heats_and_final(4, heats=2, min_games=2)
    hall.start()
    hall.play_round(leavers=[1, 2])
    for entrant in (1, 2):
        hall.act(check_in={"entrant_id": entrant})
    hall.start()
    hall.play_round()
    hall.act(correct={"round": 1, "table": 1, "pardoned_seats": [hall.tables(1)[0].index(2)]})
    hall.start()
    assert set(*hall.tables()) == {2, 3, 4}


def test_a_cut_waits_for_those_who_have_played_and_ends_the_event_if_too_few_have():
    hall = heats_and_final(3, heats=2)
    hall.start()
    hall.play_round(leavers=[3])
    hall.start()
    hall.play_round(leavers=[2])
    hall.act(check_in={"entrant_id": 3})
    assert "2 entrants who have played 1 game and checked in; present now: 1" in progress.outlook(hall.state).obstacle
    hall.act(withdraw={"entrant_id": 2})
    assert (hall.state.over, hall.order()[0]) == (pb.TOURNAMENT_STATUS_FINISHED, 1)


def test_semi_finals_are_skipped_if_those_who_have_played_fit_the_final():
    hall = Hall(4, stage("heats"), stage("finals", cut=8), stage("finals", cut=4), manual_rounds=True)
    hall.start()
    hall.play_round()
    hall.sign_up(5)
    hall.start()
    assert (hall.state.latest.stage, set(*hall.tables())) == (2, {1, 2, 3, 4})


@pytest.mark.parametrize("title", ["elgrande", "lotr"])
def test_the_running_count_of_games_is_that_of_the_rounds(title):
    kind = stage("heats", 6, min_table_size=3) if title == "elgrande" else stage("duplicate", 6, size=2)
    hall, chance = Hall(10 if title == "lotr" else 5, kind, title=title, manual_rounds=True), Random(1)
    for _ in range(6):
        hall.start()
        hall.play_round(score=lambda _: 1, leavers=[leaver := chance.randint(1, 5)])
        if chance.random() < 0.4:
            hall.act(replay={"round": hall.state.round_number, "table": 1})
            hall.play_round(score=lambda _: 1)
        if not hall.state.over:
            hall.act(check_in={"entrant_id": leaver})
        games = hall.state.competition.games()
        for least in range(1, 7):
            assert hall.state.headcount.with_games(least).total() == sum(count >= least for count in games.values())


@pytest.mark.parametrize(
    ("field", "tables"),
    [
        (8, [[1, 4, 5, 8], [2, 3, 6, 7]]),
        (9, [[1, 4, 5, 8], [2, 3, 6, 7, 9]]),
        (7, [[1, 4, 5], [2, 3, 6, 7]]),
        (14, [[1, 6, 7, 12], [2, 5, 8, 11, 13], [3, 4, 9, 10, 14]]),
    ],
)
def test_the_short_tables_are_the_best_seeds(field, tables):
    assert snake(range(1, field + 1), len(tables)) == tables


def one_table(stand_ins_score):
    hall = Hall(4, stage("heats"))
    hall.start()
    hall.play_round(score={1: 60, 2: 40, 3: 20, 4: stand_ins_score}.get, leavers=[4])
    return hall


@pytest.mark.parametrize("stand_ins_score", [0, 40, 200])
def test_a_stand_in_counts_in_nobodys_tie_breaks(stand_ins_score):
    winner = one_table(stand_ins_score).lines()[1]
    assert (winner.share, winner.opponents_points) == (50 * 3 / 4, (9 + 5) / 2)


def test_a_result_that_the_first_release_recorded_keeps_its_tie_breaks_even_when_corrected():
    hall = one_table(80)
    hall.state.table(1, 1).result.stand_ins_ignored = False
    assert hall.lines()[1].share == 30
    hall.finish_table(1, list(hall.state.table(1, 1).result.scores), leavers=[4], revision=2)
    assert hall.lines()[1].share == 30


def test_standings_and_tables_show_the_share_of_missed_decisions():
    hall = Hall(2, stage("heats", 2, size=2))
    hall.start()
    for missed in (2, 0):
        result = hall.result(1, [5, 3])
        for seat, entrant in zip(result.seats, *hall.tables(), strict=True):
            mine = missed * (entrant == 1)
            seat.decisions.CopyFrom(match_pb2.DecisionCounts(own=10 - mine, missed=mine, missed_share=mine / 10))
        hall.deliver(result)
    assert {side: views.standing(hall.state.setup, line).missed_share for side, line in hall.lines().items()} == {
        1: 0.1,
        2: 0,
    }
    first = hall.state.round(1)
    table = views.table(hall.state, first, first.tables[0], awards(hall.state.competition, first))
    assert {seat.entrant_id: seat.missed_share for seat in table.seats} == {1: 0.2, 2: 0}


def test_a_leaver_who_was_back_at_the_table_needs_no_check_in():
    hall = Hall(3, stage("heats", 2), manual_rounds=True)
    hall.start()
    result = hall.result(1, [3, 2, 1], leavers=[1, 2, 3])
    for seat, (occupancy, own) in zip(result.seats, [("PLAYER", 4), ("RESIGNED", 4), ("RELIEVED", 0)], strict=True):
        seat.occupancy, seat.decisions.own = f"OCCUPANCY_{occupancy}", own
    hall.deliver(result)
    assert [hall.state.entrants[entrant].checked_in for entrant in hall.tables()[0]] == [True, False, False]


def test_a_cheat_whose_results_are_annulled_forfeits_and_the_others_results_stand():
    hall = Hall(3, stage("heats"))
    hall.start()
    hall.play_round()
    (seated,) = hall.tables()
    annulled = hall.result(1, [1000 - entrant for entrant in seated], revision=2, won=False, aborted=True)
    annulled.seats[seated.index(1)].annulled = True
    hall.deliver(annulled)
    assert {side: (line.points, line.wins) for side, line in hall.lines().items()} == {2: (13, 1), 3: (7, 0), 1: (0, 0)}
