"""`tablestream admin backup`, `restore` and `list-removals`."""

import sys
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX, Settings, load
from tablestream.infra.redis.store import Store
from tablestream.infra.removals import Removal, RemovalKind
from tablestream.runtime.maintenance import run_on_store, store_settings

_PATIENT = {"redis_timeout_seconds": 60}
"""Replicas get a quarter of it. Those that are new, or are taking in a whole store, need longer than for a move."""

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup. It holds every match's seed: keep it secret.")]
Data = Annotated[Path | None, typer.Option(help="The data folder of `tablestream up`, running or not.")]


def backup(
    file: File,
    data: Data = None,
    max_pause: Annotated[
        float, typer.Option(min=0.001, max=60, help="The longest, in seconds, that writes may be held back.")
    ] = 1,
    with_archive: Annotated[
        bool | None,
        typer.Option(
            "--with-archive/--without-archive",
            help="Whether to copy archived matches too. By default, yes from a folder and no from a bucket.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Save all data as it is at one moment, while the services run. Needs TABLESTREAM_REDIS_URL or --data."""
    from tablestream.backup.cut import take_backup
    from tablestream.engine.storage.objects import MatchObjects
    from tablestream.infra.archive import Archive

    if not max_pause > 0:
        raise PlainError("--max-pause must be a number of seconds.")
    with store_settings(data, running_too=True) as settings:
        archive = None if with_archive is False else Archive.of(settings)
        if with_archive and archive is None:
            raise PlainError(f"--with-archive needs {PREFIX}ARCHIVE_URL.")
        # If no archive is named and matches are in one, the attempt to copy them says so.
        copying = (archive is None or archive.folder is not None) if with_archive is None else with_archive
        taken = run_on_store(
            settings,
            lambda store: take_backup(store, file, max_pause, MatchObjects(store, archive) if copying else None),
            "No backup was written",
        )
    file = taken.path or file
    print(
        f"Wrote {file} ({file.stat().st_size:,} bytes): the data as of {_moment(taken.time_ms)}. "
        f"Writes were held back for {taken.pause_seconds * 1000:.0f} ms."
    )
    if lacking := taken.archived - taken.objects:
        print(f"It doesn't hold archived matches ({lacking}) that a restore needs: keep the archive too.")
    if taken.problem:
        raise PlainError(f"The backup lacks a part of the archive. {taken.problem}")


def restore(
    file: File,
    data: Annotated[Path | None, typer.Option(help="A new data folder, for `tablestream up` to run in.")] = None,
    allow_missing: Annotated[
        bool,
        typer.Option("--allow-missing", help="Go on though archived matches are in neither the file nor the archive."),
    ] = False,
    removals: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SOURCE",
            help="Where later deletions and bans are found, besides the archive: the old data folder, the old archive, "
            "a later backup, or a file from `admin list-removals`. May be repeated.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Bring a backup back into an empty Redis, with the services stopped. Needs TABLESTREAM_REDIS_URL or --data."""
    from tablestream.backup import restore as restoring
    from tablestream.backup.file import reading
    from tablestream.backup.removals import LaterRemovals
    from tablestream.infra.archive import Archive

    later = LaterRemovals(removals or ())
    with reading(file) as saved:
        restoring.check_usable(saved, load(Settings))
        with store_settings(data, running_too=False) as settings:
            failure = "The restore didn't finish, and can be run again"
            patient = settings.model_copy(update=_PATIENT) if settings.replica_acks else settings
            work = partial(
                restoring.restore,
                backup=saved,
                archive=Archive.of(settings),
                allow_missing=allow_missing,
                removals=later,
            )
            counts = run_on_store(patient, work, failure)
    print(
        f"Restored the data as of {_moment(saved.ending.time_ms)}: accounts ({counts.accounts}), results "
        f"({counts.results}) and matches ({counts.matches}, with {counts.running_matches} running). Start the services."
    )
    if elsewhere := saved.ending.archived - len(saved.objects):
        print(f"Archived matches that the file doesn't hold ({elsewhere}) weren't read: `admin verify-archive` does.")
    if later.applied or later.known:
        kinds = Counter(each.kind for each in later.applied)
        bans = kinds[RemovalKind.BANNED] + kinds[RemovalKind.BANNED_BY_APP]
        print(
            f"Applied again what came after the backup: deletions ({kinds[RemovalKind.DELETED]}), bans "
            f"({bans}) and lifted bans ({kinds[RemovalKind.UNBANNED]})."
        )
    if not later.known:
        print(
            "WARNING: players who were deleted or banned after the backup may be back, since no record of that time "
            "was found. Restore into an empty store with --removals and the old data folder, the old archive, a later "
            "backup or a file from `admin list-removals`. Or repeat each `admin delete-player` and `admin ban`.",
            file=sys.stderr,
        )


def list_removals(data: Data = None) -> None:
    """Print every deletion and ban, for `restore --removals`. Needs TABLESTREAM_REDIS_URL or --data."""
    from tablestream.matchmaking.accounts import removals

    async def read(store: Store) -> list[Removal]:
        await store.check_layout()
        return await removals.list_removals(store)

    with store_settings(data, running_too=True) as settings:
        for removal in run_on_store(settings, read, "Nothing was listed"):
            print(removal)


def _moment(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
