"""Restores a backup into an empty Redis, on which no service can start until all is there."""

import re
from importlib.metadata import version
from typing import NamedTuple

from tablestream.apps.feed.restoration import announce_restore
from tablestream.backup.archived import check_complete, put_objects
from tablestream.backup.file import Backup
from tablestream.backup.loading import load
from tablestream.backup.primaries import Primaries, connect_primaries
from tablestream.backup.removals import LaterRemovals
from tablestream.backup.selection import is_data
from tablestream.engine.application.restoration import resume_matches
from tablestream.engine.storage.keys import MATCH_LOG
from tablestream.engine.storage.objects import MatchObjects
from tablestream.errors import PlainError
from tablestream.infra.archive import Archive
from tablestream.infra.config.settings import PREFIX, Settings
from tablestream.infra.errors import check_format
from tablestream.infra.redis.store import RESTORING, STORE_FORMAT, Store
from tablestream.matchmaking.rebuild import app_ids
from tablestream.matchmaking.rebuild import rebuild as rebuild_matchmaking
from tablestream.rules.registry import load_title, title_ids
from tablestream.scoring.storage.epochs import Epochs
from tablestream.scoring.storage.rebuild import rebuild as rebuild_scoring


class Restored(NamedTuple):
    """What a restore brought back."""

    accounts: int
    matches: int
    running_matches: int
    results: int


def check_usable(backup: Backup, settings: Settings) -> None:
    """Refuse a backup that this installation couldn't serve."""
    manifest, ours = backup.manifest, version("tablestream")
    if _series(manifest.release) > _series(ours):
        raise PlainError(f"The backup was made by Tablestream {manifest.release}, and this is {ours}. Upgrade first.")
    store_format, _, partitions = manifest.layout.split()
    check_format("The data in the backup", int(store_format), STORE_FORMAT)
    if int(partitions) != settings.partitions:
        raise PlainError(f"The backup has {partitions} partitions. Set {PREFIX}PARTITIONS to {partitions}.")
    for title_id in _matches(backup):
        if title_id not in title_ids():
            raise PlainError(f"The backup has matches of the title {title_id!r}. Install it first.")
        found = manifest.rules_versions.get(title_id, 0)
        check_format(f"The backup's rulebook of {title_id}", found, load_title(title_id).rules_version)


async def restore(
    store: Store,
    backup: Backup,
    archive: Archive | None = None,
    *,
    allow_missing: bool = False,
    removals: LaterRemovals | None = None,
) -> Restored:
    """Bring back a backup that has passed `check_usable`. If this is interrupted, it can be run again.

    Later deletions and bans come from the archive, and from the sources of `removals`, which notes what was applied.
    """
    layout_key, matches = store.key("store"), _matches(backup)
    removals = removals or LaterRemovals()
    async with connect_primaries(store) as primaries:
        await _check_alone(store, primaries)
        if await store.redis.get(layout_key) != RESTORING:
            await _check_empty(primaries)
        pointers = await check_complete(backup, archive, allow_missing=allow_missing)
        await removals.find(backup.ending.time_ms, archive)
        await store.confirmed(layout_key, "SET", layout_key, RESTORING)
        await _check_alone(store, primaries)  # A service may have started just before the store was marked.
        await _clear(primaries)
        if archive is not None and pointers:
            await MatchObjects(store, archive).claim()
            await put_objects(backup, archive, pointers)
        for pieces in backup.frames():
            await load(primaries, pieces)
        accounts = (await rebuild_matchmaking(store))["accounts"]
        await removals.apply(store)
        results = await rebuild_scoring(store)
        await Epochs(store).begin_another()
        await announce_restore(store, await app_ids(store), backup.ending.time_ms)
        running = [await resume_matches(store, load_title(title_id), ids) for title_id, ids in matches.items()]
        await _confirm_copies(store, primaries)
        await store.confirmed(layout_key, "SET", layout_key, backup.manifest.layout)
    return Restored(accounts, sum(map(len, matches.values())), sum(running), results)


def _series(release: str) -> list[int]:
    """Return a release's version without its last number. Releases of one series have the same stored formats."""
    return [int(number) for number in re.findall("[0-9]+", release)[:2]]


def _matches(backup: Backup) -> dict[str, list[str]]:
    by_title: dict[str, list[str]] = {}
    for found in filter(None, map(MATCH_LOG.fullmatch, backup.keys)):
        by_title.setdefault(found[1].decode(), []).append(found[2].decode())
    return by_title


async def _check_alone(store: Store, primaries: Primaries) -> None:
    """Refuse if a service is running: it would act on a half-restored store, and cache what the backup lacks."""
    family = store.client_name.rpartition(":")[0] + ":"
    for primary in primaries.values():
        own = re.search(r" db=(\d+) ", (await primary.ask("CLIENT", "INFO")).decode())
        clients = re.findall(r" name=(\S*) .*? db=(\d+) ", (await primary.ask("CLIENT", "LIST")).decode())
        if any(name.startswith(family) and name != store.client_name and own and db == own[1] for name, db in clients):
            raise PlainError("Tablestream is running on this Redis. Stop its services, restore, and start them again.")


async def _check_empty(primaries: Primaries) -> None:
    for primary in primaries.values():
        async for names in primary.names():
            if any(map(is_data, names)):
                raise PlainError("This Redis already holds Tablestream's data. Restore into an empty one.")


async def _clear(primaries: Primaries) -> None:
    """Remove what idle services, or an interrupted restore, have left."""
    for primary in primaries.values():
        async for names in primary.names():
            await primary.ask_all([("UNLINK", primary.prefix + name) for name in names if name != b"{store}"])


async def _confirm_copies(store: Store, primaries: Primaries) -> None:
    """With replica acknowledgement, wait for the replicas of every primary that was written to."""
    for primary in primaries.values():
        async for names in primary.names():
            key = (primary.prefix + names[0]).decode()
            await store.confirmed(key, "EXISTS", key)
            break
