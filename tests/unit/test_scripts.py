"""The scripts and benchmarks, most of which no other test runs, keep up with the package's names."""

import subprocess
import sys

from tests.unit.test_docs import ROOT

LOAD = "import runpy, sys\nfor path in sys.argv[1:]: runpy.run_path(path)"


def test_every_script_and_benchmark_loads():
    needs_chess = ROOT / "benchmarks" / "rules_speed.py"
    paths = sorted({*ROOT.glob("scripts/*.py"), *ROOT.glob("benchmarks/*.py")} - {needs_chess})
    assert len(paths) > 15
    command = [sys.executable, "-W", "error::DeprecationWarning", "-c", LOAD, *paths]
    folders = f"{ROOT}:{ROOT / 'scripts'}:{ROOT / 'benchmarks'}"
    loaded = subprocess.run(command, env={"PYTHONPATH": folders}, capture_output=True, text=True)
    assert (loaded.returncode, loaded.stdout, loaded.stderr) == (0, "", "")
