"""The one way out to the terminal. Every line is made harmless here, whoever wrote it."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

from tablestream.cli.spreadsheet import printable

WIDTH = 100
PLAIN, BOLD, DIM, ALERT, CHAT = "", "1", "2", "1;33", "36"


class Screen:
    """Prints lines, in colour on a terminal that wants it, and counts them."""

    def __init__(self) -> None:
        self.lines = 0
        self._colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    @property
    def height(self) -> int:
        """How many lines are in sight."""
        return shutil.get_terminal_size((WIDTH, 50)).lines

    @property
    def width(self) -> int:
        """How wide text may run."""
        return max(40, min(WIDTH, shutil.get_terminal_size((WIDTH, 50)).columns))

    def show(self, lines: Iterable[str], style: str = PLAIN) -> None:
        """Print lines as they are laid out."""
        safe = [printable(line).rstrip() for line in lines]
        self.lines += len(safe)
        start, end = (f"\x1b[{style}m", "\x1b[0m") if style and self._colour else ("", "")
        text = "".join(f"{start}{line}{end}\n" for line in safe)
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(text.encode(encoding, "replace").decode(encoding))
        sys.stdout.flush()

    def say(self, text: str, style: str = PLAIN) -> None:
        """Print a sentence. Where it runs on it is indented, so that no part of it can pass for a line of its own."""
        self.show(wrapped(text, self.width), style)

    def columns(self, items: Sequence[str], style: str = PLAIN) -> None:
        """Print items side by side where they fit, in order downwards."""
        widest = max(map(cell_len, items), default=0) + 1
        across = max(1, min(self.width // widest, (len(items) + 2) // 3))
        if across == 1:
            self.show([line for item in items for line in wrapped(item, self.width, 6)], style)
            return
        rows = -(-len(items) // across)
        padded = [item + " " * (widest - cell_len(item)) for item in items]
        self.show(["".join(padded[row::rows]) for row in range(rows)], style)


def wrapped(text: str, width: int, indent: int = 4) -> list[str]:
    """Return text as lines of at most `width` cells, broken at spaces where there are any."""
    pieces = [piece for word in printable(text).split(" ") for piece in chop_cells(word, width - indent) or [""]]
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if cell_len(lines[-1]) + 1 + cell_len(piece) <= width:
            lines[-1] += " " + piece
        else:
            lines.append(" " * indent + piece)
    return lines
