"""Runs the programs that the stack is controlled with."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from tablestream.errors import PlainError

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
_TOLD_LINES = 15


def tell(sentence: str) -> None:
    """Report progress."""
    print(sentence, file=sys.stderr, flush=True)


def run(*command: str | Path, doing: str, env: Mapping[str, str] | None = None, text: str = "") -> str:
    """Return what a program prints. `doing` completes "Can't …", and `text` is its input."""
    try:
        done = subprocess.run(command, env=env, input=text, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise PlainError(f"Can't {doing}: {command[0]} won't run ({error.strerror}).") from None
    if done.returncode != 0:
        lines = (done.stdout + done.stderr).strip().splitlines()
        raise PlainError("\n  ".join([f"Can't {doing}:", *lines[-_TOLD_LINES:]]))
    return done.stdout


def succeeds(*command: str | Path, seconds: float | None = None) -> bool:
    """Return whether a program exists, and ends well in time."""
    try:
        return subprocess.run(command, input=b"", capture_output=True, timeout=seconds).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
