"""Mends what a power cut leaves in Redis's append-only file. `deploy/redis/redis.sh` does the same for containers."""

import os
import re
import subprocess
from pathlib import Path

import structlog

MANIFEST = Path("appendonlydir", "appendonly.aof.manifest")

_MOST_UNSYNCED_BYTES = 4 << 20
_ENDS_EARLY = re.compile(rb"Reached EOF before|Expected to read")
_log = structlog.get_logger()


def cut_unfinished_write(folder: Path, server: Path) -> None:
    """Cut off a last write that didn't wholly reach the disk, and so was never acknowledged. Other damage stays.

    Redis's own settings won't do. `aof-load-corrupt-tail-max-size` drops whole commands after any damage.
    `aof-load-truncated` can leave a transaction open, and the start after that then drops what was written since.
    """
    manifest = folder / MANIFEST
    names = re.findall(rb"^file (\S+) .*type i", manifest.read_bytes(), re.MULTILINE) if manifest.exists() else []
    if not names or not (path := manifest.parent / os.fsdecode(names[-1])).exists():
        return
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        start = file.seek(max(0, size - _MOST_UNSYNCED_BYTES))
        # Every command ends in a newline. What follows the last is half a line, or the zeros of a file that only grew.
        _, newline, rest = file.read().rpartition(b"\n")
        if rest and (newline or not start):
            file.truncate(size - len(rest))
    if _ENDS_EARLY.search(_check(server, path)):
        _check(server, "--fix", path)
    if cut := size - path.stat().st_size:
        _log.warning("Redis's file ended in an unfinished write, as after a power cut", file=str(path), bytes_cut=cut)


def _check(server: Path, *arguments: str | Path) -> bytes:
    # The server is also the checker, when it is called by that name.
    return subprocess.run(["redis-check-aof", *arguments], executable=server, input=b"y\n", capture_output=True).stdout
