"""Takes a backup: copies while the services write, then holds writes back just long enough to copy what changed."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from redis.exceptions import RedisError

from tablestream.backup.archived import copy_objects, pointers_in
from tablestream.backup.changes import Changes
from tablestream.backup.copying import Copier
from tablestream.backup.file import Ending, Manifest, Piece, writing
from tablestream.backup.primaries import Primary, connect_primaries
from tablestream.backup.selection import is_consumed, is_kept
from tablestream.engine.storage.objects import MatchObjects, Pointer
from tablestream.errors import PlainError
from tablestream.infra.errors import check_format
from tablestream.infra.redis.store import RESTORING, STORE_FORMAT, Store
from tablestream.rules.registry import all_titles

_ATTEMPTS = 3
_ROUNDS = 3
_REST_SECONDS = 1.0


class Taken(NamedTuple):
    """A backup that has been written."""

    time_ms: int
    pause_seconds: float
    archived: int = 0
    """How many matches are in the archive."""
    objects: int = 0
    """How many of those the file holds too."""
    problem: str = ""
    """Why it lacks some that it was to hold."""
    path: Path | None = None


class _Source:
    """One primary, and what is still to be copied from it."""

    def __init__(self, primary: Primary, listener: Primary) -> None:
        self.primary = primary
        self.changes = Changes(listener)
        self.copier = Copier(primary)
        self.consumed: set[bytes] = set()

    async def copy(self, names: Sequence[bytes], keep: Callable[[list[Piece]], None]) -> None:
        self.consumed.update(filter(is_consumed, names))
        async for pieces in self.copier.copy(names):
            keep(pieces)


async def take_backup(store: Store, path: Path, max_pause_seconds: float, archive: MatchObjects | None = None) -> Taken:
    """Write all that the store held at one moment, with the objects that it needs of `archive`, if that is given."""
    manifest = await _manifest(store)
    pointers: set[Pointer] = set()
    async with connect_primaries(store) as primaries, connect_primaries(store, 3) as listeners:
        sources = [_Source(primaries[name], listeners[name]) for name in primaries]
        for source in sources:
            await source.changes.start()
        slots = await _slots(store, sources)
        with writing(path) as writer:

            def keep(pieces: list[Piece]) -> None:
                pointers.update(pointers_in(pieces))
                writer.write(pieces)

            writer.write(manifest)
            for source in sources:
                async for names in source.primary.names():
                    await source.copy(sorted(set(filter(is_kept, names))), keep)
                    for each in sources:
                        await each.changes.hear()  # Redis drops a listener that falls far behind.
            taken = await _settle(sources, keep, max_pause_seconds)
            if await _slots(store, sources) != slots:
                raise PlainError("Redis failed over or moved slots during the backup. Try again.")
            for source in sources:
                await source.changes.stop()
            # Objects never change and are never deleted, so they can be copied after the moment of the snapshot.
            frames, objects, problem = writer.frames, 0, ""
            if archive is not None:
                objects, problem = await copy_objects(archive, pointers, writer)
            writer.partial = bool(problem)
            writer.write(Ending(taken.time_ms, len(pointers), writer.frames - frames))
    return taken._replace(archived=len(pointers), objects=objects, problem=problem, path=writer.path)


async def _manifest(store: Store) -> Manifest:
    layout = await store.redis.get(store.key("store"))
    if not isinstance(layout, bytes):
        raise PlainError("This Redis holds no Tablestream data under this key prefix.")
    if layout == RESTORING:
        raise PlainError("A restore into this Redis hasn't finished, so there is nothing whole to back up.")
    check_format("The data in Redis", int(layout.split()[0]), STORE_FORMAT)
    return Manifest(version("tablestream"), layout.decode(), {title.id: title.rules_version for title in all_titles()})


async def _slots(store: Store, sources: list[_Source]) -> list[object]:
    """Return which slots each source says that it serves, if all are primaries and no slot is left over."""
    served: list[object] = []
    count = 0
    for source in sources:
        if (await source.primary.ask("ROLE"))[0] != b"master":
            raise PlainError("Redis failed over during the backup, or this is a replica. Try again, on a primary.")
        if store.clustered:
            nodes = (await source.primary.ask("CLUSTER", "NODES")).decode().splitlines()
            own = next(line for line in nodes if "myself" in line).split()[8:]
            if any(span.startswith("[") for span in own):
                raise PlainError("The cluster is moving slots. Try again when it has finished.")
            served.append(own)
            count += sum(int(span.rpartition("-")[2]) - int(span.partition("-")[0]) + 1 for span in own)
    if store.clustered and count != 16384:
        raise PlainError("The cluster's primaries don't serve every slot once. Try again when it is whole.")
    return served


async def _settle(sources: list[_Source], keep: Callable[[list[Piece]], None], max_pause_seconds: float) -> Taken:
    for attempt in range(_ATTEMPTS):
        await asyncio.sleep(attempt * _REST_SECONDS)
        # Each round is shorter than the one before, and so leaves less for the next.
        for _ in range(_ROUNDS):
            for source in sources:
                await source.changes.hear()
                await source.copy(source.changes.take(), keep)
        held: list[list[Piece]] = []
        taken = await _cut(sources, held.append, max_pause_seconds)
        for pieces in held:
            keep(pieces)
        if taken is not None:
            return taken
    raise PlainError(
        f"In {_ATTEMPTS} tries, the last changes couldn't be copied within a pause of {max_pause_seconds:g} s. "
        "Try again when the server is less busy, or with a longer --max-pause."
    )


async def _cut(sources: list[_Source], keep: Callable[[list[Piece]], None], max_pause_seconds: float) -> Taken | None:
    """Pause writes and copy the last changes.

    The pause ends by itself if this process dies. The copy is consistent if Redis reports no changed key meanwhile.
    """
    started = time.monotonic()
    try:
        for source in sources:
            await source.primary.ask("CLIENT", "PAUSE", max(1, round(max_pause_seconds * 1000)), "WRITE")
        for source in sources:
            await source.changes.hear()
        time_ms = await sources[0].primary.time_ms()
        for source in sources:
            await source.copy(sorted({*source.changes.take(), *source.consumed}), keep)
        for source in sources:
            await source.changes.hear()
    finally:
        for source in sources:
            with suppress(RedisError):
                await source.primary.ask("CLIENT", "UNPAUSE")
    if any(source.changes.names for source in sources):
        return None
    return Taken(time_ms, min(time.monotonic() - started, max_pause_seconds))
