"""Gives an operator's commands the secrets of a server: from the environment, or from the data folder of `up`."""

import json
from contextlib import suppress
from pathlib import Path

from tablestream.errors import PlainError
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.tokens import Tokens
from tablestream.infra.config.settings import Settings, load
from tablestream.infra.files import sync, write_private

_FILE = "running.json"
_TOKEN_SECONDS = 3600


def archive_url_for(data: Path, settings: Settings) -> str | None:
    """Return the archive of a stack that runs in `data`: by default a folder in it, which this makes.

    A folder that doesn't hold the log may be one that nobody backs up, and so gets no matches.
    """
    if settings.archive_url is not None:
        return settings.archive_url.get_secret_value()
    if settings.redis_url is not None:
        return None
    with suppress(OSError):  # It is there, or will be reported as away.
        (data / "archive").mkdir(mode=0o700)
        sync(data)
    return (data / "archive").as_uri()


def record_running(data: Path, settings: dict[str, str]) -> Path:
    """Note how a running stack is reached, in a file that only its owner can read. Return the file."""
    write_private(data / _FILE, json.dumps(settings))
    return data / _FILE


def is_running(data: Path) -> bool:
    """Return whether the stack in `data` has started to serve."""
    return (data / _FILE).exists()


def running_http_address(data: Path) -> str:
    """Return the `host:port` of the gateway of the stack that runs in `data`."""
    return str(json.loads((data / _FILE).read_text("utf-8"))["http_address"])


def operator_settings(data: Path | None) -> Settings:
    """Return the settings of the stack that runs in `data`, or else those of the environment."""
    if data is None:
        return load(Settings)
    try:
        return load(Settings, **json.loads((data.expanduser() / _FILE).read_text("utf-8")))
    except (OSError, ValueError):
        raise PlainError(f"No stack is running in {data}; start one with `tablestream up --data {data}`.") from None


def operator_token(settings: Settings) -> str:
    """Return a token with the operator's role."""
    return Tokens(settings).issue(Caller(Role.OPERATOR, "operator"), _TOKEN_SECONDS)[0]
