import math
from itertools import combinations
from operator import itemgetter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.ratings import rank_correlation, simulate
from tablestream.api.store.v1.scoring_pb2 import Skill
from tablestream.infra.result_policy import places_by
from tablestream.scoring.domain import ratings

UNEVEN = [Skill(mu=mu, sigma=sigma) for mu, sigma in ((30, 3), (25, 25 / 3), (18, 5), (27, 1.5), (22, 7))]


def test_a_first_win_between_newcomers_is_what_the_models_formula_gives():
    variance = (25 / 3) ** 2 + (25 / 300) ** 2
    spread = math.sqrt(2 * (variance + (25 / 6) ** 2))
    gain, sigma = variance / spread / 2, math.sqrt(variance * (1 - (math.sqrt(variance) / spread) ** 3 / 4))
    winner, loser = ratings.rate([ratings.starting_skill()] * 2, [1, 2])
    assert (winner.mu, loser.mu, winner.sigma, loser.sigma) == pytest.approx((25 + gain, 25 - gain, sigma, sigma))


def test_uneven_players_get_the_ratings_that_they_always_have():
    """If a release of openskill fails this, new matches would be rated unlike old ones."""
    after = ratings.rate(UNEVEN, [4, 2, 1, 3, 5])
    assert [(round(skill.mu, 9), round(skill.sigma, 9)) for skill in after] == [
        (29.63278217, 2.991485035),
        (27.541838961, 8.113816372),
        (19.40306401, 4.991387392),
        (27.024569828, 1.501909869),
        (18.921305445, 6.768886489),
    ]


def test_a_tie_is_the_mean_of_the_orders_that_it_could_have_been():
    orders = [ratings.rate(UNEVEN, places) for places in ([4, 2, 1, 3, 5], [4, 3, 1, 2, 5])]
    for tied, one, other in zip(ratings.rate(UNEVEN, [4, 2, 1, 2, 5]), *orders, strict=True):
        assert (tied.mu, tied.sigma) == pytest.approx(((one.mu + other.mu) / 2, (one.sigma + other.sigma) / 2))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.integers(0, 4), min_size=2, max_size=9), st.floats(0, 50), st.floats(0.5, 25 / 3))
@example([0, 0, 2, 3, 4], 25, 25 / 3)
def test_between_equals_a_better_place_always_gains_more(keys, mu, sigma):
    places = places_by(keys)
    after = ratings.rate([Skill(mu=mu, sigma=sigma)] * len(places), places)
    for (place, mine), (other, theirs) in combinations(sorted(zip(places, after, strict=True), key=itemgetter(0)), 2):
        if place == other:
            assert (mine.mu, mine.sigma) == pytest.approx((theirs.mu, theirs.sigma))
        else:
            assert mine.mu > theirs.mu
            assert mine.mu - 3 * mine.sigma > theirs.mu - 3 * theirs.sigma


def test_the_order_of_the_seats_makes_no_difference():
    skills, places = [Skill(mu=20 + 3 * n, sigma=8 - n) for n in range(4)], [3, 1, 1, 4]
    forwards, backwards = ratings.rate(skills, places), ratings.rate(skills[::-1], places[::-1])[::-1]
    assert [skill.mu for skill in forwards] == pytest.approx([skill.mu for skill in backwards])


def test_a_rating_starts_at_zero_and_is_provisional_for_nine_matches():
    assert ratings.shown(ratings.starting_skill()).value == 0
    assert [ratings.shown(Skill(match_count=count)).provisional for count in (0, 9, 10)] == [True, True, False]


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_after_thirty_matches_each_ratings_rank_players_by_their_true_strength(seats):
    assert simulate(seed=1, seats=seats) >= 0.9


def test_the_measure_is_low_where_luck_alone_decides():
    assert abs(simulate(seed=1, seats=4, luck=1000)) < 0.3
    assert rank_correlation([1, 2, 3, 4], [1, 30, 20, 400]) == pytest.approx(0.8)
