"""Limits what one caller, one address and everybody may hold in a gateway, and shares its time between callers."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import jwt
from starlette.datastructures import Headers
from starlette.types import Scope

from tablestream.infra.auth.addresses import FORWARDED_FOR, forwarded_address, network_of
from tablestream.infra.auth.callers import Role
from tablestream.infra.config.settings import LoadSettings, ProxySettings
from tablestream.infra.errors import RETRY_AFTER, CommonReason
from tablestream.infra.load.priority import Priority
from tablestream.infra.load.scheduler import CallScheduler, Standing
from tablestream.infra.lru import LruCache
from tablestream.infra.telemetry.metrics import Metrics

T = TypeVar("T")

MAX_IDLE_CONNECTIONS = 1000
"""From one address. One whose headers aren't whole yet counts as idle."""
MAX_REQUESTS = 500
"""A caller's, in flight. Streams count."""
SMALL_BYTES = 16_384
"""A message of this size is never refused for lack of room: the number of requests bounds those."""
ANONYMOUS_BYTES, ACCOUNT_BYTES, ADDRESS_BYTES, TOTAL_BYTES = 4 << 20, 16 << 20, 64 << 20, 256 << 20

_CALLS_AT_ONCE, _SLOW_CALL_SECONDS = 4, 0.1
"""A caller's calls on their way to the services, moves apart. A slow one has arrived, and makes room for the next."""
_MAX_TOKENS = 20_000
_MAX_HEADER_CHARACTERS = 3000
_RETRY_MS = 1000


class _Caller(NamedTuple):
    key: Hashable
    standing: Standing = Standing.PERSON
    known: bool = False


class Limits:
    """One gateway's counts. It can't check a token, so a caller is their address until a service has accepted it."""

    def __init__(self, settings: LoadSettings, proxies: ProxySettings, max_requests: int, metrics: Metrics) -> None:
        self.scheduler = CallScheduler(settings, metrics)
        self.max_requests = max_requests
        self.requests: Counter[Hashable] = Counter()
        self.bytes: Counter[Hashable] = Counter()
        """Both by caller, by address, and under None in all."""
        self.accounts: LruCache[str, _Caller] = LruCache(_MAX_TOKENS)
        self.senders: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._proxies = proxies

    def allowance(self, scope: Scope) -> "Allowance":
        """Return a new request's allowance, which must be closed."""
        headers = Headers(scope=scope)
        peer = scope["client"][0] if scope.get("client") else ""
        address = forwarded_address(headers.getlist(FORWARDED_FOR), self._proxies) or peer
        return Allowance(self, address, headers.get("authorization", ""))


class Allowance:
    """What one request holds, and who is charged for it."""

    def __init__(self, limits: Limits, address: str, authorization: str) -> None:
        self.address = address
        self._limits = limits
        self._network = network_of(address)
        self._requests = self._bytes = 0
        self.claim(authorization)

    def claim(self, authorization: str) -> None:
        """Note who the caller says they are, before the request holds anything."""
        self._authorization = authorization = authorization[:_MAX_HEADER_CHARACTERS]
        # A flood with no token shouldn't hold up the first call of a player at the same address.
        self._become(self._limits.accounts.get(authorization) or _Caller((self._network, bool(authorization))))

    @property
    def known(self) -> bool:
        """Whether a service has accepted this request's token, now or before."""
        return self._caller.known

    def admit(self) -> None:
        """Count the request as in flight, or refuse it."""
        in_all = self._limits.max_requests
        limits = (MAX_REQUESTS * self.share.factor, in_all // 2, in_all)
        for key, limit in zip(self._keys, limits, strict=True):
            if self._limits.requests[key] >= limit:
                self._refuse(key, f"{limit} requests in flight", limit)
        self._add(1, 0)

    def hold(self, size: int, *, refusable: bool = True) -> None:
        """Note how many bytes the request now holds, in place of what it held before, or refuse that."""
        more = size - self._bytes
        if refusable and more > 0 and size > SMALL_BYTES:
            own = ACCOUNT_BYTES * self.share.factor if self.known else ANONYMOUS_BYTES
            # The last quarter is for callers who hold little, so that a few large ones can't shut them out.
            modest = self._limits.bytes[self._caller.key] + more <= ANONYMOUS_BYTES // 4
            shared = (limit if modest else limit * 3 // 4 for limit in (ADDRESS_BYTES, TOTAL_BYTES))
            for key, limit in zip(self._keys, (own, *shared), strict=True):
                held = self._limits.bytes[key]
                if held + more > limit and held > self._bytes:  # One message alone always fits.
                    self._refuse(key, f"{limit} bytes in flight", limit)
        self._add(0, more)

    def token_accepted(self) -> None:
        """Charge the token's account from now on. Only a service's word makes its claims true."""
        if not self.known:
            claims = jwt.decode(
                self._authorization.strip().partition(" ")[2].strip(), options={"verify_signature": False}
            )
            for_many = claims["role"] in (Role.APP, Role.OPERATOR, Role.SERVICE)
            caller = _Caller((claims["role"], claims["sub"]), Standing.APP if for_many else Standing.PERSON, known=True)
            held = self._requests, self._bytes
            self.close()
            self._become(caller)
            self._add(*held)
        self._limits.accounts.put(self._authorization, self._caller)

    async def in_turn(
        self, priority: Priority, work: Callable[[], Coroutine[Any, Any, T]], *, patient: bool = False
    ) -> T:
        """Do work in the caller's turn, and charge them for its time."""
        return await self._limits.scheduler.run(self.share, priority, work, patient=patient)

    @asynccontextmanager
    async def sending(self, *, is_move: bool) -> AsyncIterator[None]:
        """Wait until the caller may send a call on. gRPC hands calls over in order, so a flood must wait here."""
        places = self._limits.senders.setdefault(
            (self._caller.key, is_move), asyncio.Semaphore(_CALLS_AT_ONCE * self.share.factor)
        )
        await places.acquire()
        held = [places]

        def release() -> None:
            if held:
                held.pop().release()

        slow = asyncio.get_running_loop().call_later(_SLOW_CALL_SECONDS, release)
        try:
            yield
        finally:
            slow.cancel()
            release()

    def spend(self, seconds: float) -> None:
        """Charge the caller for time."""
        self.share.budget.spend(seconds)

    def close(self) -> None:
        """Give everything back."""
        self._add(-self._requests, -self._bytes)

    def _become(self, caller: _Caller) -> None:
        self._caller = caller
        self._keys = (caller.key, self._network, None)
        self.share = self._limits.scheduler.share_of(caller.key, caller.standing)

    def _add(self, requests: int, size: int) -> None:
        self._requests += requests
        self._bytes += size
        for counts, more in ((self._limits.requests, requests), (self._limits.bytes, size)):
            for key in self._keys if more else ():
                counts[key] += more
                if not counts[key]:
                    counts.pop(key)

    def _refuse(self, key: Hashable, what: str, limit: int) -> None:
        metadata = {"limit": limit, RETRY_AFTER: _RETRY_MS}
        self._limits.scheduler.count_shed(Priority.ORDINARY, overload=key is None)
        if key is None:
            raise CommonReason.CONTENDED(f"The gateway is full: it may have {what}. Try again.", **metadata)
        who = "An address" if key == self._network else "A caller"
        raise CommonReason.RATE_LIMITED(f"{who} may have {what}. Let some finish, and try again.", **metadata)
