"""A position as text that fits a phone's screen and a chat message."""

import textwrap
from collections.abc import Callable, Iterable, Sequence

from tablestream.rules.phrases import seat_marks
from tablestream.rules.values import View, Viewer

WIDTH = 36
MAX_CHARACTERS = 1800
"""With marks for the names. That leaves room for the names themselves in a message of 2,000."""

_CUT = "(cut short)"


def position_text(render: Callable[[View, Sequence[str]], list[str]], view: View, seats: int, viewer: Viewer) -> str:
    """Return a view as plain text within the limits, with `{0}` for the name of seat 0, and so on.

    Any of `render`'s lines that is too wide is wrapped.
    """
    names = [f"{mark} (you)" if seat == viewer else mark for seat, mark in enumerate(seat_marks(seats))]
    drawn = render(view, names)
    lines = [part for line in drawn for part in ([line] if len(line) <= WIDTH else wrapped(" ".join(line.split())))]
    whole = "\n".join(lines)
    if len(whole) <= MAX_CHARACTERS:
        return whole
    return whole[: whole.rindex("\n", 0, MAX_CHARACTERS - len(_CUT)) + 1] + _CUT


def wrapped(paragraph: str, indent: int = 2) -> list[str]:
    """Return a paragraph as narrow lines, all but the first indented."""
    return textwrap.wrap(paragraph, WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False)


def spaced(sections: Iterable[Sequence[str]]) -> list[str]:
    """Return the lines of the sections that have any, with an empty line between two sections."""
    return [line.rstrip() for section in sections if section for line in ("", *section)][1:]


def fits(lines: Sequence[str]) -> bool:
    """Return whether lines are short enough to be sent whole."""
    return len("\n".join(lines)) <= MAX_CHARACTERS
