"""The archive's part in backups: which objects a store points to, and copying, finding and checking those."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable

from tablestream.backup.file import Backup, BackupWriter, Piece
from tablestream.engine.storage.archive_queue import ArchiveQueue
from tablestream.engine.storage.keys import MATCH_LOG, Keys
from tablestream.engine.storage.objects import POINTER, MatchObjects, Pointer
from tablestream.errors import PlainError
from tablestream.infra.archive import AT_ONCE, Archive, ArchiveAway
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.errors import Refusal
from tablestream.infra.redis.store import Store
from tablestream.rules.registry import title_ids


def pointers_in(pieces: Iterable[Piece]) -> set[Pointer]:
    """Return the archived matches among these pieces."""
    found = set()
    for piece in pieces:
        if len(piece.entries) == 1 and (log := MATCH_LOG.fullmatch(piece.key)):
            words = piece.entries[0][1]
            if digest := dict(zip(words[::2], words[1::2], strict=True)).get(POINTER):
                found.add(Pointer(log[1].decode(), log[2].decode(), digest))
    return found


async def copy_objects(objects: MatchObjects, pointers: Collection[Pointer], writer: BackupWriter) -> tuple[int, str]:
    """Add the intact objects to a backup. Return how many those are, and the first reason for leaving one out."""
    copied, problem = 0, ""
    try:
        async for batch in _read(objects, pointers):
            pieces = [
                Piece(each.name.encode(), "object", items=[data]) for each, data in batch if isinstance(data, bytes)
            ]
            writer.write(pieces)
            copied += len(pieces)
            problem = problem or next((str(data) for _, data in batch if isinstance(data, Refusal)), "")
    except ArchiveAway as error:
        problem = str(error)
    return copied, problem


async def check_complete(backup: Backup, archive: Archive | None, *, allow_missing: bool) -> set[Pointer]:
    """Return what a backup points to. Refuse it if some of that is neither in it nor in the archive."""
    if not backup.ending.archived:
        return set()
    pointers = {pointer for pieces in backup.frames() for pointer in pointers_in(pieces)}
    if archive is None:
        raise PlainError(f"The backup has archived matches ({len(pointers)}). Set {PREFIX}ARCHIVE_URL.")
    await archive.get("stores/none")  # One that is away must be noticed before Redis is changed.
    missing = {pointer.name for pointer in pointers} - backup.objects
    if missing and not allow_missing and (missing := missing - await archive.names()):
        raise PlainError(
            f"The backup needs objects that the archive {archive.url} lacks ({len(missing)}), such as {min(missing)}. "
            f"Set {PREFIX}ARCHIVE_URL to the archive that has them, or give those matches up with --allow-missing."
        )
    return pointers


async def put_objects(backup: Backup, archive: Archive, wanted: Collection[Pointer]) -> set[Pointer]:
    """Write those of these objects that a backup holds, and return which they are."""
    by_name = {pointer.name.encode(): pointer for pointer in wanted}
    written: set[Pointer] = set()
    for pieces in backup.frames(objects=True):
        held = {by_name[each.key]: each.items[0] for each in pieces if each.key in by_name}
        held = {pointer: data for pointer, data in held.items() if pointer.is_intact(data)}
        await asyncio.gather(*(archive.put(pointer.name, data) for pointer, data in held.items()))
        written.update(held)
    return written


async def verify(store: Store, objects: MatchObjects) -> tuple[int, dict[Pointer, str]]:
    """Read every object that a store points to. Return how many there are, and what is wrong with each bad one."""
    count = 0
    faults: dict[Pointer, str] = {}
    for title_id in title_ids():
        async for page in ArchiveQueue(store, Keys(store, title_id)).first_entries():
            pointers = [Pointer(title_id, match_id, each[POINTER]) for match_id, _, each in page if POINTER in each]
            count += len(pointers)
            async for batch in _read(objects, pointers):
                faults |= {pointer: str(data) for pointer, data in batch if isinstance(data, Refusal)}
    return count, faults


async def _read(
    objects: MatchObjects, pointers: Iterable[Pointer]
) -> AsyncIterator[list[tuple[Pointer, bytes | Refusal]]]:
    async def read(pointer: Pointer) -> tuple[Pointer, bytes | Refusal]:
        try:
            return pointer, await objects.get(pointer)
        except Refusal as refusal:
            return pointer, refusal
        except ArchiveAway:
            await objects.check_own()  # If that can be read, the fault is this object's.
            return pointer, pointer.refusal("unreadable")

    ordered = sorted(pointers)
    for start in range(0, len(ordered), AT_ONCE):
        yield await asyncio.gather(*map(read, ordered[start : start + AT_ONCE]))
