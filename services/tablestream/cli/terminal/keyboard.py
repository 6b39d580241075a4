"""Reads lines from a person or a pipe on a thread of its own, and notes when each was begun."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

MAX_LINE_BYTES = 4096


@dataclass(frozen=True)
class Line:
    """What was entered. `text` is None at the end of the input."""

    text: str | None
    begun: float
    """When its first key was pressed, on the monotonic clock."""
    decided: float
    """When the screen that it answers was last looked at."""
    done: Callable[[], None] = lambda: None
    """To be called once it has been dealt with. Until then a pipe isn't read again."""


def interactive() -> bool:
    """Return whether a person is typing at a terminal."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def keyboard(deliver: Callable[[Line], None], status: Callable[[], str]) -> Iterator[Callable[[], None]]:
    """Deliver lines meanwhile. The function that is given asks for one: a pipe is read no further than it is asked."""
    if not interactive():
        yield _Pipe(deliver).ask
        return
    from tablestream.cli.terminal.typist import typing  # Slow to import, and of no use to a pipe.

    with typing(deliver, status):
        yield lambda: None


def asker() -> Callable[[str], str | None]:
    """Return a function that shows a prompt and waits for a line, or None at the end of the input."""
    if not interactive():
        return lambda _: read_line()
    from tablestream.cli.terminal.typist import prompter

    return prompter()


def read_line() -> str | None:
    """Return the next line of standard input, or None at its end. It buffers nothing, and so holds no lock at exit."""
    try:
        with open(0, "rb", buffering=0, closefd=False) as source:
            line = rest = source.readline(MAX_LINE_BYTES)
            while rest and not rest.endswith(b"\n"):
                rest = source.readline(MAX_LINE_BYTES)
    except OSError:
        return None
    return line.decode("utf-8-sig", "replace") if line else None


class _Pipe:
    def __init__(self, deliver: Callable[[Line], None]) -> None:
        self._deliver = deliver
        self._reading = threading.Lock()

    def ask(self) -> None:
        if self._reading.acquire(blocking=False):
            threading.Thread(target=self._read, args=(time.monotonic(),), daemon=True).start()

    def _read(self, asked: float) -> None:
        self._deliver(Line(read_line(), asked, asked, self._reading.release))
