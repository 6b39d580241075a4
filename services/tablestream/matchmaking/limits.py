"""Matchmaking's own rates and caps."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.errors import RETRY_AFTER, Refusal
from tablestream.infra.platform import Platform
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Cap

_RETRY_MS = 5000
"""Nobody knows when a table or the queue will have room, so this is only a suggested pause."""


def cap(reason: MatchmakingReason, limit: int, message: str) -> Cap:
    """Return a cap whose refusal has the limit in place of its message's `{}`."""
    return Cap(limit, partial(_refusal, reason, limit, message))


def _refusal(reason: MatchmakingReason, limit: int, message: str) -> Refusal:
    return reason(message.format(limit), limit=limit, **{RETRY_AFTER: _RETRY_MS})


class Limits:
    """Rate limits and caps on what callers can store. Apps, operators and services get `app_factor` times as much."""

    def __init__(self, platform: Platform, settings: MatchmakingSettings) -> None:
        self._settings = settings
        self._store = platform.store
        self._factor = platform.settings.app_factor
        self.count_registration = self.rate(
            "registrations", settings.registrations_per_second, settings.registration_burst, by_address=True
        )
        """Counts a new player against an address or an app."""
        self.count_change = self.rate("changes", settings.changes_per_second, settings.change_burst)
        """Counts a call that may store an event."""
        self.uploads = cap(
            MatchmakingReason.TOO_MANY_UPLOADS,
            settings.max_waiting_uploads,
            "At most {} tables may wait with an uploaded fork.",
        )
        self.tickets = cap(
            MatchmakingReason.QUEUE_FULL, settings.max_tickets, "The queue is full: it holds {} tickets."
        )

    def rate(
        self, name: str, per_second: float, burst: int, *, by_address: bool = False
    ) -> Callable[[Caller], Awaitable[None]]:
        """Return a function that counts a call against its caller, or refuses it. `name` says what is counted."""
        rates = {n: RateLimit(self._store, name, per_second * n, burst * n) for n in (1, self._factor)}

        async def count(caller: Caller) -> None:
            # A caller with a token has no known address. Players share one limit, or each new player would raise it.
            who = "players" if by_address and caller.role is Role.PLAYER else caller.subject
            await rates[self._times(caller)].take(who)

        return count

    def tables(self, caller: Caller, account_ids: Iterable[str]) -> dict[keys.Index, Cap]:
        """Return the caps on the tables of the accounts that a call gives one more."""
        caps = {keys.UPLOADS: self.uploads}
        for account_id in account_ids:
            times = self._times(caller) if account_id == caller.subject else 1
            caps[keys.open_of(account_id)] = cap(
                MatchmakingReason.TOO_MANY_TABLES,
                self._settings.max_open_tables * times,
                "One may be at {} open tables. Leave or close one first.",
            )
            caps[keys.live_of(account_id)] = self.live_tables(times)
        return caps

    def live_tables(self, times: int = 1) -> Cap:
        """Return the cap on one account's tables that aren't over."""
        limit = self._settings.max_live_tables * times
        return cap(
            MatchmakingReason.TOO_MANY_TABLES, limit, "One may be at {} tables that aren't over. Finish one first."
        )

    def _times(self, caller: Caller) -> int:
        return self._factor if caller.role in (Role.APP, Role.OPERATOR, Role.SERVICE) else 1
