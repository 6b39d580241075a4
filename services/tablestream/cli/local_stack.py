"""A whole stack that lasts as long as one command, however that ends."""

import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from tablestream.runtime.local_stack import LocalStack, temporary_stack


@contextmanager
def local_stack(settings: Mapping[str, object] | None = None) -> Iterator[LocalStack]:
    """Run `tablestream up` on a free port, with its own Redis in a temporary folder. `settings` go by field name."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):  # So that a `kill` cleans up as Ctrl-C does.
                stack.callback(signal.signal, number, signal.signal(number, lambda number, _: sys.exit(128 + number)))
        yield stack.enter_context(temporary_stack(settings))
