"""Says in a sentence why an option is good."""

from collections.abc import Sequence

from tablestream.rules import Action, Decision
from tablestream.titles.elgrande.game import ElGrande


def reason(game: ElGrande, decisions: Sequence[Decision], action: Action) -> str:
    """Return the reason for an option of one seat's decisions, from what that seat knows."""
    return ""
