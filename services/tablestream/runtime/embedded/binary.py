"""Finds a `redis-server` to run, and fetches one if the machine has none."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tablestream.errors import PlainError
from tablestream.infra.files import take_lock
from tablestream.runtime.embedded.children import Child

OLDEST_MAJOR_VERSION = 7
PINNED_VERSION = "8.8.0"
_FETCH_SECONDS = 300


def find_redis_server(*passed_over: Path) -> Path:
    """Return the first recent enough `redis-server` on PATH, or else the pinned one in the user's cache."""
    for folder in os.get_exec_path():
        found = shutil.which("redis-server", path=folder)
        if found and Path(found).absolute() not in passed_over and _is_usable(Path(found)):
            # Not resolved: Debian's is a link to a program that goes by the name it was called with.
            return Path(found).absolute()
    try:
        return _cached_server()
    except OSError as error:
        raise _cannot_fetch(f"{error}; XDG_CACHE_HOME chooses the cache folder") from error


def _is_usable(server: Path) -> bool:
    try:
        answer = subprocess.run([server, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"\bv=(\d+)\.", answer.stdout)
    return version is not None and int(version[1]) >= OLDEST_MAJOR_VERSION


def _cache_folder() -> Path:
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    try:
        return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "tablestream"
    except RuntimeError as error:
        raise _cannot_fetch("this user has no home folder, and XDG_CACHE_HOME isn't set") from error


def _cached_server() -> Path:
    home = _cache_folder() / f"redis-{PINNED_VERSION}-{os.uname().machine}"
    server = home / "prefix" / "bin" / "redis-server"
    complete = home / "complete"  # written last: without it, whatever is there is a half-finished fetch
    if complete.exists() and _is_usable(server):
        return server
    home.mkdir(parents=True, exist_ok=True)
    lock = take_lock(home / "lock", wait=_FETCH_SECONDS + 30)
    if lock is None:
        raise _cannot_fetch(f"another process has been fetching it into {home} for too long")
    with lock:
        if not (complete.exists() and _is_usable(server)):
            complete.unlink(missing_ok=True)
            _fetch(home, lock.fileno())
            if not _is_usable(server):
                raise _cannot_fetch(f"{server} doesn't run on this machine")
            complete.touch()
    return server


def _fetch(home: Path, lock: int) -> None:
    print(f"Fetching Redis {PINNED_VERSION} from conda-forge into {home} (only this once).", file=sys.stderr)
    prefix, scratch = home / "prefix", home / "scratch"
    for leftover in (prefix, scratch):
        shutil.rmtree(leftover, ignore_errors=True)
    program = [sys.executable, "-P", "-m", "tablestream.runtime.embedded.fetch", f"redis-server=={PINNED_VERSION}"]
    # The child shares the lock, so that nobody starts afresh while it is still writing.
    with Child("the Redis download", [*program, prefix, scratch], home / "fetch.log", pass_fds=[lock]) as child:
        code = child.wait(_FETCH_SECONDS)
    shutil.rmtree(scratch, ignore_errors=True)
    if code is None:
        raise _cannot_fetch(f"the download didn't finish in {_FETCH_SECONDS} seconds")
    if code != 0:
        raise _cannot_fetch(next(reversed(child.last_lines()), f"the download ended with status {code}"))


def _cannot_fetch(cause: str) -> PlainError:
    return PlainError(
        f"Can't fetch Redis from conda-forge ({cause}); install Redis {OLDEST_MAJOR_VERSION} or later, "
        "with `apt install redis-server` or `brew install redis` for example, and try again."
    )
