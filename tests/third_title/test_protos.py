"""Generated files are what their sources give."""

import subprocess
import sys
from pathlib import Path

import pytest

from tablestream.rules.registry import all_titles
from tests.third_title import stubs
from tests.third_title.install import SITE, installed

ROOT = Path(__file__).resolve().parents[2]
PROTO_ROOTS = (ROOT / "proto", ROOT / "tests/third_title/proto")


def new_service_proto(*arguments):
    script = ROOT / "scripts/new_service_proto.py"
    return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True, check=False)


def test_the_third_titles_stubs_are_fresh(tmp_path):
    stubs.generate(tmp_path)
    fresh, committed = (
        {path.relative_to(root): path.read_text("utf-8") for path in root.rglob("*_pb2.py")}
        for root in (tmp_path, SITE)
    )
    assert fresh
    assert fresh == committed, "Run `python tests/third_title/stubs.py`."


def test_the_titles_services_differ_only_in_their_names(tmp_path):
    with installed():
        titles = all_titles()
    for title in titles:
        service = title.wire.service
        (committed,) = (root / service.file.name for root in PROTO_ROOTS if (root / service.file.name).exists())
        arguments = [service.file.package, service.name, title.name]
        assert new_service_proto(*arguments, "--root", tmp_path).returncode == 0
        fresh = (tmp_path / service.file.name).read_text("utf-8")
        assert committed.read_text("utf-8") == fresh, f"Run scripts/new_service_proto.py with {arguments}."


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["../up.v1", "UpService", "Up"], "the package must be"),
        (["up.v1", "Up", "Up"], "ends in Service"),
        (["up.v1", "UpService", "Up\nDown"], "one line"),
    ],
)
def test_a_bad_name_writes_no_proto(tmp_path, arguments, complaint):
    result = new_service_proto(*arguments, "--root", tmp_path)
    assert result.returncode == 2
    assert complaint in result.stderr
    assert list(tmp_path.iterdir()) == []
