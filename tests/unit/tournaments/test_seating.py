from collections import Counter
from itertools import combinations
from random import Random

import pytest

from tablestream.tournaments.seating.designs import design
from tablestream.tournaments.seating.heats import plan_heats
from tablestream.tournaments.seating.history import History, Seating
from tablestream.tournaments.seating.sizes import table_sizes
from tablestream.tournaments.seating.snake import snake
from tablestream.tournaments.seating.swiss import seat_swiss


def meetings(rounds):
    return Counter(pair for each in rounds for table in each.tables for pair in combinations(sorted(table), 2))


def heats(people, size, rounds, seed=1, minimum=2, **more):
    plan = plan_heats(range(people), table_sizes(people, size, minimum), rounds, Random(seed), **more)
    assert len(plan) == rounds
    for each in plan:
        assert sorted([*each.byes, *(person for table in each.tables for person in table)]) == list(range(people))
    return plan


def spread(counts, people):
    return max(counts[person] for person in range(people)) - min(counts[person] for person in range(people))


def short_tables(rounds):
    return Counter(p for each in rounds for t in each.tables if len(t) < max(map(len, each.tables)) for p in t)


def swiss(people, rounds, minimum=2, **more):
    rng, points, played = Random(3), Counter(), []
    for _ in range(rounds):
        played.append(seat_swiss(range(people), points, table_sizes(people, 4, minimum), rng, History(played), **more))
        for table in played[-1].tables:
            points.update(dict(zip(rng.sample(table, len(table)), (13, 9, 5, 1), strict=False)))
    return played, points


def test_eleven_in_fives_sit_four_four_three():
    assert table_sizes(11, 5, 2) == [4, 4, 3]


def test_every_field_sits_at_the_fewest_tables_with_byes_only_where_forced():
    for preferred, minimum in ((p, m) for p in range(2, 6) for m in range(2, p + 1)):
        for field in range(60):
            sizes = table_sizes(field, preferred, minimum)
            seatable = [n for n in range(field + 1) if any(t * minimum <= n <= t * preferred for t in range(n + 1))]
            assert sum(sizes) == max(seatable)
            assert len(sizes) == -(-sum(sizes) // preferred)
            assert all(max(minimum, sizes[0] - 1) <= size <= preferred for size in sizes)


@pytest.mark.parametrize(
    ("tables", "size", "rounds"), [(3, 3, 4), (4, 4, 5), (5, 5, 6), (8, 4, 9), (9, 3, 13), (16, 4, 21), (5, 2, 9)]
)
def test_a_design_has_its_rounds_and_no_pair_twice(tables, size, rounds):
    built = [Seating(each) for each in design(tables, size, 99)]
    assert len(built) == rounds
    assert all(sorted(p for table in each.tables for p in table) == list(range(tables * size)) for each in built)
    assert set(meetings(built).values()) == {1}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "shape", [(9, 3, 4), (16, 4, 5), (25, 5, 6), (40, 4, 5), (15, 4, 5), (24, 4, 5), (37, 4, 6), (48, 5, 5), (8, 2, 7)]
)
def test_heats_repeat_no_pair_where_that_is_possible(shape, seed):
    assert set(meetings(heats(*shape, seed)).values()) == {1}


def test_rounds_beyond_a_perfect_schedule_are_seated_with_repeats_spread_over_pairs():
    assert set(meetings(heats(16, 4, 7)).values()) == {1, 2}
    assert len(heats(4, 4, 3)) == 3


def test_unavoidable_repeats_are_as_few_as_can_be():
    # Each table of the second round takes four people from three tables.
    assert History(heats(12, 4, 2)).repeats() == 3


def test_the_same_seed_gives_the_same_heats_and_another_gives_others():
    assert heats(23, 4, 3, seed=5) == heats(23, 4, 3, seed=5) != heats(23, 4, 3, seed=6)


@pytest.mark.parametrize("shape", [(11, 5, 3), (13, 4, 4), (18, 4, 5), (23, 5, 3), (7, 3, 6)])
def test_short_tables_and_first_seats_go_round(shape):
    plan = heats(*shape)
    assert spread(short_tables(plan), shape[0]) <= 1
    assert spread(Counter(table[0] for each in plan for table in each.tables), shape[0]) <= 1


