"""Reads one primary's keys in pieces. When it reads a log again, it reads only the new entries."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from redis.exceptions import ResponseError

from tablestream.backup.file import Group, Piece
from tablestream.backup.primaries import Command, Primary
from tablestream.errors import PlainError

_KEYS_AT_ONCE = 100
_PAGE = 500
_SCANS = {"hash": "HSCAN", "zset": "ZSCAN", "set": "SSCAN"}
_KINDS = ("none", "string", "list", "stream", *_SCANS)
_CHANGED_MEANWHILE = ("no such key", "WRONGTYPE", "NOGROUP")


class _Mark(NamedTuple):
    """How far a stream has been copied."""

    length: int
    last_id: bytes
    checksum: int


@dataclass
class _Reading:
    """One key, while it is read page by page."""

    name: bytes
    kind: Any
    ttl_ms: int
    cursor: Any = 0
    replaces: bool = True
    copied: _Mark = _Mark(0, b"", 0)  # noqa: RUF009
    last_id: bytes = b""
    groups: list[Group] | None = None
    """Set for a stream that is more than its entries."""


class Copier:
    """Copies the keys of one primary.

    A key that changes while it is read may be copied inconsistently. The caller is notified of the change, and has the
    key copied again.
    """

    def __init__(self, primary: Primary) -> None:
        self._primary = primary
        self._marks: dict[bytes, _Mark] = {}

    async def copy(self, names: Sequence[bytes]) -> AsyncIterator[list[Piece]]:
        """Yield the pieces that bring a backup up to date about these keys."""
        for start in range(0, len(names), _KEYS_AT_ONCE):
            readings = await self._begin(names[start : start + _KEYS_AT_ONCE])
            while readings:
                pages = await self._ask([self._next_page(reading) for reading in readings])
                taken = [self._take(reading, page) for reading, page in zip(readings, pages, strict=True)]
                yield [piece for piece, _ in taken]
                readings = [reading for reading, (_, more) in zip(readings, taken, strict=True) if more]

    async def _begin(self, names: Sequence[bytes]) -> list[_Reading]:
        prefix = self._primary.prefix
        facts = await self._ask([(verb, prefix + name) for name in names for verb in ("TYPE", "PTTL")])
        readings = [
            _Reading(name, kind.decode(), max(ttl, 1) if ttl >= 0 else 0)
            for name, kind, ttl in zip(names, facts[::2], facts[1::2], strict=True)
        ]
        for reading in readings:
            if reading.kind not in _KINDS:
                raise PlainError(f"The key {prefix + reading.name!r} is a {reading.kind}, which a backup can't hold.")
        marks = {name: mark for name in names if (mark := self._marks.pop(name, None))}
        streams = [reading for reading in readings if reading.kind == "stream"]
        infos = await self._ask([("XINFO", "STREAM", prefix + reading.name) for reading in streams])
        resumable: list[tuple[_Reading, _Mark, int]] = []
        for reading, pairs in zip(streams, infos, strict=True):
            if pairs is None:
                reading.kind = "none"
                continue
            info = _fields(pairs)
            reading.cursor, reading.last_id = b"-", info[b"last-generated-id"]
            if info[b"groups"] or not info[b"last-entry"] or info[b"last-entry"][0] != reading.last_id:
                reading.groups = await self._groups(prefix + reading.name)
            elif (mark := marks.get(reading.name)) and 0 <= info[b"length"] - mark.length < _PAGE:
                resumable.append((reading, mark, info[b"length"]))
        await self._resume(resumable)
        return readings

    async def _resume(self, streams: list[tuple[_Reading, _Mark, int]]) -> None:
        """Continue a stream from its mark, if the last entry copied is still there and no earlier one was removed."""
        prefix = self._primary.prefix
        tails = await self._ask(
            [
                ("XRANGE", prefix + each.name, mark.last_id, each.last_id, "COUNT", _PAGE + 1)
                for each, mark, _ in streams
            ]
        )
        for (reading, mark, length), tail in zip(streams, tails, strict=True):
            if tail and mark.length + len(tail) - 1 == length and _mark(mark.length, tail[0]) == mark:
                reading.cursor, reading.replaces, reading.copied = b"(" + mark.last_id, False, mark

    async def _groups(self, key: bytes) -> list[Group]:
        found = [_fields(group) for group in (await self._ask([("XINFO", "GROUPS", key)]))[0] or ()]
        held = await self._ask([("XPENDING", key, group[b"name"], "-", "+", 2**31) for group in found])
        return [
            Group(group[b"name"], group[b"last-delivered-id"], pending or [])
            for group, pending in zip(found, held, strict=True)
        ]

    def _next_page(self, reading: _Reading) -> Command:
        key = self._primary.prefix + reading.name
        match reading.kind:
            case "stream":
                return "XRANGE", key, reading.cursor, reading.last_id, "COUNT", _PAGE
            case "list":
                return "LRANGE", key, reading.cursor, reading.cursor + _PAGE - 1
            case "string" | "none":
                return "GET", key
            case _:
                return _SCANS[reading.kind], key, reading.cursor, "COUNT", _PAGE

    def _take(self, reading: _Reading, page: Any) -> tuple[Piece, bool]:
        """Return a page as a piece, and whether the key has more."""
        if page is None or reading.kind == "none":
            return Piece(reading.name, "none", replaces=True), False
        piece = Piece(reading.name, reading.kind, reading.replaces, ttl_ms=reading.ttl_ms)
        reading.replaces = False
        if reading.kind == "string":
            piece.items = [page]
            return piece, False
        if reading.kind == "list":
            piece.items, reading.cursor = page, reading.cursor + _PAGE
            return piece, len(page) == _PAGE
        if reading.kind != "stream":
            reading.cursor, piece.items = page
            return piece, reading.cursor != b"0"
        piece.entries = page
        if page:
            reading.cursor, reading.copied = b"(" + page[-1][0], _mark(reading.copied.length + len(page), page[-1])
        if len(page) == _PAGE:
            return piece, True
        if reading.groups is not None:
            piece.last_id, piece.groups = reading.last_id, reading.groups
        elif reading.copied.length:
            self._marks[reading.name] = reading.copied
        return piece, False

    async def _ask(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands. The reply is None for a key that has just been deleted or changed its type."""
        replies = await self._primary.try_all(commands)
        for reply in replies:
            if isinstance(reply, ResponseError) and not any(sign in str(reply) for sign in _CHANGED_MEANWHILE):
                raise reply
        return [None if isinstance(reply, ResponseError) else reply for reply in replies]


def _mark(length: int, entry: Any) -> _Mark:
    return _Mark(length, entry[0], hash(tuple(entry[1])))


def _fields(pairs: list[Any]) -> dict[bytes, Any]:
    return dict(zip(pairs[::2], pairs[1::2], strict=True))
