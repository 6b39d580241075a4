"""All logs of one kind: a replica's cache of them, and the loop that hands out their due work."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from tablestream.infra.eventlog.indexed.log import IndexedLog
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.fields import check_id
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.store import Script, Store

L = TypeVar("L", bound=IndexedLog[Any, Any, Any])

_LEASE = Script(__file__, LEASES_LUA, "lease.lua")
_BREATH_SECONDS = 0.02


class IndexedLogs(Generic[L]):
    """Keeps the logs that this replica has used lately."""

    def __init__(self, store: Store, kind: type[L], capacity: int) -> None:
        self._store = store
        self._kind = kind
        self._holder = secrets.token_hex(8)
        self._wake = asyncio.Event()
        # Asking for made-up ids mustn't push real logs out.
        self._logs: LruCache[str, L] = LruCache(capacity, drop_first=lambda log: not log.exists)

    def __getitem__(self, log_id: str) -> L:
        check_id(self._kind.ID_FIELD, log_id)
        return self._logs.get_or_add(log_id, lambda: self._kind(self._store, log_id, self._wake.set))

    async def mentioning(self, ids: Iterable[str], text: str) -> list[str]:
        """Return those of the ids whose logs hold a text. Redis searches them, so none is loaded."""
        return [each for each in ids if await self._kind(self._store, each).mentions(text)]

    async def visit_due(
        self, visit: Callable[[L], Coroutine[Any, Any, None]], *, lease_ms: int, tick_seconds: float, at_once: int
    ) -> None:
        """Lease the logs that are due and visit each, for ever. A log stays due until a visit has it `rest`."""
        touched = [self._kind.KEYS.due(self._store), self._kind.KEYS.leases(self._store)]
        visits: dict[str, asyncio.Task[None]] = {}
        try:
            while True:
                self._wake.clear()
                visits = {key: task for key, task in visits.items() if not task.done()}
                held = await self._store.run(_LEASE, touched, [self._holder, lease_ms, at_once])
                for log_id in map(bytes.decode, held):
                    if log_id not in visits:
                        visits[log_id] = asyncio.create_task(visit(self[log_id]))
                        if len(held) == at_once:  # More may be waiting for its place.
                            visits[log_id].add_done_callback(lambda _: self._wake.set())
                await asyncio.sleep(_BREATH_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(tick_seconds):
                        await self._wake.wait()
        finally:
            for task in visits.values():
                task.cancel()
            await asyncio.gather(*visits.values(), return_exceptions=True)


async def relist_all(store: Store, kind: type[IndexedLog[Any, Any, Any]]) -> int:
    """Write every log's rows and due work afresh, and return how many logs there are."""
    prefix = kind.KEYS.log(store, "")
    found = {key.decode() async for key in store.redis.scan_iter(match=f"{prefix}*", count=1000)}
    for key in found:
        await kind(store, key.removeprefix(prefix)).relist()
    return len(found)
