"""Pairs who must not meet."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from tablestream.tournaments.domain.pairing import apart_warnings
from tablestream.tournaments.seating.heats import plan_heats
from tablestream.tournaments.seating.history import History
from tablestream.tournaments.seating.snake import snake
from tests.unit.tournaments.hall import Hall, stage


def both_ways(*pairs):
    people = {person for pair in pairs for person in pair}
    return {one: {other for other in people if (one, other) in pairs or (other, one) in pairs} for one in people}


def met(hall):
    tables = [table.entrants for played in hall.state.competition.rounds for table in played.tables]
    return Counter(pair for table in tables for pair in combinations(sorted(table), 2))


def parted(hall, *pairs):
    for pair in pairs:
        hall.state.competition.keep_apart(*pair)
    return hall


@pytest.mark.parametrize(
    "played", [stage("heats", 5), stage("swiss", 5), stage("swiss", 5, allow_repeats=True)], ids=str
)
@pytest.mark.parametrize("entrants", [5, 8, 11])
def test_pairs_never_meet_though_others_then_meet_again(played, entrants):
    hall = parted(Hall(entrants, played), (1, 2), (1, 3))
    hall.start()
    hall.play_out()
    assert (met(hall)[1, 2], met(hall)[1, 3]) == (0, 0)
    assert {line.played for line in hall.lines().values()} == {5}


@pytest.mark.parametrize(
    "played", [stage("heats", 3, 2), stage("swiss", 3, 2), stage("heats", 3, 2, simultaneous=True)]
)
def test_pairs_come_before_clubs(played):
    hall = Hall(0, played, form={"keep_clubs_apart": True})
    for number, club in enumerate("AABB", 1):
        hall.sign_up(number, club)
    parted(hall, (1, 3), (1, 4)).start()
    hall.play_out()
    assert met(hall) == {(1, 2): 3, (3, 4): 3}


def test_a_pair_costs_no_repeat_where_a_schedule_without_any_has_room_for_it():
    history = History(plan_heats(range(16), [4] * 4, 4, Random(1), apart=both_ways((0, 1), (2, 3))))
    assert (history.repeats(), history.met[0].get(1), history.met[2].get(3)) == (0, None, None)


def test_heats_that_were_planned_ahead_are_planned_again():
    hall = Hall(16, stage("heats", 3))
    hall.start()
    pair = tuple(sorted(hall.state.latest.later[-1].tables[0].entrant_ids[:2]))
    parted(hall, pair).play_out()
    assert met(hall)[pair] == 0


def test_a_pair_that_was_lifted_or_has_one_absent_changes_no_table():
    plain, other = (Hall(9, stage("heats", 2), stage("swiss"), stage("finals", cut=8)) for _ in range(2))
    parted(other, (1, 2), (3, 9)).state.competition.keep_apart(2, 1, lifted=True)
    for hall in (plain, other):
        hall.act(withdraw={"entrant_id": 9})
        hall.start()
        hall.play_out()
    assert other.state.competition.rounds == plain.state.competition.rounds


def test_in_a_round_robin_of_twos_each_gets_a_bye_in_place_of_their_match():
    hall = parted(Hall(5, stage("heats", 1, 2, simultaneous=True, round_robin=True)), (1, 2))
    assert "a bye in place of their match" in apart_warnings(hall.state.competition, 1, 2)[0]
    hall.start()
    assert met(hall) == Counter(combinations(range(1, 6), 2)) - Counter([(1, 2)])
    assert sorted(hall.state.latest.byes) == [1, 2]


def test_in_a_round_robin_at_larger_tables_all_the_others_meet():
    hall = parted(Hall(8, stage("heats", simultaneous=True, round_robin=True)), (1, 2))
    hall.start()
    assert set(met(hall)) == set(combinations(range(1, 9), 2)) - {(1, 2)}


def test_finals_swap_the_closest_seeds_and_of_those_the_lowest():
    tables = snake(range(1, 17), 4, both_ways((1, 8)))
    assert tables == [[1, 7, 9, 16], [2, 8, 10, 15], [3, 6, 11, 14], [4, 5, 12, 13]]


def test_semi_finals_part_a_pair_and_keep_the_seeds():
    plain = Hall(8, stage("finals"))
    plain.start()
    pair = tuple(sorted(plain.tables()[0][:2]))
    hall = parted(Hall(8, stage("finals")), pair)
    hall.start()
    assert (met(hall)[pair], hall.state.latest.seeds) == (0, plain.state.latest.seeds)


def test_a_clash_that_no_single_swap_undoes_is_undone_by_several():
    apart = both_ways((1, 2), (1, 3), (1, 4), (1, 6), (2, 6))
    assert snake(range(1, 7), 3, apart) == [[1, 5], [3, 6], [2, 4]]


def test_swaps_that_lead_to_nothing_are_taken_back():
    assert snake(range(1, 9), 2, both_ways((1, 4), (1, 2), (2, 4))) == snake(range(1, 9), 2)


def test_the_lot_puts_no_pair_into_one_team():
    plain = Hall(4, stage("duplicate", size=2), title="lotr")
    plain.start()
    pair = tuple(sorted(plain.tables()[0]))
    assert apart_warnings(parted(plain, pair).state.competition, *pair) == ["They are in one team, and stay so."]
    hall = parted(Hall(4, stage("duplicate", size=2), title="lotr"), pair)
    hall.start()
    assert met(hall)[pair] == 0


def test_the_organiser_is_warned_of_a_present_table_and_of_a_single_one_to_come():
    hall = Hall(8, stage("heats", 2), stage("finals", cut=4))
    hall.start()
    pair = hall.tables()[1][:2]
    assert apart_warnings(hall.state.competition, *pair) == []
    assert apart_warnings(parted(hall, pair).state.competition, *pair) == [
        "They are both at table 2 now, which stays as it is.",
        "The stage 'Final' has a single table, so they meet if both play in it.",
    ]
