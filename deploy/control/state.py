"""A stack's folder: its secrets, what it was last started with, and the files that its containers mount."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from deploy.control.options import ARCHIVE_URL
from deploy.control.programs import DEPLOY
from tablestream.errors import PlainError
from tablestream.infra.errors import check_format
from tablestream.infra.files import replacing, take_lock, write_private

_FORMAT = 1


def new_secret() -> str:
    """Return one that needs no quoting anywhere."""
    return secrets.token_hex(32)


def folder_of(name: str) -> Path:
    """Return where the stack of this name keeps its state."""
    return Path(".stack", name).absolute()


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep other commands from changing a stack meanwhile."""
    folder = folder_of(name)
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder.parent / ".gitignore").write_text("*\n")
    if (lock := take_lock(folder / "lock")) is None:
        raise PlainError(f"Another command is changing the stack {name}; wait until it ends.")
    with lock:
        yield


@dataclass
class State:
    """In each list of secrets, the first is in use and the rest are accepted too."""

    name: str
    cluster: bool
    signing_keys: list[str] = field(default_factory=lambda: [new_secret()])
    log_passwords: list[str] = field(default_factory=lambda: [new_secret()])
    broker_passwords: list[str] = field(default_factory=lambda: [new_secret()])
    variables: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    replicas: dict[str, int] = field(default_factory=dict)
    restarts: int = 0
    self_signed_for: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, name: str) -> Self | None:
        """Return None if the stack was never started."""
        path = folder_of(name) / "state.json"
        try:
            stored = json.loads(path.read_text("utf-8"))
            check_format(str(path), stored.pop("format"), _FORMAT)
            return cls(**stored)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise PlainError(f"Can't read {path} ({type(error).__name__}); put back your copy of it.") from None

    @property
    def folder(self) -> Path:
        return folder_of(self.name)

    @property
    def archive_file(self) -> str:
        """The Compose file for the stack's kind of archive."""
        return "compose.bucket.yml" if ARCHIVE_URL in self.variables else "compose.folder.yml"

    def save(self) -> None:
        """Store this, and bring the mounted files into line with it."""
        write_private(self.folder / "state.json", json.dumps({"format": _FORMAT, **asdict(self)}, indent=2))
        write_private(self.folder / "settings.env", "".join(f"{k}='{v}'\n" for k, v in self.settings.items()))
        for part, passwords in (("log", self.log_passwords), ("broker", self.broker_passwords)):
            self.share(f"{part}/passwords", "".join(f"{password}\n" for password in passwords))
            self.share(f"{part}/redis.sh", (DEPLOY / "redis" / "redis.sh").read_text("utf-8"))
        for name in ("proxy.sh", "nginx.conf"):
            self.share(f"proxy/{name}", (DEPLOY / "proxy" / name).read_text("utf-8"))

    def share(self, name: str, text: str) -> None:
        """Write a file for a container's user to read. The folder above the mounted one keeps this machine's out."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.parent.chmod(0o755)
        with replacing(path) as file:
            file.write(text.encode())
            os.fchmod(file.fileno(), 0o644)

    def compose_variables(self) -> dict[str, str]:
        """Return what the Compose files ask for. A container whose revision differs from these is out of date."""
        files = [(DEPLOY / name).read_text("utf-8") for name in ("compose.yml", self.archive_file)]
        archive = {k: v for k, v in self.variables.items() if "ARCHIVE" in k or not k.startswith("STACK_")}
        shared = [self.variables[f"STACK_{name}"] for name in ("IMAGE", "BOT_PROCESSES")]
        keyless = _digest(files, shared, self.settings, self.broker_passwords[0], self.restarts)
        return self.variables | {
            "STACK_STATE": str(self.folder),
            "STACK_SIGNING_KEY": self.signing_keys[0],
            "STACK_PREVIOUS_SIGNING_KEYS": ",".join(self.signing_keys[1:]),
            "STACK_LOG_PASSWORD": self.log_passwords[0],
            "STACK_BROKER_PASSWORD": self.broker_passwords[0],
            "STACK_KEYLESS_REVISION": keyless,
            "STACK_SERVICE_REVISION": _digest(keyless, self.signing_keys, self.log_passwords[0], archive),
        }


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
