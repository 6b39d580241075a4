"""Checks that players can reach the server: a service can't otherwise tell that its proxy or gateway is down."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from http.client import HTTPException
from urllib.request import OpenerDirector, ProxyHandler, build_opener

import structlog

_TIMEOUT_SECONDS = 1.5
"""Below the shortest outage that can be set, since a heartbeat may wait this long."""
_WATCH_SECONDS = 0.5
_log = structlog.get_logger()


class IngressProbe:
    """Probes the ingress (the proxy and gateway) with a GET of `url`. With no `url`, it always counts as up."""

    def __init__(self, url: str | None) -> None:
        self._url = url
        self._answered = float("-inf")
        self.closed = False
        """Whether the last probe failed."""
        self._threads = ThreadPoolExecutor(2, "ingress")  # Waiting for a shared thread would look like an outage.
        self._asking: asyncio.Task[bool] | None = None

    def silence_seconds(self) -> float:
        """Return how long ago a probe last succeeded; infinity if none has."""
        return 0 if self._url is None else time.monotonic() - self._answered

    async def is_open(self) -> bool:
        """Probe now, and return whether the ingress answered. Concurrent callers share one request."""
        if self._url is None:
            return True
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._ask(self._url))
        return await asyncio.shield(self._asking)

    async def watch(self) -> None:
        """Keep `silence_seconds` up to date, for ever."""
        while self._url is not None:
            await self.is_open()
            await asyncio.sleep(_WATCH_SECONDS)

    async def _ask(self, url: str) -> bool:
        was_closed, getting = self.closed, asyncio.get_running_loop().run_in_executor(self._threads, _get, url)
        try:
            await asyncio.wait_for(getting, _TIMEOUT_SECONDS)
        except (OSError, HTTPException, ValueError) as error:
            self.closed = True
            if not was_closed:
                _log.warning("the ingress doesn't answer, so clocks stand", error=str(error) or type(error).__name__)
        else:
            self.closed, self._answered = False, time.monotonic()
            if was_closed:
                _log.info("the ingress answers again")
        return not self.closed


def _get(url: str) -> None:
    _opener().open(url, timeout=_TIMEOUT_SECONDS).close()


@cache
def _opener() -> OpenerDirector:
    return build_opener(ProxyHandler({}))  # An outgoing proxy in the environment isn't on the players' way.
