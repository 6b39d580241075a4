"""`tablestream admin archive` and `verify-archive`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from tablestream.cli.commands.backup import Data
from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.redis.store import Store
from tablestream.runtime.maintenance import archive_finished, run_on_store, store_settings


def archive(
    data: Data = None,
    older_than: Annotated[
        int, typer.Option(min=0, max=10**9, metavar="SECONDS", help="Leave matches that have ended since.")
    ] = 0,
) -> None:
    """Move finished matches to the archive now, also out of a full Redis. Needs TABLESTREAM_REDIS_URL or --data."""
    with store_settings(data, running_too=True) as settings:
        now = settings.model_copy(update={"archive_after_seconds": older_than})
        count = run_on_store(now, lambda store: archive_finished(store, now), "It stopped, and can be run again")
    if settings.archive_url is None:
        print(f"Compacted finished matches ({count}). They stay in Redis, since {PREFIX}ARCHIVE_URL isn't set.")
    else:
        print(f"Moved finished matches ({count}) to {settings.archive_url.get_secret_value()}.")


def verify_archive(
    data: Data = None,
    mend_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A backup from which to replace bad objects.")
    ] = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Use this archive from now on, in place of one that is lost.")
    ] = False,
) -> None:
    """Read every archived match, and name those that are damaged or missing. Needs TABLESTREAM_REDIS_URL or --data."""
    from tablestream.backup import archived
    from tablestream.backup.file import reading
    from tablestream.engine.storage.objects import MatchObjects
    from tablestream.infra.archive import Archive

    async def check(store: Store) -> None:
        objects = MatchObjects(store, Archive.of(settings))
        if adopt:
            await objects.adopt()
        count, faults = await archived.verify(store, objects)
        mended = await archived.put_objects(saved, objects.archive, faults) if saved and faults else set()
        for pointer in sorted(faults):
            print(faults[pointer] + " It has been replaced from the backup." * (pointer in mended))
        if bad := len(faults) - len(mended):
            raise PlainError(f"Of the archived matches ({count}), {bad} can't be read.")
        print(f"All archived matches ({count}) are intact.")

    with (
        reading(mend_from) if mend_from else nullcontext() as saved,
        store_settings(data, running_too=True) as settings,
    ):
        run_on_store(settings, check, "The check stopped")
