"""Stages whose matches all start at once."""

from collections import Counter
from itertools import combinations, permutations

import pytest

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import match_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain import entry, progress, views
from tablestream.tournaments.domain.app_events import app_events
from tablestream.tournaments.domain.formats import format_warnings
from tablestream.tournaments.domain.pairing import too_large
from tablestream.tournaments.domain.state import State
from tests.unit.tournaments.hall import Hall, refused, stage


def at_once(games, size=2, **more):
    return stage("heats", games, size, simultaneous=True, **more)


def round_robin(meetings=1, size=2, **more):
    return at_once(meetings, size, round_robin=True, **more)


def started(entrants, *stages, **more):
    hall = Hall(entrants, *stages, **more)
    hall.start()
    return hall


def meetings(hall):
    return Counter(pair for table in hall.tables() for pair in combinations(sorted(table), 2))


def seats(hall, entrant):
    return progress.seats_of(hall.state, entrant)


def sent(hall, kind):
    return [(errand.match_id, errand.seat) for errand in hall.controls(kind)]


@pytest.mark.parametrize(("entrants", "size", "least"), [(16, 4, 4), (11, 4, 2), (10, 4, 4)])
def test_the_tables_are_those_of_heats_played_one_after_another(entrants, size, least):
    together = started(entrants, at_once(4, size, min_table_size=least))
    in_turn = started(entrants, stage("heats", 4, size, min_table_size=least))
    in_turn.play_out()
    assert together.tables() == [table for number in (1, 2, 3, 4) for table in in_turn.tables(number)]
    assert len(together.launches()) == len(together.tables())

    together.play_round()
    assert together.state.status == pb.TOURNAMENT_STATUS_FINISHED
    assert together.lines() == in_turn.lines()


@pytest.mark.parametrize("entrants", [2, 3, 6, 7, 12, 15])
def test_a_round_robin_has_every_pair_once_with_no_byes_and_even_seats(entrants):
    hall = started(entrants, round_robin())
    assert meetings(hall) == Counter(combinations(range(1, entrants + 1), 2))
    assert hall.state.latest.byes == ()
    first = Counter(table[0] for table in hall.tables())
    assert all(abs(2 * first[entrant] - (entrants - 1)) <= 1 for entrant in hall.state.entrants)


def test_a_double_round_robin_gives_every_pair_both_orders():
    assert sorted(map(tuple, started(5, round_robin(2)).tables())) == list(permutations(range(1, 6), 2))


def test_enough_games_at_tables_of_two_are_a_round_robin_in_an_odd_field_too():
    hall = started(9, at_once(9))
    assert meetings(hall) == Counter(combinations(range(1, 10), 2))
    assert sorted(hall.state.latest.byes) == list(range(1, 10))


@pytest.mark.parametrize(("entrants", "size", "times"), [(3, 4, 1), (7, 4, 1), (8, 4, 2), (12, 5, 1), (16, 4, 1)])
def test_at_larger_tables_every_pair_meets_and_everybody_has_as_many_games(entrants, size, times):
    hall = started(entrants, round_robin(times, size))
    assert all(meetings(hall)[pair] >= times for pair in combinations(range(1, entrants + 1), 2))
    assert {len(seats(hall, entrant)) for entrant in hall.state.entrants} == {hall.state.latest.games}


def test_it_is_one_round_but_each_table_is_a_game_towards_the_cut():
    hall = Hall(4, round_robin(), stage("finals", size=2, cut=2, min_games=3))
    assert views.summary(hall.state).round_count == 2
    hall.start()
    forfeited = seats(hall, 1)[0].table
    hall.finish_table(forfeited, [5, 5], leavers=[1])
    hall.play_round()
    assert hall.state.latest.seeds == (2, 3)
    assert {side: line.played_in_all for side, line in hall.lines().items()} == {1: 3, 2: 3, 3: 3, 4: 3}


def test_entry_closes_when_the_only_round_starts():
    assert refused(started(4, at_once(3)).sign_up, 5).reason == "ENTRY_CLOSED"


def test_an_entrant_is_shown_the_matches_that_are_still_open():
    hall = started(4, round_robin())
    first, *others = seats(hall, 1)
    hall.finish_table(first.table, [1, 2])
    shown = views.entrant(hall.state.entrants[1], views.open_matches(hall.state, 1))
    assert (shown.match_id, shown.match_ids) == (others[0].match_id, [seat.match_id for seat in others])


