"""95% confidence intervals for a win rate and for a mean score."""

from math import sqrt
from statistics import NormalDist

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_FIRST_T_QUANTILES = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469)


def rate_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's interval, which stays sound for rates near 0 and 1."""
    centre = successes + _Z**2 / 2
    spread = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(0.0, (centre - spread) / (trials + _Z**2)), min(1.0, (centre + spread) / (trials + _Z**2))


def mean_interval(total: int, squares: int, count: int) -> tuple[float, float] | None:
    """Return Student's interval from the sum of the values and of their squares. One value gives none."""
    if count < 2:
        return None
    variance = (count * squares - total**2) / (count * (count - 1))
    spread = _t_quantile(count - 1) * sqrt(variance / count)
    return total / count - spread, total / count + spread


def _t_quantile(freedom: int) -> float:
    if freedom <= len(_FIRST_T_QUANTILES):
        return _FIRST_T_QUANTILES[freedom - 1]
    # The Cornish-Fisher series, which is right to 0.001 from here on.
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))
