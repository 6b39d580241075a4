"""The object store that holds what is no longer live: a folder, or a bucket of S3, GCS or Azure."""

import asyncio
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

import obstore.store
from obstore.exceptions import BaseError

from tablestream.errors import PlainError
from tablestream.infra.config.env_file import given_variables
from tablestream.infra.config.settings import CREDENTIAL_PREFIXES, PREFIX, ArchiveSettings
from tablestream.infra.files import sync

T = TypeVar("T")

AT_ONCE = 16
TIMEOUT_SECONDS = 5
_REST_SECONDS = 1


class ArchiveAway(PlainError):
    """The archive didn't do as asked. The message is for operators, since it says where the archive is."""


class Archive:
    """Reads and writes whole objects, in threads of its own."""

    def __init__(self, url: str) -> None:
        self.url = url
        parts = urlsplit(url)
        self.folder = Path(url2pathname(parts.path)) if parts.scheme == "file" else None
        self._threads = ThreadPoolExecutor(AT_ONCE, "archive")
        self._silent_until = 0.0
        """Set while the archive doesn't answer: one call at a time then waits for it, and the others fail at once."""
        if self.folder is None:
            for name, value in given_variables(PREFIX).items():
                if name.startswith(CREDENTIAL_PREFIXES) and not os.environ.get(name):
                    os.environ[name] = value  # obstore doesn't read `.env`.
            try:
                self._store  # noqa: B018
            except (BaseError, ValueError) as error:
                raise PlainError(f"{PREFIX}ARCHIVE_URL can't be used: {_cause(error)}.") from None

    @classmethod
    def of(cls, settings: ArchiveSettings) -> "Archive | None":
        """Return the archive that the settings name, if any. It need not be reachable."""
        return None if settings.archive_url is None else cls(settings.archive_url.get_secret_value())

    async def get(self, name: str) -> bytes | None:
        """Return an object, or None if there is none."""
        return await self._call(self._get, name)

    async def put(self, name: str, data: bytes) -> None:
        """Store an object durably, and read it back."""
        await self._call(self._put, name, data)
        if await self.get(name) != data:
            raise ArchiveAway(f"The archive {self.url} didn't return the object {name} as it was written.")

    async def names(self, folder: str = "") -> set[str]:
        """Return the names of all objects, or of those in a folder."""
        return await self._call(self._names, folder, timeout=None)

    @cached_property
    def _store(self) -> Any:
        if self.folder is not None:
            if not self.folder.is_dir():  # Making it would turn a typo, or a missing volume, into the archive.
                raise OSError("there is no such folder")
            return obstore.store.LocalStore(self.folder)
        if not re.fullmatch(r"(https?://\S+)?", os.environ.get("AWS_ENDPOINT_URL", ""), re.IGNORECASE):
            raise ValueError("AWS_ENDPOINT_URL must look like https://HOST:PORT")
        # Any client option displaces all those that obstore would take from the environment.
        options: Any = {"timeout": f"{TIMEOUT_SECONDS}s", "allow_http": os.environ.get("AWS_ALLOW_HTTP") or False}
        retries: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=TIMEOUT_SECONDS / 2)}
        config: Any = None
        if self.url.lower().startswith("az:"):  # obstore panics if it has to find the account's name by itself.
            if not (account := os.environ.get("AZURE_STORAGE_ACCOUNT_NAME")):
                raise ValueError("AZURE_STORAGE_ACCOUNT_NAME isn't set")
            config = {"account_name": account}
        return obstore.store.from_url(self.url, config=config, client_options=options, retry_config=retries)

    def _get(self, name: str) -> bytes | None:
        try:
            return bytes(self._store.get(name).bytes())
        except FileNotFoundError:
            return None

    def _put(self, name: str, data: bytes) -> None:
        self._store.put(name, data, use_multipart=False)
        if self.folder is not None:
            mode = self.folder.stat().st_mode
            for part in Path(name).parents[:-1]:
                with suppress(PermissionError):  # Engines and an operator's commands may be different users.
                    (self.folder / part).chmod(mode)
            for part in (Path(name), *Path(name).parents):
                sync(self.folder / part)  # obstore syncs nothing, and the copy in Redis is about to go.

    def _names(self, folder: str) -> set[str]:
        return {each["path"] for page in self._store.list(folder or None, chunk_size=1000) for each in page}

    async def _call(self, work: Callable[..., T], *arguments: object, timeout: float | None = TIMEOUT_SECONDS) -> T:
        silence = ArchiveAway(f"The archive {self.url} doesn't answer within {TIMEOUT_SECONDS} s.")
        if self._silent_until:
            if time.monotonic() < self._silent_until:
                raise silence
            self._silent_until = time.monotonic() + TIMEOUT_SECONDS
        try:
            async with asyncio.timeout(timeout):
                result = await asyncio.get_running_loop().run_in_executor(self._threads, _run, work, *arguments)
        except TimeoutError:
            self._silent_until = time.monotonic() + _REST_SECONDS
            raise silence from None
        except (BaseError, OSError) as error:
            self._silent_until = 0
            raise ArchiveAway(f"The archive {self.url} failed: {_cause(error)}.") from None
        self._silent_until = 0
        return result


def _run(work: Callable[..., T], *arguments: object) -> T:
    try:
        return work(*arguments)
    except Exception:
        raise
    except BaseException:  # obstore panics at a character that no header can hold, and a panic is no `Exception`.
        raise OSError("its address or keys are malformed") from None


def _cause(error: Exception) -> str:
    return " ".join(str(error).partition("\n\nDebug source")[0].split())[:400].rstrip(".")