@pytest.mark.parametrize("kind", ["withdraw", "no_show", "disqualify"])
def test_going_out_gives_up_every_open_table_and_keeps_the_finished_one(kind):
    hall = started(4, round_robin())
    first, *others = seats(hall, 1)
    hall.finish_table(first.table, [9 if entrant == 1 else 0 for entrant in hall.tables()[first.table - 1]])
    hall.act(**{kind: {"entrant_id": 1}})
    assert sent(hall, "resign") == [(seat.match_id, seat.number) for seat in others]
    hall.play_round(leavers=[1])
    assert (hall.lines()[1].points, hall.lines()[1].played) == (13, 3)


def test_extending_an_entrant_reaches_all_their_tables_or_the_one_named():
    hall = started(4, round_robin())
    mine = [(seat.match_id, seat.number) for seat in seats(hall, 1)]
    hall.act(extend={"entrant_id": 1, "duration": "60s"})
    hall.act(extend={"entrant_id": 1, "table": seats(hall, 1)[1].table, "duration": "60s"})
    assert sent(hall, "extend") == [*mine, mine[1]]


def test_time_is_called_at_every_table_but_the_one_that_was_extended():
    hall = started(4, round_robin(), form={"round_time_limit": "100s"})
    hall.act(extend={"table": 6, "duration": "60s"})
    hall.wait(100)
    assert [errand.match_id for errand in hall.controls("end")] == [f"cup-r1-t{number}" for number in range(1, 6)]


def test_a_replay_or_a_correction_changes_only_its_own_table():
    hall = started(3, round_robin())
    hall.play_round()
    number = next(at for at, table in enumerate(hall.tables(), 1) if 2 not in table)
    hall.deliver(hall.result(number, hall.tables()[number - 1], revision=2))
    assert [line.points for line in hall.lines().values()] == [14, 14, 14]
    hall.act(replay={"round": 1, "table": number})
    assert views.open_matches(hall.state, 1) == [f"cup-r1-t{number}-replay1"]
    assert {side: line.points for side, line in hall.lines().items()} == {1: 13, 2: 14, 3: 1}


def test_only_leaving_ones_last_table_means_checking_in_again():
    hall = started(4, round_robin(), stage("swiss"), manual_rounds=True)
    hall.finish_table(seats(hall, 1)[0].table, [5, 5], leavers=[1])
    hall.play_round(leavers=[2])
    assert [entrant.id for entrant in hall.state.entrants.values() if not entrant.checked_in] == [2]


def test_an_app_hears_of_each_table_and_not_that_its_user_sits_the_round_out():
    hall = Hall(2, at_once(3))
    hall.do(entry.sign_up, match_pb2.MatchSeat(player_id="user", app_id="app"), "", "")
    hall.start()
    state, told = State(), []
    for stored in map(TournamentEntry.FromString, hall.log):
        told += [each for event in stored.events for step in app_events(state, event) for each in step]
        state.apply(stored)
    assert 3 in hall.state.latest.byes
    assert [(each.match_id, *each.seats) for each in told] == [(seat.match_id, seat.number) for seat in seats(hall, 3)]


def test_a_field_too_large_for_one_round_is_an_obstacle_until_it_shrinks():
    hall = Hall(27, round_robin(2))
    assert "52 tables for each of 27 entrants, and the most is 50" in views.summary(hall.state).obstacle
    assert refused(hall.start).reason == "ROUND_NOT_READY"
    hall.act(withdraw={"entrant_id": 1})
    hall.start()
    assert len(hall.tables()) == 26 * 25


def test_a_round_has_at_most_5000_tables():
    whole, cut = (Hall(0, at_once(10, 4, cut=cut)).state.setup.format.stages[0] for cut in (0, 100))
    assert not too_large(whole, 2000)
    assert "5010 tables at once" in too_large(whole, 2001)
    assert not too_large(cut, 2001)


@pytest.mark.parametrize(
    ("given", "field"),
    [(stage("swiss", simultaneous=True), "simultaneous"), (stage("heats", round_robin=True), "round_robin")],
)
def test_only_heats_are_simultaneous_and_only_they_are_round_robins(given, field):
    assert f"format.stages[0].{field}" in str(refused(Hall, 0, given))


def test_a_quick_clock_gets_a_warning():
    (warning,) = format_warnings(Hall(0, round_robin()).state.setup.format)
    assert "'Round robin'" in warning
    assert "slow clock" in warning
