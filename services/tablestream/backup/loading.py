"""Writes a backup's pieces into Redis."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator

from tablestream.backup.file import Piece
from tablestream.backup.primaries import Command, Primaries, Primary
from tablestream.infra.eventlog.streams import shrinking

_VERBS = {"string": "SET", "list": "RPUSH", "set": "SADD", "hash": "HSET"}
_COMMANDS_AT_ONCE = 5000
_FEW_ENTRIES = 16
"""A stream of so few is copied over itself, which frees what Redis has reserved for more."""


async def load(primaries: Primaries, pieces: list[Piece]) -> None:
    """Apply pieces, in order."""
    work: defaultdict[Primary, list[Command]] = defaultdict(list)
    for piece in pieces:
        key = primaries.first.prefix + piece.key
        work[primaries.of(key)] += _commands(key, piece)
    await asyncio.gather(*(_send(primary, commands) for primary, commands in work.items()))


async def _send(primary: Primary, commands: list[Command]) -> None:
    for start in range(0, len(commands), _COMMANDS_AT_ONCE):
        await primary.ask_all(commands[start : start + _COMMANDS_AT_ONCE])


def _commands(key: bytes, piece: Piece) -> Iterator[Command]:
    if piece.replaces:
        yield "UNLINK", key
    if piece.items and piece.kind == "zset":
        pairs = zip(piece.items[1::2], piece.items[::2], strict=True)
        yield "ZADD", key, *(word for pair in pairs for word in pair)
    elif piece.items:
        yield _VERBS[piece.kind], key, *piece.items
    for entry_id, fields in piece.entries:
        yield "XADD", key, entry_id, *fields
    if piece.replaces and 0 < len(piece.entries) <= _FEW_ENTRIES:
        yield from shrinking(key.decode())
    if piece.last_id:
        # Nothing else makes a stream with no entries.
        yield "XGROUP", "CREATE", key, "", "0", "MKSTREAM"
        yield "XGROUP", "DESTROY", key, ""
        yield "XSETID", key, piece.last_id
    for group in piece.groups:
        yield "XGROUP", "CREATE", key, group.name, group.last_delivered
        for entry_id, consumer, idle_ms, deliveries in group.pending:
            held = ("IDLE", idle_ms, "RETRYCOUNT", deliveries, "FORCE", "JUSTID")
            yield "XCLAIM", key, group.name, consumer, 0, entry_id, *held
    if piece.ttl_ms:
        yield "PEXPIRE", key, piece.ttl_ms
