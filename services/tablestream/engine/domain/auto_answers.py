"""Which auto-answers a match offers, which are on for a seat, and which questions they answer now."""

from collections.abc import Collection, Mapping

from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.domain.state import MatchState
from tablestream.infra.errors import invalid
from tablestream.rules import ONLY_OPTION, Action, Seat
from tablestream.rules.title import Title

SLOW_CLOCK_SECONDS = 3600
"""With so much time for a turn, players come and go, and an empty question can cost the table hours."""


def offer(title: Title, info: MatchInfo) -> None:
    """Fix a new match's auto-answers. They are stored, so that a later default can't change how its log reads."""
    # A match under older rules may be served by an older replica, which would take an auto-answer for a timeout.
    names = [each.name for each in title.traits.auto_answers] if info.rules_version == title.rules_version else []
    slow = info.clock.allowance.seconds >= SLOW_CLOCK_SECONDS
    info.auto_answers[:] = names
    info.default_auto_answers[:] = [name for name in names if slow and name == ONLY_OPTION.name]


def changed(info: MatchInfo, wanted: Collection[str], changes: Mapping[str, bool]) -> list[str]:
    """Return the names that are on after a seat has turned some on or off."""
    if any(name not in info.auto_answers for name in changes):
        problem = (
            f"may name only {', '.join(info.auto_answers)}" if info.auto_answers else "must be empty in this match"
        )
        raise invalid("control.preferences.auto_answers", problem)
    return [name for name in info.auto_answers if changes.get(name, name in wanted)]


def due(state: MatchState) -> dict[Seat, Action]:
    """Return the answers that are to be given now for seats that their players hold."""
    if not state.auto_answering or state.paused or state.result is not None:
        return {}
    answers = {}
    for decision in state.game.required():
        occupant = state.occupants[decision.seat]
        wanted = () if occupant.bot_level else occupant.auto_answers
        if wanted and (action := state.game.auto_answer(decision, wanted)) in decision.options:
            answers[decision.seat] = action
    return answers
