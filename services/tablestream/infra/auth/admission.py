"""Decides who gets in: tokens, roles, rates and open streams."""

import asyncio
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import grpc

from tablestream.infra.auth.addresses import caller_address
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.auth.revocations import Revocations
from tablestream.infra.auth.tokens import Tokens
from tablestream.infra.config.settings import Settings
from tablestream.infra.errors import RETRY_AFTER, CommonReason, Refusal
from tablestream.infra.load.scheduler import CallScheduler, Share, Standing
from tablestream.infra.redis.store import Store

_OUR_OWN = frozenset({Role.SERVICE, Role.BOT, Role.TIMEKEEPER, Role.WEBHOOK_SENDER, Role.REVIEWER})
_STANDINGS = {Role.APP: Standing.APP, Role.OPERATOR: Standing.APP, **dict.fromkeys(_OUR_OWN, Standing.OURS)}


def check_role(caller: Caller, roles: Collection[Role]) -> Caller:
    """Return the caller, if their role is one of these."""
    if caller.role not in roles:
        raise CommonReason.ROLE_NOT_ALLOWED(f"A caller with the role {caller.role.value} may not call this method.")
    return caller


class _OpenStream:
    """A stream's task, which is cancelled when its caller may no longer have it."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.task = asyncio.current_task()
        self.ended_by: Refusal | None = None
        self.expiry = self._end_with_token()

    def renew(self, caller: Caller) -> None:
        self.caller = caller
        self.expiry.cancel()
        self.expiry = self._end_with_token()

    def _end_with_token(self) -> asyncio.TimerHandle:
        lifetime = min(self.caller.expires - time.time(), 365 * 86_400)
        return asyncio.get_running_loop().call_later(lifetime, lambda: self.end(CommonReason.TOKEN_EXPIRED()))

    def end(self, refusal: Refusal) -> None:
        if self.task is not None and self.ended_by is None:
            self.ended_by = refusal
            self.task.cancel()


_present_stream: ContextVar[_OpenStream] = ContextVar("present_stream")


class Admission:
    """Checks the token, role, rate limit and stream limit of every call, before its method runs."""

    def __init__(
        self, settings: Settings, store: Store, tokens: Tokens, revocations: Revocations, scheduler: CallScheduler
    ) -> None:
        self._scheduler = scheduler
        self._settings = settings
        self._tokens = tokens
        self._revocations = revocations
        rate, burst, factor = settings.calls_per_second, settings.call_burst, settings.app_factor
        self._calls = RateLimit(store, "calls", rate, burst)
        self._app_calls = RateLimit(store, "calls", rate * factor, burst * factor)
        self._streams: dict[str, set[_OpenStream]] = {}
        self._users_streams: dict[str, set[_OpenStream]] = {}
        """Those of apps' users again, by app."""
        self._draining = False
        revocations.listeners.append(self._end_void_streams)

    def identify(self, context: grpc.aio.ServicerContext[Any, Any], roles: Collection[Role]) -> Caller:
        """Return who is calling, if their role may."""
        return check_role(self._identify(context, open_to_all=Role.ANONYMOUS in roles), roles)

    def verify(self, token: str) -> Caller:
        """Return for whom a token stands, unless it has expired or been revoked."""
        caller = self._tokens.verify(token)
        self._revocations.check(caller)
        return caller

    def share_of(self, caller: Caller) -> Share:
        """Return a caller's share of this process's time."""
        standing = _STANDINGS.get(caller.role, Standing.PERSON)
        return self._scheduler.share_of((caller.role, "" if standing is Standing.OURS else caller.subject), standing)

    async def count(self, caller: Caller) -> None:
        """Count a call, or a message on a stream, against the caller's rate."""
        if caller.role not in _OUR_OWN:
            await (self._app_calls if caller.role is Role.APP else self._calls).take(caller.subject)

    @contextmanager
    def streaming(self, caller: Caller) -> Iterator[None]:
        """Run a stream's body. It is ended with a refusal when the token expires or is revoked, or the server stops."""
        if self._draining:
            raise CommonReason.SHUTTING_DOWN()
        limit = self._settings.max_streams * (self._settings.app_factor if caller.role is Role.APP else 1)
        if caller.role not in _OUR_OWN and len(self._streams.get(caller.subject, ())) >= limit:
            raise CommonReason.TOO_MANY_STREAMS(
                f"A caller may have {limit} streams open. Close one first.", limit=limit, **{RETRY_AFTER: 1000}
            )
        self._revocations.check(caller)
        stream = _OpenStream(caller)
        streams = self._streams.setdefault(caller.subject, set())
        streams.add(stream)
        of_app = set() if caller.app is None else self._users_streams.setdefault(caller.app.subject, set())
        of_app.add(stream)
        outer = _present_stream.set(stream)
        try:
            yield
        except asyncio.CancelledError:
            if stream.ended_by is None or stream.task is None or stream.task.uncancel():
                raise
            raise stream.ended_by from None
        finally:
            _present_stream.reset(outer)
            stream.expiry.cancel()
            of_app.discard(stream)
            streams.discard(stream)
            if not streams:
                del self._streams[caller.subject]

    def renew(self, caller: Caller) -> None:
        """Within `streaming`: have the stream end with this newer token, and not with the one that opened it."""
        _present_stream.get().renew(caller)

    def drain(self) -> None:
        """End every stream with a status that says to resume elsewhere, and take no more."""
        self._draining = True
        for streams in self._streams.values():
            for stream in streams:
                stream.end(CommonReason.SHUTTING_DOWN())

    def _identify(self, context: grpc.aio.ServicerContext[Any, Any], *, open_to_all: bool) -> Caller:
        headers: list[tuple[str, Any]] = list(context.invocation_metadata() or ())
        header = next((value for name, value in headers if name == "authorization"), None)
        if header is None:
            if not open_to_all:
                raise CommonReason.TOKEN_MISSING()
            return Caller(Role.ANONYMOUS, caller_address(context.peer(), headers, self._settings))
        scheme, _, token = header.strip().partition(" ")
        try:
            if scheme.lower() != "bearer":
                raise CommonReason.TOKEN_INVALID("The header must read `authorization: Bearer TOKEN`.")
            caller = self.verify(token.strip())
        except Refusal:
            # A client that sends an expired or revoked token with every call must still be able to get a new one.
            if not open_to_all:
                raise
            return Caller(Role.ANONYMOUS, caller_address(context.peer(), headers, self._settings))
        return caller

    def _end_void_streams(self, subject: str) -> None:
        for stream in (*self._streams.get(subject, ()), *self._users_streams.get(subject, ())):
            try:
                self._revocations.check(stream.caller)
            except Refusal as refusal:
                stream.end(refusal)
