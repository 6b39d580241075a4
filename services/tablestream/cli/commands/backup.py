"""`tablestream admin backup` and `restore`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from tablestream.errors import PlainError
from tablestream.infra.config.settings import Settings, load
from tablestream.runtime.maintenance import run_on_store, store_settings

_PATIENT = {"redis_timeout_seconds": 60}
"""Replicas get a quarter of it. Those that are new, or are taking in a whole store, need longer than for a move."""

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup. It holds every match's seed: keep it secret.")]


def backup(
    file: File,
    data: Annotated[Path | None, typer.Option(help="The data folder of `tablestream up`, running or not.")] = None,
    max_pause: Annotated[
        float, typer.Option(min=0.001, max=60, help="The longest, in seconds, that writes may be held back.")
    ] = 1,
) -> None:
    """Save all data as it is at one moment, while the services run. Needs TABLESTREAM_REDIS_URL or --data."""
    from tablestream.backup.cut import take_backup

    if not max_pause > 0:
        raise PlainError("--max-pause must be a number of seconds.")
    if data is not None and not (data.expanduser() / "tablestream.format").is_file():
        raise PlainError(f"{data} is no data folder of `tablestream up`.")
    with store_settings(data, running_too=True) as settings:
        taken = run_on_store(settings, lambda store: take_backup(store, file, max_pause), "No backup was written")
    print(
        f"Wrote {file} ({file.stat().st_size:,} bytes): the data as of {_moment(taken.time_ms)}. "
        f"Writes were held back for {taken.pause_seconds * 1000:.0f} ms."
    )


def restore(
    file: File,
    data: Annotated[Path | None, typer.Option(help="A new data folder, for `tablestream up` to run in.")] = None,
) -> None:
    """Bring a backup back into an empty Redis, with the services stopped. Needs TABLESTREAM_REDIS_URL or --data."""
    from tablestream.backup import restore as restoring
    from tablestream.backup.file import reading

    with reading(file) as saved:
        restoring.check_usable(saved, load(Settings))
        with store_settings(data, running_too=False) as settings:
            failure = "The restore didn't finish, and can be run again"
            patient = settings.model_copy(update=_PATIENT) if settings.replica_acks else settings
            counts = run_on_store(patient, lambda store: restoring.restore(store, saved), failure)
    print(
        f"Restored the data as of {_moment(saved.ending.time_ms)}: accounts ({counts.accounts}), results "
        f"({counts.results}) and matches ({counts.matches}, with {counts.running_matches} running). Start the services."
    )


def _moment(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
