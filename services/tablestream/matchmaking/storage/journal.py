"""The event store for one kind of entity: accounts, tables, tickets or running matches."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Generic

import structlog

from tablestream.infra.app_events import outbox_entry
from tablestream.infra.errors import check_format
from tablestream.infra.eventlog.leases import lease_due
from tablestream.infra.eventlog.streams import FIELD, TAG, entry_id, new_tag, read_after
from tablestream.infra.load.budget import spend
from tablestream.infra.load.long_work import checkpoint, sliced_map
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.published import app_outbox
from tablestream.infra.redis.store import Script, Store
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Cap, Commit
from tablestream.matchmaking.storage.kind import FORMAT, E, Kind, S, now

_SEARCH = Script(__file__, "search.lua")
_READ_BATCH = 500
_SEARCH_SECONDS = 0.001
"""An estimate of Redis's work for a batch."""
_DUE_BATCH = 50
_log = structlog.get_logger()


class Journal(Generic[S, E]):
    """Reads and changes the entities of one kind.

    One write appends events, stores the state that they lead to, updates the indexes and notifies other replicas.
    """

    def __init__(self, store: Store, kind: Kind[S, E]) -> None:
        self.store = store
        self.kind: Kind[S, E] = kind
        self.keys = keys.Keys(store, kind.tag, kind.name)
        self._redis = store.redis
        self._searching = asyncio.Lock()

    def parse(self, data: bytes) -> S:
        """Read a stored state."""
        state = self.kind.state.FromString(data)
        check_format(f"A stored {self.kind.name}", state.stamp.format_version, FORMAT)
        return state

    async def get(self, identifier: str) -> S | None:
        """Return one entity's state, once no failover can undo it."""
        key = self.keys.states()
        data = await self.store.confirmed(key, "HGET", key, identifier)
        return None if data is None else self.parse(data)

    async def get_many(self, identifiers: Iterable[str]) -> list[S]:
        """Return the states of those that exist, in the same order."""
        key, wanted, found = self.keys.states(), list(identifiers), []
        for start in range(0, len(wanted), _READ_BATCH):
            batch = await self.store.confirmed(key, "HMGET", key, *wanted[start : start + _READ_BATCH])
            found += await sliced_map(self.parse, (data for data in batch if data is not None))
        return found

    async def events(self, identifier: str, after: int = 0, most: int = 0) -> list[E]:
        """Return an entity's events after a version: all, or at `most` so many."""
        entries = await read_after(self.store, self.keys.events(identifier), after, most)
        return await sliced_map(self.kind.event.FromString, (fields[FIELD] for _, fields in entries))

    async def mentioning(self, text: str) -> list[str]:
        """Return the ids of all whose states hold a text, in order. Redis reads every state, a batch at a time."""
        cursor, found = b"0", set[bytes]()
        async with self._searching:  # So that many callers together take no more of Redis's time than one.
            while True:
                arguments = (cursor, _READ_BATCH, text)
                cursor, ids = await self.store.run(_SEARCH, [self.keys.states()], arguments, lasting=False)
                found.update(ids)
                spend(_SEARCH_SECONDS)
                if cursor == b"0":
                    return sorted(each.decode() for each in found)

    async def ids(self, index: keys.Index) -> list[str]:
        """Return all that an index lists, oldest first."""
        return [identifier.decode() for identifier in await self._redis.zrange(self.keys.index(index), 0, -1)]

    async def scan(self, index: keys.Index) -> set[str]:
        """Return all that a long index lists, read a part at a time. What comes or goes meanwhile may be missed."""
        found = self._redis.zscan_iter(self.keys.index(index), count=_READ_BATCH)
        return {identifier.decode() async for identifier, _ in found}

    async def count(self, index: keys.Index) -> int:
        """Return how many an index lists."""
        return int(await self._redis.zcard(self.keys.index(index)))

    async def newest(self, index: keys.Index, before: tuple[int, str] | None, count: int) -> list[tuple[int, str]]:
        """Return up to `count` scores and ids, from the highest that is below `before`."""
        key, top = self.keys.index(index), before[0] if before else "+inf"
        ties = await self._redis.zcount(key, top, top) if before else 0
        found = await self._redis.zrevrangebyscore(key, top, "-inf", 0, count + ties, withscores=True)
        places = [(int(score), identifier.decode()) for identifier, score in found]
        return [place for place in places if before is None or place < before][:count]

    def stage(
        self,
        commit: Commit,
        before: S,
        events: Sequence[E],
        caps: Mapping[keys.Index, Cap] | None = None,
        *,
        at: int = 0,
    ) -> S:
        """Add events to a commit, and return the state that they lead to. A cap applies only on entering its index.

        `at` is their time, if they happened before a restore.
        """
        identifier, time = before.stamp.id, at or now()
        stream = self.keys.events(identifier)
        commit.expect_version(stream, before.stamp.version)
        for version, event in enumerate(events, before.stamp.version + 1):
            event.stamp.format_version, event.stamp.time = FORMAT, time
            commit.add("XADD", stream, entry_id(version), FIELD, event.SerializeToString())
        if events and not before.stamp.version:
            commit.shrink(stream)
        return self._stage_state(commit, before, self.kind.fold(before, events), caps)

    def stage_replacement(self, commit: Commit, before: S, events: Sequence[E]) -> S:
        """Add to a commit that these events, with the times that they have, take the place of all of an entity's.

        Writers tell a stale state by the number of events alone, so it must be none that the stream has lately had.
        """
        stream, tag = self.keys.events(before.stamp.id), new_tag()
        commit.expect_version(stream, before.stamp.version)
        commit.add("DEL", stream)
        for version, event in enumerate(events, 1):
            event.stamp.format_version = FORMAT
            # The tag shows a running backup that what it has copied of the stream is out of date.
            commit.add("XADD", stream, entry_id(version), FIELD, event.SerializeToString(), TAG, tag)
        commit.shrink(stream)
        return self._stage_state(commit, before, self.kind.fold(self.kind.blank(before.stamp.id), events), None)

    def _stage_state(self, commit: Commit, before: S, after: S, caps: Mapping[keys.Index, Cap] | None) -> S:
        identifier, data = after.stamp.id, after.SerializeToString(deterministic=True)
        commit.add("HSET", self.keys.states(), identifier, data)
        old, new = self.kind.scores(before), self.kind.scores(after)
        for index in old.keys() - new.keys():
            commit.add("ZREM", self.keys.index(index), identifier)
        for index, score in new.items():
            if old.get(index) != score:
                commit.add("ZADD", self.keys.index(index), score, identifier)
            if caps and index in caps and index not in old:
                commit.expect_room(self.keys.index(index), caps[index])
        if posted := outbox_entry(list(self.kind.app_events(before, after))):
            commit.add("XADD", app_outbox(self.store, self.kind.tag), "*", FIELD, posted)
        if self.kind.published:
            commit.add("PUBLISH", None, self.keys.channel(), data)
        return after

    async def append(self, before: S, events: Sequence[E], caps: Mapping[keys.Index, Cap] | None = None) -> S | None:
        """Store events and return the new state; or None if `before` is out of date."""
        if not events:
            return before if await self.confirm(before) else None
        commit = Commit(self.store)
        after = self.stage(commit, before, events, caps)
        return after if await commit.run() else None

    async def confirm(self, state: S) -> bool:
        """Return whether a state is still the latest.

        A repeated request writes nothing, but is acknowledged. This check makes that answer as durable as a write's.
        """
        commit = Commit(self.store)
        commit.expect_version(self.keys.events(state.stamp.id), state.stamp.version)
        return await commit.run()

    async def forget(self, state: S) -> None:
        """Delete an entity with its events, unless it has changed since it was read."""
        commit, identifier = Commit(self.store), state.stamp.id
        commit.expect_version(self.keys.events(identifier), state.stamp.version)
        commit.add("DEL", self.keys.events(identifier))
        commit.add("HDEL", self.keys.states(), identifier)
        for index in self.kind.scores(state):
            commit.add("ZREM", self.keys.index(index), identifier)
        await commit.run()

    async def put_off(self, identifier: str, seconds: float) -> None:
        """Postpone an entity's due time by so long.

        No event is stored, so a rebuilt index may lose the postponement.
        """
        await self._redis.zadd(self.keys.index(keys.DUE), {identifier: now(seconds)}, xx=True, gt=True)

    async def sweep(self, handle: Callable[[S], Awaitable[object]], again_seconds: float) -> None:
        """Handle all that is due. What is still due afterwards comes again, to any replica, after `again_seconds`."""
        key, started = self.keys.index(keys.DUE), now()

        async def handle_one(identifier: str) -> None:
            await checkpoint()
            try:
                state = await self.get(identifier)
                if state is not None and 0 < state.stamp.due <= started:
                    await handle(state)
            except Exception as error:
                _log.warning("due work put off", kind=self.kind.name, id=identifier, reason=refusal_for(error).reason)

        while due := await lease_due(self.store, key, started, now(again_seconds), _DUE_BATCH):
            await asyncio.gather(*map(handle_one, due))
