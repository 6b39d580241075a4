"""Reads lines from a person or a pipe on a thread of its own, and notes when each was begun."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any, TextIO, cast

from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import StdoutProxy

from tablestream.cli.spreadsheet import printable

MAX_LINE_BYTES = 4096
_REACTION_SECONDS = 0.5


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
    with StdoutProxy(sleep_between_writes=0.02, raw=True) as above, redirect_stdout(cast(TextIO, above)):
        typist = _Typist(deliver, status)
        try:
            yield lambda: None
        finally:
            typist.stop()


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


class _Typist:
    """Keeps the prompt, with what has been typed so far, and a status line below all that is printed."""

    def __init__(self, deliver: Callable[[Line], None], status: Callable[[], str]) -> None:
        self._deliver = deliver
        self._begun: float | None = None
        self._stopping = False
        self._session: PromptSession[str] = PromptSession(
            "> ", bottom_toolbar=lambda: printable(status()), refresh_interval=0.5
        )
        self._session.default_buffer.on_text_changed += self._note_key
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Give the terminal back as it was."""
        self._stopping, app = True, self._session.app

        def leave() -> None:
            if app.is_running and not app.is_done:
                app.erase_when_done = True
                app.exit(result="")

        while self._thread.is_alive():
            if loop := app.loop:
                with suppress(RuntimeError):  # The prompt has just ended, and its loop with it.
                    loop.call_soon_threadsafe(leave)
            self._thread.join(0.05)

    def _note_key(self, buffer: Any) -> None:
        self._begun = (self._begun or time.monotonic()) if buffer.text else None

    def _read(self) -> None:
        while not self._stopping:
            self._begun, text = None, None
            try:
                text = self._session.prompt(handle_sigint=False)
            except KeyboardInterrupt:
                os.kill(os.getpid(), signal.SIGINT)  # The main thread may be waiting for the server.
                return
            except (EOFError, OSError):
                self._stopping = True
            begun = self._begun or time.monotonic()
            self._deliver(Line(text, begun, begun - _REACTION_SECONDS))
