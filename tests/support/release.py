"""The source of each released commit, to hold today's code against."""

import atexit
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

_ROWS = map(str.split, (ROOT / ".ci" / "released").read_text().splitlines())
RELEASES = tuple(row[0] for row in _ROWS if row and not row[0].startswith("#"))


@cache
def released_source(commit) -> Path:
    """Return the folder that holds the commit's `services/`. Without git history, skip the test, or in CI fail it."""
    try:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs git, and a clone that holds release {commit}; check .ci/released, or run git fetch --unshallow")
    folder = Path(tempfile.mkdtemp(prefix=f"tablestream-{commit[:7]}-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder
