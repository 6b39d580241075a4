"""A move to recommend to a seat, and the reason for it."""

from collections.abc import Sequence
from random import Random

from tablestream.ai.levels import make_bot
from tablestream.rules import Action, Decision, Knowledge
from tablestream.rules.title import Title

_LEVEL = "greedy"


def advise(title: Title, knowledge: Knowledge, decisions: Sequence[Decision], rng: Random) -> tuple[Action, str]:
    """Return what `greedy` would choose in a seat's place, and why."""
    action = make_bot(_LEVEL, title).choose(decisions, lambda: knowledge, rng)
    return action, reason_for(title, knowledge, decisions, action, rng)


def reason_for(title: Title, knowledge: Knowledge, decisions: Sequence[Decision], action: Action, rng: Random) -> str:
    """Return the title's reason for an option, or "". Tactics written for release 0.1.0 may lack the method."""
    reason = getattr(title.tactics, "reason", None)
    return "" if reason is None else str(reason(title.game.imagine(knowledge, rng), decisions, action))
