"""Who a client is: its token, and the way to the next one."""

import math
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.client.errors import ApiError

_RENEW_AT = 0.8
_EARLY_ATTEMPT_SECONDS = 1.0
_POSTPONE_SECONDS = 10.0


class Grant(Protocol):
    """Any response that carries a token."""

    @property
    def token(self) -> str: ...

    @property
    def expire_time(self) -> Timestamp: ...


class Identity:
    """With no `renew`, the token is fixed; with no token either, the caller is anonymous."""

    def __init__(self, lock: AbstractAsyncContextManager[Any], token: str = "") -> None:
        self._lock = lock
        self._token = token
        self._renew_time = self._expire_time = math.inf
        self.renew: Callable[[float], Awaitable[Grant]] | None = None
        """Fetches a token within so many seconds."""
        self.credential = ""
        self.account_id = ""

    def accept(self, grant: Grant) -> None:
        """Use this token from now on."""
        now, lifetime = time.time(), grant.expire_time.ToMilliseconds() / 1000 - time.time()
        if lifetime <= 0:
            lifetime = math.inf  # Our clock is ahead. The server will say when the token has expired.
        self._token, self._renew_time, self._expire_time = grant.token, now + lifetime * _RENEW_AT, now + lifetime

    def refused(self, token: str) -> None:
        """Note that the server no longer takes a token."""
        if token == self._token:
            self._token = ""

    async def token(self, timeout: float) -> str:
        """Return the token to send, after renewing it if that is due."""
        if self.renew is not None and self._due:
            async with self._lock:
                if self._due:
                    await self._fetch(self.renew, timeout)
        return self._token

    @property
    def _due(self) -> bool:
        return not self._token or time.time() >= self._renew_time

    async def _fetch(self, renew: Callable[[float], Awaitable[Grant]], timeout: float) -> None:
        still_good = bool(self._token) and time.time() < self._expire_time
        try:
            self.accept(await renew(min(timeout, _EARLY_ATTEMPT_SECONDS) if still_good else timeout))
        except ApiError:
            if not still_good:
                raise
            # An outage of matchmaking must not stop a match while the old token works.
            self._renew_time = min(time.time() + _POSTPONE_SECONDS, self._expire_time)
