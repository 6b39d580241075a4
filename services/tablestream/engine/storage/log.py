"""Reads and writes matches' logs. Appends that arrive together share one call to Redis, and so one fsync."""

import asyncio
import struct
from collections import defaultdict
from typing import TypeAlias

import structlog
from msgspec import Struct
from msgspec.structs import astuple

from tablestream.api.store.v1.match_log_pb2 import MatchRecord
from tablestream.engine.domain.due_work import Compaction
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.storage.archive_queue import ArchiveQueue
from tablestream.engine.storage.channels import CHANNELS_LUA, Channels
from tablestream.engine.storage.keys import Keys
from tablestream.engine.storage.objects import POINTER, MatchObjects, Pointer, unwrap, wrap
from tablestream.engine.storage.packing import PACKED, TOO_NEW, pack, unpack
from tablestream.errors import PlainError
from tablestream.infra.archive import Archive, ArchiveAway
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, TAG, Entry, read_after, scratch_key, version_of
from tablestream.infra.load.long_work import checkpoint
from tablestream.infra.lru import LruCache
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Script, Store

_APPEND = Script(__file__, STREAMS_LUA, CHANNELS_LUA, "append.lua")
_COMPACT = Script(__file__, STREAMS_LUA, "compact.lua")
_POINT = Script(__file__, STREAMS_LUA, "point.lua")
_MAX_BATCH = 500
_FETCHED_OBJECTS = 128
_SIZES = struct.Struct("<8I?")
_STORED = ord("1")
_log = structlog.get_logger()

AppendKeys: TypeAlias = tuple[str, str, str, str]
"""A match's log, and its partition's due work, outbox of results and outbox for apps."""


class Append(Struct, frozen=True, gc=False):
    """An entry to be stored."""

    version: int
    previous_tag: bytes
    tag: bytes
    record: bytes
    due_changes: bytes
    finished: bytes
    for_apps: bytes
    channel: bytes
    news: bytes
    over: bool

    def packed(self) -> bytes:
        """Return the entry as one argument of the script: more arguments cost redis-py more than more bytes do."""
        version, *parts, _, over = astuple(self)
        return _SIZES.pack(version, *map(len, parts), over) + b"".join(parts) + self.news


class _Waiting(Struct, frozen=True):
    keys: AppendKeys
    appends: tuple[Append, ...]
    verdict: asyncio.Future[bool]


