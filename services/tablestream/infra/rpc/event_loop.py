"""An event loop that doesn't let work queue up inside gRPC."""

import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvloop

from tablestream.infra.load import long_work
from tablestream.infra.load.lag import Lag

_BEHIND_SECONDS = 0.15


class EventLoop(uvloop.Loop):
    """uvloop, with one change for grpc.aio.

    gRPC's thread writes a byte to a socket for each event, and its reader takes one byte in each round of the loop. On
    a busy loop the socket fills, and the thread blocks. That saves a tenth of a move's cost in switches of thread. But
    events then queue where nothing can order, measure or refuse them, and new calls starve. So while the process is
    behind, or long work makes rounds slow, this loop empties the socket before gRPC's reader runs.
    """

    lag: Lag | None = None

    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        owner = getattr(getattr(callback, "func", None), "__self__", None)
        if type(owner).__name__ == "PollerCompletionQueue":
            callback = partial(self._read_grpc, fd, callback)
        super().add_reader(fd, callback, *args)

    def _read_grpc(self, wakeups: socket.socket, handle_events: Callable[[], None]) -> None:
        if long_work.is_under_way(self) or (self.lag is not None and self.lag.seconds() > _BEHIND_SECONDS):
            with suppress(BlockingIOError):
                wakeups.recv(4096)
        handle_events()
