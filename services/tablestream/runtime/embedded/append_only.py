"""Mends what a power cut leaves in Redis's append-only file. `deploy/redis/redis.sh` does the same for containers."""

import os
import re
import subprocess
from pathlib import Path

import structlog

MANIFEST = Path("appendonlydir", "appendonly.aof.manifest")

_MOST_UNSYNCED_BYTES = 4 << 20
_WHOLE_UP_TO = re.compile(rb"ok_up_to=([0-9]+)")
_OTHER_DAMAGE = re.compile(rb"^0x[ 0-9a-f]+: (?!Reached EOF before|Expected to read)", re.MULTILINE)
_log = structlog.get_logger()


def cut_unfinished_write(folder: Path, server: Path) -> None:
    """Cut off a last write that didn't wholly reach the disk, and so was never acknowledged. Other damage stays.

    Redis's own settings won't do. `aof-load-corrupt-tail-max-size` drops whole commands after any damage, and so does
    `aof-load-truncated` after a damaged length. That can also leave a transaction open, and the next start then drops
    what was written since.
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
        # The server is also the checker, when it is called by that name.
        report = subprocess.run(["redis-check-aof", path], executable=server, capture_output=True).stdout
        if (whole := _WHOLE_UP_TO.search(report)) and not _OTHER_DAMAGE.search(report):
            end = file.seek(int(whole[1]))
            if _begins_one_write(file.read()):
                file.truncate(end)
    if cut := size - path.stat().st_size:
        _log.warning("Redis's file ended in an unfinished write, as after a power cut", file=str(path), bytes_cut=cut)


def _begins_one_write(tail: bytes) -> bool:
    """A damaged length makes the checker take all later writes for the rest of one, so look for those."""
    if tail.startswith(b"*1\r\n$5\r\nMULTI\r\n"):
        return b"\nEXEC\r\n" not in tail
    return tail.startswith(b"*") and not re.search(rb"\n\*[0-9]+\r\n", tail)
