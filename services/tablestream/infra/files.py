"""File locks, files that are written whole or not at all, and the limit on open files."""

import fcntl
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def allow_open_files(wanted: int) -> int:
    """Raise the soft limit on open files towards `wanted`, and return how many of those may then be open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    while soft != resource.RLIM_INFINITY and soft < allowed:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
            break
        except (ValueError, OSError):  # macOS has a lower limit than it reports.
            allowed = max(soft, allowed * 3 // 4)
    return allowed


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


@contextmanager
def replacing(path: Path, final: Callable[[], Path] | None = None) -> Iterator[BinaryIO]:
    """Write a file that only its owner can read. It takes the place of `path` once it is whole and on the disk.

    `final` is asked at that moment, and may name another file in the same folder.
    """
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:64]}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(final() if final else path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    sync(path.parent)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_private(path: Path, text: str) -> None:
    """Durably replace the file with one that only its owner can read."""
    with replacing(path) as file:
        file.write(text.encode())
