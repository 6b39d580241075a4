"""Deletes a player everywhere, and finishes that after a failure or a kill."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

import structlog

from tablestream.api.store.v1.matchmaking_pb2 import StoredAccount
from tablestream.infra.eventlog.leases import lease_due
from tablestream.infra.redis.append_only import rewrite_append_only_files
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.accounts.settings import AccountSettings
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.kind import now

Eraser: TypeAlias = Callable[[str], Awaitable[None]]
"""Removes one kind of thing about a player. It can be repeated."""

_REWRITE = "rewrite"
_log = structlog.get_logger()


class Erasure:
    """Runs every eraser at a deletion, and again a little later for what was being written at that moment."""

    def __init__(self, store: Store, settings: AccountSettings, accounts: Accounts, erasers: Sequence[Eraser]) -> None:
        self._store = store
        self._settings = settings
        self._accounts = accounts
        self._erasers = erasers
        self._due = keys.Keys(store, keys.ACCOUNTS, keys.ACCOUNT).index(keys.ERASING)

    async def delete(self, player_id: str) -> StoredAccount:
        """Delete a player. Once their account is changed, an eraser that fails only puts off its own part."""
        account = await self._accounts.delete(player_id, self._settings.erasure_check_seconds)
        await self._erase(player_id)
        return account

    async def sweep(self) -> None:
        """Finish the deletions that are due, one at a time."""
        started, pause = now(), self._settings.erasure_check_seconds
        while due := await lease_due(self._store, self._due, started, now(pause), 1):
            if await self._erase(due[0]):
                if delay := self._settings.rewrite_after_deletion_seconds:
                    await self._store.redis.zadd(keys.rewrite_due(self._store), {_REWRITE: now(delay)}, nx=True)
                await self._accounts.mark_erased(due[0])
        key = keys.rewrite_due(self._store)
        if await lease_due(self._store, key, started, now(pause), 1) and await rewrite_append_only_files(self._store):
            await self._store.redis.delete(key)

    async def _erase(self, player_id: str) -> bool:
        outcomes = await asyncio.gather(*(erase(player_id) for erase in self._erasers), return_exceptions=True)
        for error in filter(None, outcomes):
            if not isinstance(error, Exception):
                raise error
            _log.warning("a deletion will be finished later", player_id=player_id, reason=refusal_for(error).reason)
        return not any(outcomes)
