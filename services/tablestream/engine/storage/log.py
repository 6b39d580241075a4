"""Reads and writes matches' logs. Appends that arrive together share one call to Redis, and so one fsync."""

import asyncio
import lzma
import struct
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import astuple

from tablestream.api.store.v1.match_log_pb2 import MatchArchive, MatchRecord
from tablestream.engine.domain.due_work import Compaction
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.storage.channels import CHANNELS_LUA, Channels
from tablestream.engine.storage.keys import Keys
from tablestream.infra.errors import CommonReason, Refusal, check_format
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, TAG, read_after
from tablestream.infra.load.long_work import checkpoint
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Script, Store

ARCHIVE_FORMAT = 1

_APPEND = Script(__file__, STREAMS_LUA, CHANNELS_LUA, "append.lua")
_COMPACT = Script(__file__, STREAMS_LUA, "compact.lua")
_MAX_BATCH = 500
_SIZES = struct.Struct("<7I?")
_STORED = ord("1")
_XZ = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 20, "pb": 0}]


class Append(Struct, frozen=True, gc=False):
    """An entry to be stored."""

    version: int
    previous_tag: bytes
    tag: bytes
    record: bytes
    due_changes: bytes
    finished: bytes
    channel: bytes
    news: bytes
    over: bool

    def packed(self) -> bytes:
        """Return the entry as one argument of the script: more arguments cost redis-py more than more bytes do."""
        version, *parts, _, over = astuple(self)
        return _SIZES.pack(version, *map(len, parts), over) + b"".join(parts) + self.news


class _Waiting(Struct, frozen=True):
    keys: tuple[str, str, str]
    append: Append
    verdict: asyncio.Future[bool]


class MatchLog:
    """The logs of one title's matches."""

    def __init__(self, store: Store, keys: Keys, interval_seconds: float = 0) -> None:
        """Calls that append are at least `interval_seconds` apart, since a call costs more than a move does."""
        self._interval = interval_seconds
        self._store = store
        self._keys = keys
        self.channels = Channels(store, keys)
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[int, list[_Waiting]] = defaultdict(list)
        self._next_send: dict[int, float] = defaultdict(float)
        self._alone: dict[int, tuple[str, ...]] = {}
        """The keys of the one match that a lane's last call was for, if it had only one."""
        self._flushing: dict[int, asyncio.Task[None]] = {}

    def keys_of(self, match_id: str) -> tuple[int, tuple[str, str, str]]:
        """Return a match's partition, and the keys that an append to it needs."""
        partition = self._store.partition_of(match_id)
        return partition, (self._keys.log(match_id), self._keys.due[partition], self._keys.outboxes[partition])

    def channel_of(self, match_id: str) -> str:
        """Return where a match's appends are announced."""
        return self._keys.channel(match_id)

    def append(self, partition: int, keys: tuple[str, str, str], append: Append) -> asyncio.Future[bool]:
        """Store an entry if it follows the log's last one, and return whether it did."""
        # A script can't cross a cluster's slots. On a single Redis, all partitions can share a call.
        lane = partition if self._store.clustered else 0
        verdict: asyncio.Future[bool] = self._loop.create_future()
        self._waiting[lane].append(_Waiting(keys, append, verdict))
        if lane not in self._flushing:
            self._flushing[lane] = asyncio.create_task(self._flush(lane))
        return verdict

    async def read(
        self, match_id: str, first_version: int = 1, known_version: int = 0, most: int = 0
    ) -> list[LogEntry]:
        """Return the entries from a version on, or at `most` so many. No failover undoes any after `known_version`."""
        key, after = self._keys.log(match_id), max(first_version - 1, 0)
        entries = await read_after(self._store, key, after, most, confirmed=not known_version)
        if known_version and self._store.replicated and after + len(entries) > known_version:
            entries = await read_after(self._store, key, after, most)
        if entries and b"z" in entries[0][1]:
            await checkpoint()
            return _expand(entries[0][1])[after : after + most if most else None]
        parsed: list[LogEntry] = []
        for _, fields in entries:
            parsed.append(LogEntry(fields[TAG], MatchRecord.FromString(fields[FIELD])))
            if len(parsed) % 64 == 0:
                await checkpoint()
        return parsed

    async def compact(self, work: Compaction) -> None:
        """Compress a finished match, and drop its request ids."""
        entries = await self.read(work.match_id)
        archive = await asyncio.to_thread(_archive, entries)
        _, (log, due, _) = self.keys_of(work.match_id)
        await self._store.run(
            _COMPACT, [log, due], [len(entries), entries[-1].tag if entries else "", archive, work.member()]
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
            keys += item.keys if item.append.finished else item.keys[:2]
            arguments.append(item.append.packed())
        verdicts = await self._store.run(_APPEND, keys, arguments)
        for item, verdict in zip(batch, verdicts, strict=True):
            if not item.verdict.done():
                item.verdict.set_result(verdict == _STORED)


def _write_failure(error: Exception) -> Refusal:
    refusal = refusal_for(error)
    return CommonReason.OUTCOME_UNKNOWN() if refusal.reason == CommonReason.STORE_UNAVAILABLE.name else refusal


def _fail(batch: list[_Waiting], refusal: Refusal) -> None:
    for item in batch:
        if not item.verdict.done():
            item.verdict.set_exception(refusal)


def _archive(entries: list[LogEntry]) -> bytes:
    archive = MatchArchive(format_version=ARCHIVE_FORMAT, records=[entry.record for entry in entries])
    for record in archive.records[1:]:  # The first one's digest keeps `CreateMatch` idempotent.
        record.request_key = record.request_content = b""
    return lzma.compress(archive.SerializeToString(), filters=_XZ)


def _expand(fields: dict[bytes, bytes]) -> list[LogEntry]:
    archive = MatchArchive.FromString(lzma.decompress(fields[b"z"]))
    check_format("This match", archive.format_version, ARCHIVE_FORMAT)
    return [*(LogEntry(b"", record) for record in archive.records[:-1]), LogEntry(fields[TAG], archive.records[-1])]
