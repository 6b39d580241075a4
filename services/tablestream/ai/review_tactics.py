"""A title's tactics as a review uses them."""

from collections.abc import Sequence
from random import Random
from typing import Any

from tablestream.rules import Action, Decision
from tablestream.rules.tactics import Skill, Tactics

_CASUAL_SHARE = 0.25


class FallibleTactics(Tactics):
    """A title's tactics, with oversights in trials, and the protocol's default for any method that they lack.

    If every trial went the same way, a move could look far better only for the one reply that the AI happens to make.
    """

    def __init__(self, tactics: Any) -> None:
        self._tactics = tactics
        self._rollout = getattr(tactics, "rollout", tactics.greedy)
        optional = ("amateur", "candidates", "horizon", "is_predictable")
        vars(self).update({name: getattr(tactics, name) for name in optional if hasattr(tactics, name)})

    def greedy(self, game: Any, decisions: Sequence[Decision], rng: Random) -> Action:
        action: Action = self._tactics.greedy(game, decisions, rng)
        return action

    def rollout(self, game: Any, decisions: Sequence[Decision], rng: Random) -> Action:
        if rng.random() < _CASUAL_SHARE:
            return self.amateur(game, decisions, rng, Skill.CASUAL)
        action: Action = self._rollout(game, decisions, rng)
        return action

    def evaluate(self, game: Any, seat: int) -> float:
        return float(self._tactics.evaluate(game, seat))
