"""Remembers the credential of each player that was registered from this account, by server."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from tablestream.errors import PlainError
from tablestream.infra.files import write_private

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SavedPlayer:
    """One file a player, so that commands running side by side never overwrite one another's."""

    server: str
    name: str
    """Empty for the server's default player."""

    @property
    def path(self) -> Path:
        """The file, which only its owner can read."""
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        key = hashlib.sha256(json.dumps([self.server, self.name]).encode()).hexdigest()[:24]
        return config / "tablestream" / "players" / f"{key}.json"

    def read(self) -> str | None:
        """Return the credential, if one was saved."""
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["format_version"] > FORMAT_VERSION:
                raise PlainError(f"{self.path} was written by a newer Tablestream. Upgrade to use it.")
            return str(saved["credential"])
        except FileNotFoundError:
            return None
        except OSError as error:
            raise PlainError(f"Can't read {self.path}: {error.strerror}.") from None
        except (ValueError, KeyError, TypeError):
            raise PlainError(f"{self.path} is damaged. Delete it to register again.") from None

    def write(self, credential: str) -> None:
        """Save the credential, whole or not at all."""
        saved = {"format_version": FORMAT_VERSION, "server": self.server, "name": self.name, "credential": credential}
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(self.path, json.dumps(saved, indent=2))
        except OSError as error:
            raise PlainError(f"Can't save the player in {self.path.parent}: {error.strerror}.") from None

    def set_aside(self) -> Path:
        """Move the file out of the way, and return where it is now."""
        try:
            return self.path.replace(self.path.with_suffix(f".{int(self.path.stat().st_mtime)}.old"))
        except OSError as error:
            raise PlainError(f"Can't move {self.path}: {error.strerror}.") from None
