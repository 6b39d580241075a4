"""The backup file: a line with its format, compressed frames of MessagePack, and a SHA-256 of all that."""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar

import msgspec

from tablestream.errors import PlainError
from tablestream.infra.errors import check_format
from tablestream.infra.files import replacing

BACKUP_FORMAT = 2
"""Version 1 has no archived matches, and is otherwise the same."""

T = TypeVar("T")

_FIRST_LINE = re.compile(rb"TABLESTREAM BACKUP ([0-9]{1,9})\n")
_SIZE = struct.Struct(">I")
_DIGEST_BYTES = 32
_MAX_FRAME_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 20


class Group(msgspec.Struct):
    """A stream's consumer group."""

    name: bytes
    last_delivered: bytes
    pending: list[tuple[bytes, bytes, int, int]]
    """An entry's id, its consumer, for how many milliseconds that has held it, and how often it was delivered."""


class Piece(msgspec.Struct, omit_defaults=True):
    """A part of one key's value.

    Pieces are applied in order, so a key that changed during the backup ends up with its last value.
    """

    key: bytes
    """Without the key prefix."""
    kind: Literal["none", "string", "list", "set", "hash", "zset", "stream", "object"]
    """`none`: the key has gone. `object`: no key, but an object of the archive, with its name and its one item."""
    replaces: bool = False
    """What earlier pieces said of the key no longer holds."""
    items: list[bytes] = []
    """A string's value; a list's or a set's members; a hash's fields and values; a sorted set's members and scores."""
    entries: list[tuple[bytes, list[bytes]]] = []
    """A stream's ids, each with its fields and values."""
    last_id: bytes = b""
    """The highest id that a stream has had, where it has groups or that entry is gone."""
    groups: list[Group] = []
    ttl_ms: int = 0


class Manifest(msgspec.Struct):
    """The first frame: what it takes to open the rest."""

    release: str
    layout: str
    """The store's format version, partition hash and partition count."""
    rules_versions: dict[str, int]


class Ending(msgspec.Struct):
    """The last frame."""

    time_ms: int
    """The time of the snapshot, on Redis's clock."""
    archived: int = 0
    """How many of the matches are pointers into the archive."""
    object_frames: int = 0
    """How many of the frames before this one hold objects."""


class BackupWriter:
    """Appends frames to an open file."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.digest = hashlib.sha256()
        self.frames = 0
        self.path: Path | None = None
        """Where the backup is, once it is finished."""
        self.partial = False
        """Set if the backup lacks a part, and so must not take the place of an earlier one."""
        self._put(b"TABLESTREAM BACKUP %d\n" % BACKUP_FORMAT)

    def write(self, frame: Manifest | Sequence[Piece] | Ending) -> None:
        """Add a frame."""
        data = zlib.compress(msgspec.msgpack.encode(frame))
        self._put(_SIZE.pack(len(data)) + data)
        self.frames += 1

    def _put(self, data: bytes) -> None:
        self.digest.update(data)
        self._file.write(data)


@contextmanager
def writing(path: Path) -> Iterator[BackupWriter]:
    """Write a backup atomically. It overwrites no file but another backup."""

    def final() -> Path:
        writer.path = _free(path.with_name(f"{path.name}.partial")) if writer.partial and path.exists() else path
        return writer.path

    try:
        with replacing(_free(path), final) as file:
            writer = BackupWriter(file)
            yield writer
            file.write(writer.digest.digest())
    except OSError as error:
        raise PlainError(f"Can't write {path}: {error.strerror}.") from None


def _free(path: Path) -> Path:
    if path.exists() and not is_backup(path):
        raise PlainError(f"{path} exists and is no backup; choose another name.")
    return path


def is_backup(path: Path) -> bool:
    """Return whether a file starts as a backup does."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return _FIRST_LINE.fullmatch(file.readline(64)) is not None
    except OSError:
        return False


class Backup:
    """A file that has been checked from its first byte to its last."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file = file
        self._path = path
        first_line = _FIRST_LINE.fullmatch(file.readline(64))
        if first_line is None:
            raise PlainError(f"{path} is no Tablestream backup.")
        check_format(str(path), int(first_line[1]), BACKUP_FORMAT)
        end = os.fstat(file.fileno()).st_size - _DIGEST_BYTES
        self._check_digest(end)
        starts, position = [], len(first_line[0])
        while position + _SIZE.size < end:
            starts.append(position)
            position += _SIZE.size + self._size_at(position)
        if position != end or len(starts) < 2:
            raise self._damaged()
        self.manifest, self.ending = self._frame(starts[0], Manifest), self._frame(starts[-1], Ending)
        objects_from = len(starts) - 1 - self.ending.object_frames
        self._starts = {False: starts[1:objects_from], True: starts[objects_from:-1]}
        self.objects = {piece.key.decode() for pieces in self.frames(objects=True) for piece in pieces}
        """The names of the archive's objects that the backup holds."""
        self.keys: set[bytes] = set()
        """The keys that the backup holds."""
        for pieces in self.frames():
            for piece in pieces:
                (self.keys.discard if piece.kind == "none" else self.keys.add)(piece.key)

    def frames(self, *, objects: bool = False) -> Iterator[list[Piece]]:
        """Yield the pieces of all keys, or else all objects, in order, a frame at a time."""
        for start in self._starts[objects]:
            yield self._frame(start, list[Piece])

    def _check_digest(self, end: int) -> None:
        digest = hashlib.sha256()
        self._file.seek(0)
        for position in range(0, end, _CHUNK_BYTES):
            digest.update(self._file.read(min(_CHUNK_BYTES, end - position)))
        if self._file.read() != digest.digest():
            raise self._damaged()

    def _size_at(self, position: int) -> int:
        self._file.seek(position)
        return int(_SIZE.unpack(self._file.read(_SIZE.size))[0])

    def _frame(self, position: int, kind: type[T]) -> T:
        try:
            data = zlib.decompressobj().decompress(self._file.read(self._size_at(position)), _MAX_FRAME_BYTES)
            return msgspec.msgpack.decode(data, type=kind)
        except (zlib.error, struct.error, msgspec.DecodeError):
            raise self._damaged() from None

    def _damaged(self) -> PlainError:
        return PlainError(f"{self._path} is cut short or damaged, and can't be restored.")


@contextmanager
def reading(path: Path) -> Iterator[Backup]:
    """Open a backup, unless anything at all is wrong with it."""
    try:
        if path.exists() and not path.is_file():
            raise PlainError(f"{path} is no file.")
        file = path.open("rb")
    except OSError as error:
        raise PlainError(f"Can't read {path}: {error.strerror}.") from None
    with file:
        yield Backup(file, path)
