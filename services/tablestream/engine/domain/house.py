"""What an app may do for itself, and not for one user, at a match."""

from enum import Enum, auto

from tablestream.api.v1.control_pb2 import Control
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.state import MatchState
from tablestream.infra.errors import CommonReason, invalid

MAX_OWN_CONTROLS = 200
"""An app's pauses and extensions in one match. Its `resume` and `end` need no count, so it is never left stuck."""
MAX_SHARED_CONTROLS = 10
"""The same where it could keep others waiting."""


class Standing(Enum):
    """How far a match is an app's."""

    NONE = auto()
    SHARED = auto()
    """It made the match, which seats somebody who isn't its user."""
    OWN = auto()
    """All the players are its users, and nobody else is in charge."""


def standing(state: MatchState, app_id: str) -> Standing:
    """Return how far a match is an app's. A tournament's match is its organiser's, whoever plays."""
    maker = state.info.app_id
    if state.info.tournament_id or maker not in ("", app_id):
        return Standing.NONE
    apps = {app for player, app in zip(state.players, state.apps, strict=True) if player}
    if apps == {app_id} or (maker and not apps):
        return Standing.OWN
    return Standing.SHARED if maker else Standing.NONE


def check_may_control(state: MatchState, app_id: str, control: Control) -> None:
    """Refuse an app's `pause`, `resume`, `extend` or `end`, unless it may send it."""
    found, kind = standing(state, app_id), control.WhichOneof("kind")
    if found is Standing.NONE:
        raise CommonReason.ROLE_NOT_ALLOWED(
            f"An app may send `{kind}` only to a match that it made or only its users play, outside tournaments."
        )
    if found is Standing.SHARED:
        _check_fair_to_others(state, control)
    if state.paused and not state.paused_by_app and kind in ("resume", "end"):
        raise CommonReason.ROLE_NOT_ALLOWED(
            "An operator has paused this match, and only an operator can end the pause."
        )
    limit = MAX_OWN_CONTROLS if found is Standing.OWN else MAX_SHARED_CONTROLS
    if kind in ("pause", "extend") and state.app_controls >= limit:
        raise EngineReason.TOO_MANY_CONTROLS(
            f"An app may pause or extend this match {limit} times in all.", limit=limit
        )


def players_may_resume(state: MatchState) -> bool:
    """Return whether the match is paused by an app that has no right to keep all of its players waiting."""
    return state.paused_by_app and state.paused and standing(state, state.info.app_id) is Standing.SHARED


def _check_fair_to_others(state: MatchState, control: Control) -> None:
    if state.info.rated:
        raise CommonReason.ROLE_NOT_ALLOWED("An app can't control a rated match that seats others than its users.")
    if control.end.time_called:
        raise CommonReason.ROLE_NOT_ALLOWED("An app can't call time on a match that seats others than its users.")
    if 0 < state.limits.allowance < control.extend.duration.seconds * 1000:
        raise invalid("control.extend.duration", "may be at most the allowance where others than the app's users play")
