"""What a title tells AI seats about playing it well."""

from collections.abc import Sequence
from random import Random
from typing import Any, Protocol

from tablestream.rules.game import Decision
from tablestream.rules.values import Action, Seat


class Tactics(Protocol):
    """A title's know-how. The game that it is given is always an imagined one, whose secrets are guesses."""

    def greedy(self, game: Any, decisions: Sequence[Decision], rng: Random) -> Action:
        """Quickly choose an option of one seat's `decisions`, the required one first. The game stays as it is."""

    def evaluate(self, game: Any, seat: Seat) -> float:
        """Return how good the position is for a seat, from 0 to 1. It may be over."""
