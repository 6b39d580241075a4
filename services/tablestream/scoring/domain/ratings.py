"""The rating model: OpenSkill's Plackett-Luce, on finishing places."""

import math
from collections.abc import Sequence
from typing import Any

from openskill.models import PlackettLuce

from tablestream.api.store.v1.scoring_pb2 import Skill
from tablestream.api.v1.scoring_pb2 import SkillRating

ESTABLISHED_AFTER = 10
"""A rating that rests on fewer matches is provisional."""

_MU = 25.0
_SIGMA = _MU / 3


def _gamma(c: float, k: int, mu: float, sigma_squared: float, *_: Any) -> float:
    return math.sqrt(sigma_squared) / c


# Every parameter is given, so that a change in the library's defaults can't reach the ratings.
_MODEL = PlackettLuce(
    mu=_MU,
    sigma=_SIGMA,
    beta=_MU / 6,
    kappa=0.0001,
    gamma=_gamma,
    tau=_MU / 300,
    margin=0.0,
    limit_sigma=False,
    balance=False,
)


def starting_skill() -> Skill:
    """Return a new player's skill."""
    return Skill(mu=_MU, sigma=_SIGMA)


def rate(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    """Return each player's skill after a match. Equal places are ties."""
    teams = _MODEL.rate([[_MODEL.rating(s.mu, s.sigma)] for s in skills], ranks=[float(place) for place in places])
    return [
        Skill(mu=after.mu, sigma=after.sigma, match_count=before.match_count + 1)
        for before, (after,) in zip(skills, teams, strict=True)
    ]


def hundredths(skill: Skill) -> int:
    """Return a rating's value, times 100. It is a cautious estimate, so a few lucky wins don't top a leaderboard."""
    return round((skill.mu - 3 * skill.sigma) * 100)


def shown(skill: Skill) -> SkillRating:
    """Return a rating as the API gives it."""
    return SkillRating(
        value=hundredths(skill) / 100,
        mu=skill.mu,
        sigma=skill.sigma,
        match_count=skill.match_count,
        provisional=skill.match_count < ESTABLISHED_AFTER,
    )
