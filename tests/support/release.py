"""The source of each released commit, to hold today's code against."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

from tests.support.prerequisites import missing

ROOT = Path(__file__).resolve().parents[2]

_ROWS = map(str.split, (ROOT / ".ci" / "released").read_text().splitlines())
RELEASES = tuple(row[0] for row in _ROWS if row and not row[0].startswith("#"))

_LAUNCHER = """
import runpy, sys, tablestream
_, expected, *sys.argv = sys.argv
assert tablestream.__path__ == [expected], f"{tablestream.__path__} was imported in place of {expected}"
if sys.argv[0].endswith(".py"):
    runpy.run_path(sys.argv[0], run_name="__main__")
else:
    runpy.run_module(sys.argv[0], run_name="__main__")
"""


@cache
def released_source(commit) -> Path:
    """Return the folder that holds the commit's `services/`. Without git history, skip the test, or in CI fail it."""
    try:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError):
        missing(f"git, and a clone that holds release {commit}; check .ci/released, or run git fetch --unshallow")
    folder = Path(tempfile.mkdtemp(prefix=f"tablestream-{commit[:7]}-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    _write_metadata(folder)
    return folder


def _write_metadata(source):
    """Without its own entry points, a release would look for the titles that are installed today."""
    project = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))["project"]
    folder = source / "services" / f"tablestream-{project['version']}.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: tablestream\nVersion: {project['version']}\n")
    titles = [f"{name} = {target}" for name, target in project["entry-points"]["tablestream.titles"].items()]
    (folder / "entry_points.txt").write_text("\n".join(["[tablestream.titles]", *titles]))


def python_on(source, program, *arguments, **variables):
    """Return `subprocess`'s `args` and `env` that run a script or module on the code in `source`, or else fail."""
    services = source / "services"
    env = os.environ | variables | {"PYTHONPATH": str(services)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process would compile a release's source again.
    return {"args": [sys.executable, "-c", _LAUNCHER, services / "tablestream", program, *arguments], "env": env}


def ask(source, script, question):
    """Run a script on the code in `source`, with JSON as its input, and return the JSON that it prints."""
    ran = subprocess.run(**python_on(source, script), input=json.dumps(question), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)
