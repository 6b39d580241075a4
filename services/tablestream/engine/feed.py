"""A match's latest state for some audience, and those who follow it."""

import asyncio
from collections.abc import Callable

from tablestream.engine.outbox import Outbox
from tablestream.engine.state import MatchState
from tablestream.engine.updates import Shape, Updates


class Watcher:
    """One stream's interest in one match."""

    __slots__ = ("done", "outbox", "shape")

    def __init__(self, outbox: Outbox, shape: Shape) -> None:
        self.outbox = outbox
        self.shape = shape
        self.done = asyncio.Event()
        """Set when there is nothing more to send."""


class Feed:
    """Hands each new version to its watchers."""

    def __init__(self, state: MatchState) -> None:
        self.state = state
        self.updates = Updates(state)
        self.resets = 0
        self.seated: list[Watcher] = []
        self.gallery: dict[Watcher, None] = {}

    def add(self, watcher: Watcher) -> Callable[[], None]:
        """Send the watcher every version after the present one. Return the function that stops it."""
        if self.state.result is not None:
            watcher.done.set()
        if watcher.shape.viewer is None:
            self.gallery[watcher] = None
            return lambda: self.gallery.pop(watcher)
        self.seated.append(watcher)
        return lambda: self.seated.remove(watcher)

    def publish(self, state: MatchState, *, reset: bool = False) -> None:
        """Go on to the next version, or with `reset` to one that doesn't follow from the last."""
        self.state = state
        self.resets += reset
        self.updates = updates = Updates(state)
        # Seats come first, so that their streams are written before any spectator's.
        for watchers in (self.seated, self.gallery):
            for watcher in watchers:
                if not watcher.done.is_set():
                    watcher.outbox.put(updates.as_field(watcher.shape._replace(reset=True) if reset else watcher.shape))
                    if state.result is not None:
                        watcher.done.set()