@pytest.mark.parametrize("shape", [(16, 4, 4), (25, 5, 5), (40, 4, 8), (12, 3, 3)])
def test_everybody_has_every_seat_equally_often(shape):
    seats = Counter((p, seat) for each in heats(*shape) for table in each.tables for seat, p in enumerate(table))
    assert set(seats.values()) == {shape[2] // shape[1]}


def test_byes_go_round():
    plan = heats(7, 5, 5, minimum=4)
    assert {len(each.byes) for each in plan} == {2}
    assert spread(Counter(person for each in plan for person in each.byes), 7) == 1


def test_whoever_missed_a_round_is_not_handed_a_bye_as_well():
    past = History([Seating([[0, 1, 2, 3]])])
    for seed in range(10):
        assert heats(5, 4, 1, seed, minimum=4, past=past)[0].byes != [4]


def test_later_heats_avoid_those_already_played():
    first = heats(32, 4, 2)
    assert set(meetings(first + heats(33, 4, 2, past=History(first))).values()) == {1}


def test_club_mates_are_parted_where_it_costs_no_repeat():
    clubs = {person: str(person // 3) for person in range(32)}
    met = meetings(heats(32, 4, 3, clubs=clubs))
    assert set(met.values()) == {1}
    assert not [pair for pair in met if clubs[pair[0]] == clubs[pair[1]]]


def test_club_mates_can_be_kept_apart_even_at_the_price_of_repeats():
    clubs = {person: str(person // 4) for person in range(16)}
    assert set(meetings(heats(16, 4, 5, clubs=clubs)).values()) == {1}
    assert not [
        pair for pair in meetings(heats(16, 4, 5, clubs=clubs, clubs_first=True)) if len({p // 4 for p in pair}) < 2
    ]


def test_the_snake_seeds_one_eight_nine_sixteen():
    assert snake(range(1, 17), 4) == [[1, 8, 9, 16], [2, 7, 10, 15], [3, 6, 11, 14], [4, 5, 12, 13]]


def test_swiss_seats_like_scores_together():
    points = {person: person // 8 for person in range(32)}
    seating = seat_swiss(range(32), points, [4] * 8, Random(1), History())
    assert [{points[person] for person in table} for table in seating.tables] == [{n} for n in (3, 3, 2, 2, 1, 1, 0, 0)]


def test_swiss_avoids_repeats_only_if_asked():
    past, points = History([Seating([[0, 1], [2, 3], [4, 5]])]), {0: 9, 1: 8, 2: 7, 3: 6, 4: 1, 5: 0}

    def tables(avoid):
        return [sorted(t) for t in seat_swiss(range(6), points, [2] * 3, Random(1), past, avoid_repeats=avoid).tables]

    assert tables(False) == [[0, 1], [2, 3], [4, 5]]
    assert tables(True) == [[0, 2], [1, 4], [3, 5]]


def test_a_roomy_swiss_has_no_repeats_and_spreads_short_tables_and_first_seats():
    played, _ = swiss(101, 5)
    assert set(meetings(played).values()) == {1}
    assert spread(short_tables(played), 101) == 1
    assert max(Counter(table[0] for each in played for table in each.tables).values()) == 2


def test_a_swiss_bye_goes_to_the_lowest_score_that_has_had_none():
    played, _ = swiss(9, 5, minimum=4)
    assert len({each.byes[0] for each in played}) == 5
    assert seat_swiss(range(5), {0: 5, 1: 4, 2: 0, 3: 3, 4: 2}, [4], Random(1), History()).byes == [2]


def test_swiss_keeps_club_mates_apart():
    played, _ = swiss(40, 3, clubs={person: str(person // 5) for person in range(40)})
    assert not [pair for pair in meetings(played) if pair[0] // 5 == pair[1] // 5]


def test_ratings_keep_the_favourites_apart_in_a_first_swiss_round():
    seating = seat_swiss(range(16), {}, [4] * 4, Random(1), History(), ratings={p: 2000 - p for p in range(16)})
    assert sorted(map(min, seating.tables)) == [0, 1, 2, 3]