class MatchLog:
    """The logs of one title's matches."""

    def __init__(self, store: Store, keys: Keys, interval_seconds: float = 0, archive: Archive | None = None) -> None:
        """Calls that append are at least `interval_seconds` apart, since a call costs more than a move does."""
        self._interval = interval_seconds
        self._store = store
        self._keys = keys
        self.channels = Channels(store, keys)
        self.archive_queue = ArchiveQueue(store, keys)
        self.objects = MatchObjects(store, archive)
        self._fetched: LruCache[bytes, bytes] = LruCache(_FETCHED_OBJECTS)
        """Packed logs by their objects' checksums, since one call may read a match several times."""
        self._quiet_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[int, list[_Waiting]] = defaultdict(list)
        self._next_send: dict[int, float] = defaultdict(float)
        self._alone: dict[int, tuple[str, ...]] = {}
        """The keys of the one match that a lane's last call was for, if it had only one."""
        self._flushing: dict[int, asyncio.Task[None]] = {}

    def keys_of(self, match_id: str) -> tuple[int, AppendKeys]:
        """Return a match's partition, and the keys that an append to it needs."""
        partition = self._store.partition_of(match_id)
        keys = self._keys
        return partition, (
            keys.log(match_id),
            keys.due[partition],
            keys.outboxes[partition],
            keys.app_outboxes[partition],
        )

    def channel_of(self, match_id: str) -> str:
        """Return where a match's appends are announced."""
        return self._keys.channel(match_id)

    def append(self, partition: int, keys: AppendKeys, *appends: Append) -> asyncio.Future[bool]:
        """Store entries if they follow the log's last one, and return whether they did.

        They share one call of the script, and each names the tag of the one before, so all are stored or none.
        """
        # A script can't cross a cluster's slots. On a single Redis, all partitions can share a call.
        lane = partition if self._store.clustered else 0
        verdict: asyncio.Future[bool] = self._loop.create_future()
        self._waiting[lane].append(_Waiting(keys, appends, verdict))
        if lane not in self._flushing:
            self._flushing[lane] = asyncio.create_task(self._flush(lane))
        return verdict

    async def read(
        self, match_id: str, first_version: int = 1, known_version: int = 0, most: int = 0, known_tag: bytes = b""
    ) -> list[LogEntry]:
        """Return the entries from a version on, or at `most` so many. No failover undoes any after `known_version`.

        If a compacted log ends with `known_tag`, the caller has all of it, and gets that entry without its record.
        """
        key, after = self._keys.log(match_id), max(first_version - 1, 0)
        stored = await read_after(self._store, key, after, most, confirmed=not known_version)
        if known_version and self._store.replicated and after + len(stored) > known_version:
            stored = await read_after(self._store, key, after, most)
        if not (stored and PACKED in stored[0][1]):
            return await self.entries_in(stored)
        if stored[0][1][TAG] == known_tag:
            return [LogEntry(known_tag, MatchRecord())]
        return (await self.entries_in(await self.fetch(match_id, stored)))[after : after + most if most else None]

    async def stored(self, match_id: str) -> list[Entry]:
        """Return a log as Redis has it: an entry for each version, one for all, or a pointer into the archive."""
        return await read_after(self._store, self._keys.log(match_id), 0)

    def pointer_in(self, match_id: str, stored: list[Entry]) -> Pointer | None:
        """Return where a match is, if it is in the archive."""
        digest = stored[0][1].get(POINTER) if stored else None
        return None if digest is None else Pointer(self._keys.title_id, match_id, digest)

    async def fetch(self, match_id: str, stored: list[Entry]) -> list[Entry]:
        """Return an archived log as it was before it moved, and any other as it is."""
        if (pointer := self.pointer_in(match_id, stored)) is None:
            return stored
        packed = self._fetched.get(pointer.digest)
        if packed is None:
            try:
                packed = unwrap(await self.objects.get(pointer))
            except PlainError as error:
                if self._loop.time() > self._quiet_until:
                    self._quiet_until = self._loop.time() + 1
                    _log.error("an archived match can't be read", match_id=match_id, cause=str(error))
                raise (EngineReason.ARCHIVE_UNAVAILABLE() if isinstance(error, ArchiveAway) else error) from None
            self._fetched.put(pointer.digest, packed)
        return [(stored[0][0], {TAG: stored[0][1][TAG], PACKED: packed})]

    async def entries_in(self, stored: list[Entry]) -> list[LogEntry]:
        """Parse a log that isn't a pointer."""
        if stored and PACKED in stored[0][1]:
            await checkpoint()
            return unpack(stored[0][1][PACKED], stored[0][1][TAG])
        parsed: list[LogEntry] = []
        for _, fields in stored:
            parsed.append(LogEntry(fields[TAG], MatchRecord.FromString(fields[FIELD])))
            if len(parsed) % 64 == 0:
                await checkpoint()
        return parsed

    async def compact(self, work: Compaction, *, keep_requests: bool = False) -> None:
        """Compress a finished match, drop its request ids, and queue it for the archive."""
        stored = await self.stored(work.match_id)
        version, tag, packed = 0, b"", b""
        if stored and PACKED not in stored[0][1]:
            entries = await self.entries_in(stored)
            version, tag, packed = len(entries), entries[-1].tag, await asyncio.to_thread(pack, entries, keep_requests)
            # The queue is in another slot, so this comes first: until the script has run, the work comes due again.
            await self.archive_queue.add([work.match_id], entries[-1].record.entry.time.ToMilliseconds())
        _, (log, due, *_) = self.keys_of(work.match_id)
        await self._store.run(_COMPACT, [log, due], [version, tag, packed, work.member()])

    async def archive(self, match_id: str, stored: list[Entry]) -> bool:
        """Write a compacted log to the archive, read it back, and leave a pointer. Return whether this moved it."""
        if not stored or PACKED not in (fields := stored[0][1]) or POINTER in fields:
            return False
        pointer, data = wrap(self._keys.title_id, match_id, fields[PACKED])
        await self.objects.archive.put(pointer.name, data)
        log, version = self._keys.log(match_id), version_of(stored[0][0])
        return bool(
            await self._store.run(_POINT, [log, scratch_key(log)], [version, fields[TAG], TOO_NEW, pointer.digest])
        )

    async def _flush(self, lane: int) -> None:
        waiting = self._waiting[lane]
        try:
            while waiting:
                # A match that follows itself has had nobody to share a call with, so waiting would only slow it.
                alone = len(waiting) == 1 and waiting[0].keys == self._alone.get(lane)
                if not alone and (early := self._next_send[lane] - self._loop.time()) > 0:
                    await asyncio.sleep(early)
                self._next_send[lane] = self._loop.time() + self._interval
                batch = waiting[:_MAX_BATCH]
                del waiting[:_MAX_BATCH]
                self._alone[lane] = batch[0].keys if len(batch) == 1 else ()
                try:
                    await self._send(batch)
                except Exception as error:
                    # Fail the appends that queued up meanwhile too: they would only time out in turn.
                    _fail(batch, _write_failure(error))
                    _fail(waiting, CommonReason.STORE_UNAVAILABLE())
                    waiting.clear()
        finally:
            del self._flushing[lane]

    async def _send(self, batch: list[_Waiting]) -> None:
        keys: list[str] = []
        arguments = self.channels.append_arguments()
        for item in batch:
            for append in item.appends:
                keys += item.keys[: 3 if append.finished else 2]
                if append.for_apps:
                    keys.append(item.keys[3])
                arguments.append(append.packed())
        verdicts, position = await self._store.run(_APPEND, keys, arguments), 0
        for item in batch:
            if not item.verdict.done():
                item.verdict.set_result(verdicts[position] == _STORED)
            position += len(item.appends)


def _write_failure(error: Exception) -> Refusal:
    refusal = refusal_for(error)
    return CommonReason.OUTCOME_UNKNOWN() if refusal.reason == CommonReason.STORE_UNAVAILABLE.name else refusal


def _fail(batch: list[_Waiting], refusal: Refusal) -> None:
    for item in batch:
        if not item.verdict.done():
            item.verdict.set_exception(refusal)
