import pytest

from tablestream.ai.intervals import mean_interval, rate_interval


@pytest.mark.parametrize(
    ("wins", "games", "expected"), [(0, 10, (0, 0.2775)), (10, 10, (0.7225, 1)), (50, 100, (0.4038, 0.5962))]
)
def test_a_win_rates_interval_is_wilsons(wins, games, expected):
    assert rate_interval(wins, games) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (4, 3.182), (8, 2.365), (10, 2.262), (30, 2.045), (1000, 1.962)])
def test_a_means_interval_follows_the_t_table(count, t):
    scores = [9, 11] * (count // 2)
    standard_error = (count - 1) ** -0.5
    low, high = mean_interval(sum(scores), sum(score**2 for score in scores), count)
    assert ((low - 10) / standard_error, (high - 10) / standard_error) == pytest.approx((-t, t), abs=0.0015)


def test_one_score_gives_no_interval_and_equal_scores_a_point():
    assert mean_interval(7, 49, 1) is None
    assert mean_interval(21, 147, 3) == (7, 7)
