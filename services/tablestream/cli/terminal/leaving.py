"""Lets a command clean up however it is told to stop."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer

P = TypeVar("P")
T = TypeVar("T")

_OTHER_STOPS = (signal.SIGTERM, signal.SIGHUP)


@contextmanager
def quiet_interruptions() -> Iterator[None]:
    """Treat SIGTERM and a hang-up as Ctrl-C, and end with no traceback on any of them, or on a closed pipe."""
    before = {number: signal.signal(number, signal.default_int_handler) for number in _OTHER_STOPS}
    try:
        yield
    except KeyboardInterrupt:
        raise typer.Exit(128 + signal.SIGINT) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the last flush would fail again.
        raise typer.Exit(128 + signal.SIGPIPE) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def holding_place(take: Callable[[], P], wait: Callable[[P], T], give_up: Callable[[P], None]) -> T:
    """Take a place on the server and wait in it. Give it up if that fails, or is interrupted at any moment."""
    places: list[P] = []
    try:
        # Until the server has answered, there may be a place that we couldn't name.
        with _interruption_put_off():
            places.append(take())
        return wait(places[0])
    except BaseException:
        with _interruption_put_off():
            for place in places:
                give_up(place)
        raise


@contextmanager
def _interruption_put_off() -> Iterator[None]:
    """Keep one interruption until the block ends. A second acts at once, as the server may never answer."""
    kept: list[int] = []

    def keep(number: int, _: object) -> None:
        if kept:
            raise KeyboardInterrupt
        kept.append(number)

    heeded = [number for number in (signal.SIGINT, *_OTHER_STOPS) if callable(signal.getsignal(number))]
    before = {number: signal.signal(number, keep) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if kept:
            signal.raise_signal(kept[0])
