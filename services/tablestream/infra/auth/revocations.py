"""Keeps every replica's copy of who is banned and which tokens are void."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.tokens import MAX_TOKEN_SECONDS
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.redis import published
from tablestream.infra.redis.store import BLOCK_MS, Script, Store

DELETED = 2**31 - 1
"""The generation of a deleted player, which no token reaches."""

_REVOKE = Script(__file__, "revoke.lua")
_BAN = Script(__file__, "ban.lua")
_KEPT_SECONDS = MAX_TOKEN_SECONDS + 3600
_BATCH = 1000


class Revocations:
    """A replica's copy of the bans and revocations that matchmaking publishes.

    With it, checking a caller costs no call to Redis.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._positions = {published.revocations(store): b"0", published.bans(store): b"0"}
        self._generations: dict[str, tuple[int, float]] = {}
        """Each subject's lowest valid generation, and when we learnt it; oldest first."""
        self._banned: set[str] = set()
        self._ends: dict[str, set[Callable[[Refusal], None]]] = {}
        self.listeners: list[Callable[[str], None]] = []
        """Each is called with a subject that has just been banned or had its tokens revoked."""

    def check(self, caller: Caller) -> None:
        """Refuse a caller whose token is void."""
        if caller.role is Role.BOT or caller.role is Role.TIMEKEEPER:
            return
        if caller.generation < self._generations.get(caller.subject, (0, 0))[0]:
            raise CommonReason.TOKEN_REVOKED()
        self.check_not_banned(caller.subject)
        if caller.app is not None:
            self.check(caller.app)

    def check_not_banned(self, player_id: str) -> None:
        """Refuse a player who is banned or was lately deleted, such as one for whom an app acts."""
        if player_id in self._banned:
            raise CommonReason.BANNED()
        if self.lately_deleted(player_id):
            raise CommonReason.PLAYER_DELETED()

    def lately_deleted(self, player_id: str) -> bool:
        """Return whether a player has been deleted. That is remembered for longer than any token lasts."""
        return player_id in self._generations and self._generations[player_id][0] == DELETED

    @contextmanager
    def on_ban(self, player_id: str, end: Callable[[Refusal], None]) -> Iterator[None]:
        """Call `end` if the player is banned or deleted meanwhile, since an app's own stream outlives that."""
        self.check_not_banned(player_id)
        ends = self._ends.setdefault(player_id, set())
        ends.add(end)
        try:
            yield
        finally:
            ends.discard(end)
            if not ends:
                del self._ends[player_id]

    async def revoke(self, subject: str, generation: int) -> None:
        """Void the subject's tokens of all generations below this one: here at once, elsewhere within moments."""
        keys = [published.revocations(self._store)]
        await self._store.run(_REVOKE, keys, [subject, generation, _KEPT_SECONDS * 1000])
        self._learn(subject, generation, None)

    async def set_banned(self, subject: str, banned: bool) -> None:
        """Ban a subject, or lift the ban."""
        await self._store.run(_BAN, [published.bans(self._store)], [subject, int(banned)])
        self._learn(subject, None, banned)

    async def catch_up(self) -> None:
        """Read all that has been published so far."""
        while await self._read(None):
            pass

    async def follow(self) -> None:
        """Read new bans and revocations, for ever."""
        while True:
            await self._read(BLOCK_MS)

    async def _read(self, block: int | None) -> bool:
        streams = await self._store.redis.xread(self._positions, count=_BATCH, block=block)
        if streams and self._store.replicated:  # The copy is never rolled back, so read only what no failover can undo.
            keys = list(self._positions)
            command: tuple[Any, ...] = ("XREAD", "COUNT", _BATCH, "STREAMS", *keys, *self._positions.values())
            streams = await self._store.confirmed(keys[0], *command)
        for stream, entries in streams or ():
            for position, fields in entries:
                generation, banned = fields.get(b"generation"), fields.get(b"banned")
                self._learn(fields[b"subject"].decode(), generation and int(generation), banned and banned == b"1")
                self._positions[stream.decode()] = position
        return bool(streams)

    def _learn(self, subject: str, generation: int | None, banned: bool | None) -> None:
        now = time.monotonic()
        if generation is not None:
            self._generations[subject] = max(generation, self._generations.pop(subject, (0, 0))[0]), now
            while self._generations[oldest := next(iter(self._generations))][1] < now - _KEPT_SECONDS:
                del self._generations[oldest]
        if banned is not None:
            (self._banned.add if banned else self._banned.discard)(subject)
        for end in self._ends.get(subject, ()) if banned or generation == DELETED else ():
            end(CommonReason.BANNED() if banned else CommonReason.PLAYER_DELETED())
        for listener in self.listeners:
            listener(subject)
