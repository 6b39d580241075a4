"""The prompt at which a person types, with line editing."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast

from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import StdoutProxy

from tablestream.cli.spreadsheet import printable
from tablestream.cli.terminal.keyboard import Line

_REACTION_SECONDS = 0.5


@contextmanager
def typing(deliver: Callable[[Line], None], status: Callable[[], str]) -> Iterator[None]:
    """Deliver typed lines meanwhile, and put all that is printed above the prompt."""
    with StdoutProxy(sleep_between_writes=0.02, raw=True) as above, redirect_stdout(cast(TextIO, above)):
        typist = _Typist(deliver, status)
        try:
            yield
        finally:
            typist.stop()


def prompter() -> Callable[[str], str | None]:
    """Return a function that shows a prompt and waits for a line, or None at the end of the input."""
    session: PromptSession[str] = PromptSession()

    def ask(prompt: str) -> str | None:
        try:
            return session.prompt(prompt)
        except EOFError:
            return None

    return ask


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
