"""An event loop that doesn't let work queue up inside gRPC."""

import itertools
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import uvloop

from tablestream.infra.load import long_work
from tablestream.infra.load.lag import Lag

_ROUNDS_A_LOOK = 8


class EventLoop(uvloop.Loop):
    """uvloop, with one change for grpc.aio.

    gRPC's thread writes a byte to a socket for each event, and its reader takes one byte in each round of the loop. On
    a busy loop the socket fills, and the thread blocks. That saves a tenth of a move's cost in switches of thread. But
    events then queue where nothing can order, measure or refuse them, and new calls starve. So while the process is
    strained, or long work makes rounds slow, this loop empties the socket before gRPC's reader runs.
    """

    lag: Lag | None = None
    _empties = False

    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        owner = getattr(getattr(callback, "func", None), "__self__", None)
        if type(owner).__name__ == "PollerCompletionQueue":
            callback = partial(self._read_grpc, itertools.count(), fd, callback)
        super().add_reader(fd, callback, *args)

    def _read_grpc(self, rounds: Iterator[int], wakeups: socket.socket, handle_events: Callable[[], None]) -> None:
        if next(rounds) % _ROUNDS_A_LOOK == 0:
            self._empties = long_work.is_under_way(self) or bool(self.lag and self.lag.strained)
        if self._empties:
            with suppress(BlockingIOError):
                wakeups.recv(4096)
        handle_events()
