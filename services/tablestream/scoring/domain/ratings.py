"""The rating model: OpenSkill's Plackett-Luce, on finishing places."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, permutations, product
from statistics import fmean
from typing import Any

from openskill.models import PlackettLuce

from tablestream.api.store.v1.scoring_pb2 import Skill
from tablestream.api.v1.scoring_pb2 import SkillRating

ESTABLISHED_AFTER = 10
"""A rating that rests on fewer matches is provisional."""

_MU = 25.0
_SIGMA = _MU / 3
_MOST_ORDERS = 120
"""Enough for any tie at a table of five. A larger tie is only rotated."""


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
    """Return each player's skill after a match.

    Equal places give the mean over the orders that those players could have finished in. The model's own way with ties
    would have two winners each gain less than the player behind them.
    """
    seats = sorted(range(len(skills)), key=lambda seat: (places[seat], skills[seat].mu, skills[seat].sigma))
    outcomes: list[list[Any]] = [[] for _ in skills]
    for order in _orders([list(tied) for _, tied in groupby(seats, key=places.__getitem__)]):
        teams = _MODEL.rate([[_MODEL.rating(skills[seat].mu, skills[seat].sigma)] for seat in order])
        for seat, (after,) in zip(order, teams, strict=True):
            outcomes[seat].append(after)
    return [
        Skill(mu=fmean(o.mu for o in mine), sigma=fmean(o.sigma for o in mine), match_count=before.match_count + 1)
        for before, mine in zip(skills, outcomes, strict=True)
    ]


def rate_as_first_release(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    """Return each player's skill after a match as Tablestream 0.1 did, with the model's own way with ties."""
    teams = _MODEL.rate([[_MODEL.rating(s.mu, s.sigma)] for s in skills], ranks=[float(place) for place in places])
    return [
        Skill(mu=after.mu, sigma=after.sigma, match_count=before.match_count + 1)
        for before, (after,) in zip(skills, teams, strict=True)
    ]


def partly(before: Skill, after: Skill, weight: float) -> Skill:
    """Return a skill after a match that has only a weight from 0 to 1."""
    mu, sigma = (
        after.mu + (1 - weight) * (before.mu - after.mu),
        after.sigma + (1 - weight) * (before.sigma - after.sigma),
    )
    return Skill(mu=mu, sigma=sigma, match_count=after.match_count)


def loss_only(before: Skill, after: Skill) -> Skill:
    """Return a leaver's skill after a match. The doubt stays, since less of it would raise the rating's value too."""
    return Skill(mu=min(before.mu, after.mu), sigma=before.sigma, match_count=after.match_count)


def _orders(groups: list[list[int]]) -> Iterator[list[int]]:
    """Yield finishing orders in which each of a tied group takes each of the group's places equally often."""
    if math.prod(math.factorial(len(tied)) for tied in groups) <= _MOST_ORDERS:
        return (list(chain(*order)) for order in product(*map(permutations, groups)))
    turns = range(math.lcm(*map(len, groups)))
    return ([tied[(at + turn) % len(tied)] for tied in groups for at in range(len(tied))] for turn in turns)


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
