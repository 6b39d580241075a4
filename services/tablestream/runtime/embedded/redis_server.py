"""A Redis server of our own, on loopback and behind a generated password."""

import os
import re
import secrets
import shlex
import socket
import time
from pathlib import Path
from typing import Self

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tablestream.errors import PlainError
from tablestream.infra.files import take_lock, write_private
from tablestream.runtime.embedded.append_only import MANIFEST, cut_unfinished_write
from tablestream.runtime.embedded.binary import find_redis_server
from tablestream.runtime.embedded.children import Child

DURABLE_SETTINGS = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}

_HOST = "127.0.0.1"
_PORT_TRIES = 5
_SILENCE_SECONDS = 60
_PREDECESSOR_SECONDS = 10
_FOREIGN_FORMAT = re.compile(r"Can't handle RDB format version|Bad file format .*\.base\.rdb")
_DAMAGE = re.compile(r"(Bad file format|Unrecoverable error|Unexpected end of file) reading the append only file")


class _ForeignFormat(PlainError):
    """The folder was written by a newer Redis than this one, or by another kind, such as Valkey."""


class EmbeddedRedis:
    """A context manager that runs Redis in `folder`. Unless it is `durable`, its data ends with it."""

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        self.folder = folder.absolute()
        self._durable = durable
        self._password = secrets.token_hex(32)
        self._port: int | None = None
        self._child: Child | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        """The address, password included. It is known from the first start, and the same after every later one."""
        if self._port is None:
            raise RuntimeError("Redis was never started.")
        return f"redis://:{self._password}@{_HOST}:{self._port}/0"

    @property
    def pid(self) -> int:
        if self._child is None:
            raise RuntimeError("Redis was never started.")
        return self._child.pid

    @property
    def alive(self) -> bool:
        return self._child is not None and self._child.alive

    def start(self) -> None:
        """Start the server, unless it is running, and return once it has loaded its data."""
        if self.alive:
            return
        self.kill()
        server = find_redis_server()
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The server inherits the lock. If the last stack was killed, its Redis may still be closing these files.
            lock = take_lock(self.folder / "redis.lock", wait=_PREDECESSOR_SECONDS)
            if lock is None:
                raise PlainError(f"Another Redis is using {self.folder}; stop it first.")
            with lock:
                cut_unfinished_write(self.folder, server)
                self._launch_one_that_reads(server, lock.fileno())
        except BaseException as error:
            self.kill()
            if isinstance(error, OSError):
                raise PlainError(f"Can't run Redis in {self.folder}: {error.strerror}.") from error
            raise

    def stop(self) -> None:
        """Shut the server down, if it is running."""
        if self._child is not None:
            self._child.stop()

    def kill(self) -> None:
        """End the server as a crash would."""
        if self._child is not None:
            self._child.kill()

    def _launch_one_that_reads(self, server: Path, lock: int, *tried: Path) -> None:
        """Only a server knows which formats it reads, and it changes nothing in a folder that it can't."""
        try:
            self._launch(server, lock)
        except _ForeignFormat:
            self.kill()
            tried += (server,)
            if (another := find_redis_server(*tried)) in tried:
                raise
            self._launch_one_that_reads(another, lock, *tried)

    def _launch(self, server: Path, lock: int) -> None:
        self._child = child = Child(
            "Redis",
            [server, "redis.conf"],
            self.folder / "redis.log",
            env={**os.environ, "LC_ALL": "C"},  # Redis refuses to start under a locale that isn't installed
            cwd=self.folder,
            pass_fds=[lock],
        )
        # Another program can take a free port before Redis binds it.
        for _ in range(_PORT_TRIES if self._port is None else 1):
            port = self._port or _free_port()
            write_private(self.folder / "redis.conf", self._configuration(port))
            child.start()
            if self._wait_until_loaded(child, port):
                self._port = port
                return
            lines = child.last_lines()
            if not any("Address already in use" in line for line in lines):
                raise self._why_stopped(server, child)
        raise PlainError(f"Can't start Redis: another program is using its port, {port}.")

    def _why_stopped(self, server: Path, child: Child) -> PlainError:
        lines = child.last_lines()
        if any(map(_FOREIGN_FORMAT.search, lines)):
            return _ForeignFormat(
                f"No Redis here reads the format of {self.folder}; put the redis-server that wrote it on PATH. "
                f"The log is {child.log}."
            )
        cause, advice = lines[-1].split(" # ", 1)[-1] if lines else f"status {child.exit_code}", ""
        if _DAMAGE.match(cause):
            # Redis's own advice names a setting, and its configuration isn't the user's to change.
            repair = shlex.join([str(server.with_name("redis-check-aof")), "--fix", str(self.folder / MANIFEST)])
            cause = "its append only file is damaged"
            advice = (
                f" Restore a backup. Or copy the folder and run `{repair}`, which drops all moves after the damage."
            )
        return PlainError(f"Redis stopped while starting ({cause}); its log is {child.log}.{advice}")

    def _configuration(self, port: int) -> str:
        settings = {"bind": _HOST, "port": str(port), "requirepass": self._password, "save": '""'}
        settings |= DURABLE_SETTINGS | {"aof-load-truncated": "no"} if self._durable else {"appendonly": "no"}
        lines = ["# Written afresh at every start.", *(f"{name} {value}" for name, value in settings.items())]
        return "\n".join(lines) + "\n"

    def _wait_until_loaded(self, child: Child, port: int) -> bool:
        """Return False if the server ended instead. Loading may take any time, as long as the server answers."""
        deadline = time.monotonic() + _SILENCE_SECONDS
        with redis.Redis(_HOST, port, password=self._password, socket_timeout=1, retry=Retry(NoBackoff(), 0)) as client:
            while child.wait(0.01) is None:
                try:
                    if not client.info("persistence")["loading"]:
                        return True
                    deadline = time.monotonic() + _SILENCE_SECONDS
                except redis.BusyLoadingError:
                    deadline = time.monotonic() + _SILENCE_SECONDS
                except redis.RedisError as error:
                    if time.monotonic() > deadline:
                        raise PlainError(
                            f"Redis didn't answer within {_SILENCE_SECONDS} seconds; its log is {child.log}."
                        ) from error
        return False


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_HOST, 0))
        port: int = probe.getsockname()[1]
        return port
