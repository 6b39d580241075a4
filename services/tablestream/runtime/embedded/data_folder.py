"""The folder in which one stack keeps its data and its generated secrets across restarts."""

import re
import secrets
import threading
from pathlib import Path
from typing import BinaryIO, Self

from tablestream.errors import PlainError
from tablestream.infra.files import take_lock, write_private

FORMAT_VERSION = 1
_SECRET_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class DataFolder:
    """A context manager that creates the folder, and keeps a second stack out of it."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._lock: BinaryIO | None = None
        self._generating = threading.Lock()

    def __enter__(self) -> Self:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = take_lock(self.path / "tablestream.lock")
            if lock is None:
                raise PlainError(f"Another Tablestream is using the data folder {self.path}; stop it, or pick another.")
            try:
                self._check_format()
            except BaseException:
                lock.close()
                raise
        except FileExistsError as error:
            raise PlainError(f"Can't use {self.path} as the data folder: it is not a folder.") from error
        except OSError as error:
            raise PlainError(f"Can't use {self.path} as the data folder: {error.strerror}.") from error
        self._lock = lock
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock is not None:
            self._lock.close()
            self._lock = None

    def secret(self, name: str) -> str:
        """Return 256 random bits in hexadecimal, generated at the first call and kept in `secrets/NAME`."""
        if self._lock is None:
            raise RuntimeError("Enter the data folder before asking for a secret.")
        if not _SECRET_NAME.fullmatch(name):
            raise ValueError(f"{name!r} can't name a secret.")
        path = self.path / "secrets" / name
        try:
            with self._generating:
                if not path.exists():
                    path.parent.mkdir(mode=0o700, exist_ok=True)
                    write_private(path, secrets.token_hex(32) + "\n")
            secret = path.read_text("utf-8", errors="replace").strip()
        except OSError as error:
            raise PlainError(f"Can't keep a secret in {path}: {error.strerror}.") from error
        if not secret:
            raise PlainError(f"The secret in {path} is empty; restore it, or delete the file to get a new one.")
        return secret

    def _check_format(self) -> None:
        path = self.path / "tablestream.format"
        if not path.exists():
            write_private(path, f"{FORMAT_VERSION}\n")
        found = path.read_bytes().strip()
        if not re.fullmatch(rb"[0-9]{1,9}", found):
            raise PlainError(f"{path} is damaged: it should hold the data folder's format version.")
        if int(found) > FORMAT_VERSION:
            raise PlainError(
                f"The data folder {self.path} has format {int(found)}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade Tablestream."
            )
