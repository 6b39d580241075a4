"""English that any title's text needs, and the command line too."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    """Return, for example, "1 card" or "2 cards"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(items: Iterable[str]) -> str:
    """Return "a, b and c", or "" for no items."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def seat_marks(seats: int) -> list[str]:
    """Return "{0}", "{1}" and so on, which stand for the players' names in what a server writes."""
    return [f"{{{seat}}}" for seat in range(seats)]


def comma_lines(lead: str, items: Sequence[str], width: int, indent: int) -> list[str]:
    """Return a list with commas, broken into lines only between its items."""
    rows = [lead + items[0]]
    for item in items[1:]:
        if len(f"{rows[-1]}, {item},") <= width:
            rows[-1] += f", {item}"
        else:
            rows[-1] += ","
            rows.append(" " * indent + item)
    return rows
