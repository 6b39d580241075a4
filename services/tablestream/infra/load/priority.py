"""The order in which a busy process takes calls up."""

from enum import IntEnum


class Priority(IntEnum):
    """A lower number goes first. docs/costs.md gives each method's."""

    COMMAND = 0
    """Moves, controls and timeouts."""
    CONNECT = 1
    """What a player needs before they can move: a token, and a match's stream or its latest version."""
    ORDINARY = 2
    """Other reads and changes of bounded, small cost."""
    BULK = 3
    """History, exports, hints, forks and uploads."""

    @property
    def label(self) -> str:
        """What metrics and docs call it."""
        return self.name.lower()
