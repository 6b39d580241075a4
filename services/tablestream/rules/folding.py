"""Builds a title's table of folds: for each kind of event, the function that applies it to the table."""

from collections.abc import Callable
from typing import Any, TypeVar

from tablestream.rules.values import Event

Fold = TypeVar("Fold", bound=Callable[[Any, Any], None])


def register(folds: dict[type[Event], Callable[[Any, Any], None]], *kinds: type[Event]) -> Callable[[Fold], Fold]:
    """Return a decorator that enters a function in `folds` for these kinds of event."""

    def enter(fold: Fold) -> Fold:
        folds.update(dict.fromkeys(kinds, fold))
        return fold

    return enter
