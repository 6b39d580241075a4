"""English that any title's text needs, and the command line too."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Return, for example, "1 card" or "2 cards"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(items: Iterable[str]) -> str:
    """Return "a, b and c", or "" for no items."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last
