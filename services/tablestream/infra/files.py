"""File locks, and private files that are written whole or not at all."""

import fcntl
import os
import tempfile
import time
from pathlib import Path
from typing import BinaryIO


def take_lock(path: Path, *, wait: float = 0) -> BinaryIO | None:
    """Return an open file that holds the lock until it is closed, or None if another still has it after `wait` seconds.

    The kernel frees the lock when its holder dies, so a crash leaves none behind.
    """
    deadline = time.monotonic() + wait
    while True:
        file = path.open("ab")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            file.close()
            if not isinstance(error, BlockingIOError):
                raise
        else:
            return file
        if time.monotonic() >= deadline:
            return None
        time.sleep(0.05)


def write_private(path: Path, text: str) -> None:
    """Durably replace the file with one that only its owner can read."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
