"""Logs as Redis streams whose entry ids are versions. Scripts append to them with the functions of `streams.lua`."""

import os
from pathlib import Path
from typing import TypeAlias

from tablestream.infra.redis.slots import in_slot_of
from tablestream.infra.redis.store import Store

STREAMS_LUA = Path(__file__).with_suffix(".lua")

FIELD = b"e"
"""The field of an entry that holds its protobuf message."""
TAG = b"t"
"""The field of an entry that holds its tag, in a tagged log."""

Entry: TypeAlias = tuple[bytes, dict[bytes, bytes]]
"""An id and its fields."""


def new_tag() -> bytes:
    """Return the tag for a new entry."""
    return os.urandom(8)


def entry_id(version: int) -> str:
    """Return the id of a version's entry."""
    return f"{version}-0"


def scratch_key(key: str) -> str:
    """Return a key in a stream's slot, by way of which it can be copied over itself."""
    return in_slot_of(key, "scratch")


def shrinking(stream: str) -> list[tuple[str, ...]]:
    """Return commands that copy a stream over itself. A new one reserves 4 KB, and its copy only what it needs."""
    scratch = scratch_key(stream)
    # Hardened servers often disable RENAME.
    return [("COPY", stream, scratch, "REPLACE"), ("COPY", scratch, stream, "REPLACE"), ("DEL", scratch)]


def version_of(stream_id: bytes) -> int:
    """Return the version that an entry's id stands for."""
    return int(stream_id.partition(b"-")[0])


async def read_after(store: Store, key: str, version: int, most: int = 0, *, confirmed: bool = True) -> list[Entry]:
    """Return the entries after a version: all, or at `most` so many. If `confirmed`, no failover can undo them."""
    command = ("XRANGE", key, entry_id(version + 1), "+", *(("COUNT", most) if most else ()))
    entries: list[Entry] = await (
        store.confirmed(key, *command) if confirmed else store.redis.execute_command(*command)
    )
    return entries


async def last_version(store: Store, key: str) -> int:
    """Return a log's last version, or 0, once no failover can undo it."""
    last = await store.confirmed(key, "XREVRANGE", key, "+", "-", "COUNT", 1)
    return version_of(last[0][0]) if last else 0
