"""The levels `greedy`, `casual` and `beginner`: the title's own heuristics, on one guess at the secrets."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from tablestream.rules import Action, Decision, Knowledge
from tablestream.rules.tactics import Skill, Tactics
from tablestream.rules.title import Title


def is_forced(decisions: Sequence[Decision]) -> bool:
    """Return whether a seat has only one thing that it can do."""
    return len(decisions) == 1 and len(decisions[0].options) == 1


def requested(decision: Decision) -> Action | None:
    """Return the option that another seat has asked for, if there is one."""
    answer = decision.question.requested_answer()
    return answer if answer is not None and answer in decision.options else None


class GreedyBot:
    """Plays a title that has tactics."""

    def __init__(self, title: Title) -> None:
        assert title.tactics is not None
        self._imagine, self._tactics = title.game.imagine, title.tactics

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        if is_forced(decisions):
            return decisions[0].options[0]
        return self._tactics.greedy(self._imagine(recall(), rng), decisions, rng)


class AmateurBot(GreedyBot):
    """Plays a title that has tactics, with a person's oversights."""

    def __init__(self, title: Title, skill: Skill) -> None:
        super().__init__(title)
        self._skill = skill
        # Tactics written for release 0.1.0 lack the method unless they inherit it.
        self._amateur: Callable[..., Action] = getattr(
            self._tactics, "amateur", partial(Tactics.amateur, self._tactics)
        )

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        if is_forced(decisions):
            return decisions[0].options[0]
        if (answer := requested(decisions[0])) is not None:
            return answer
        return self._amateur(self._imagine(recall(), rng), decisions, rng, self._skill)
