"""Archived matches as objects: a line with the format, the packed log, and a SHA-256 of both.

Redis keeps that checksum in place of the log. It is a part of the object's name, so an object never changes, even if a
restored match ends in another way.
"""

import hashlib
import re
import secrets
from typing import NamedTuple

from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.storage.keys import archive_id
from tablestream.infra.archive import Archive, ArchiveAway
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.errors import Refusal, check_format
from tablestream.infra.redis.store import Script, Store

OBJECT_FORMAT = 1

POINTER = b"a"
"""The field that holds the checksum, in the one entry of an archived match's log."""

_CLAIM = Script(__file__, "claim.lua")
_FIRST_LINE = re.compile(rb"TABLESTREAM MATCH ([0-9]{1,9})\n")
_DIGEST_BYTES = 32


class Pointer(NamedTuple):
    """What Redis knows of an archived match."""

    title_id: str
    match_id: str
    digest: bytes

    @property
    def name(self) -> str:
        """The object's name. Its third part spreads a title's matches over 256 folders."""
        shard = hashlib.sha256(self.match_id.encode()).hexdigest()[:2]
        return f"matches/{self.title_id}/{shard}/{self.match_id}.{self.digest.hex()[:16]}"

    def is_intact(self, data: bytes) -> bool:
        """Return whether these are the object's bytes."""
        return hashlib.sha256(data[:-_DIGEST_BYTES]).digest() == data[-_DIGEST_BYTES:] == self.digest

    def refusal(self, fault: str) -> Refusal:
        """Return the error that names the object."""
        return EngineReason.ARCHIVE_DAMAGED(f"The archive's object {self.name} is {fault}.", object=self.name)


def wrap(title_id: str, match_id: str, packed: bytes) -> tuple[Pointer, bytes]:
    """Return the object for a packed log."""
    body = b"TABLESTREAM MATCH %d\n" % OBJECT_FORMAT + packed
    digest = hashlib.sha256(body).digest()
    return Pointer(title_id, match_id, digest), body + digest


def unwrap(data: bytes) -> bytes:
    """Return the packed log in an intact object."""
    first_line = _FIRST_LINE.match(data)
    check_format("This match", int(first_line[1]) if first_line else OBJECT_FORMAT + 1, OBJECT_FORMAT)
    return data.partition(b"\n")[2][:-_DIGEST_BYTES]


class MatchObjects:
    """One store's matches in an archive.

    The archive has an object `stores/ID`, and Redis has the id. That tells a lost object from a volume that isn't
    mounted, and keeps replicas from each filling a folder of their own.
    """

    def __init__(self, store: Store, archive: Archive | None) -> None:
        self._store = store
        self._archive = archive

    @property
    def archive(self) -> Archive:
        if self._archive is None:
            raise ArchiveAway(f"Set {PREFIX}ARCHIVE_URL to the archive that holds this server's finished matches.")
        return self._archive

    async def claim(self) -> None:
        """See that this is the store's archive, or make it so if the store has none. Call it before writing."""
        key = archive_id(self._store)
        if not await self._store.redis.exists(key):
            own = secrets.token_hex(8)
            await self.archive.put(f"stores/{own}", b"")
            await self._store.run(_CLAIM, [key], [own])
        await self.check_own()

    async def adopt(self) -> None:
        """Make this the store's archive, in place of one that is lost."""
        await self.archive.put(await self._marker(), b"")

    async def get(self, pointer: Pointer) -> bytes:
        """Return an object, if it is intact."""
        data = await self.archive.get(pointer.name)
        if data is not None and pointer.is_intact(data):
            return data
        if data is None:
            await self.check_own()
        raise pointer.refusal("missing" if data is None else "damaged")

    async def check_own(self) -> None:
        """Raise unless the archive answers, and is the store's."""
        if await self.archive.get(name := await self._marker()) is None:
            raise ArchiveAway(
                f"The archive {self.archive.url} has no object {name}, so it isn't the one that holds this server's "
                "matches. Mount that one, or copy all its objects here. "
                "If it is lost, run `admin verify-archive --adopt`."
            )

    async def _marker(self) -> str:
        return f"stores/{(await self._store.redis.get(archive_id(self._store)) or b'none').decode()}"
