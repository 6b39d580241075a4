"""The JavaScript checks of `make lint`, on a copy of the project's JavaScript to which a file is added."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.release import RELEASES, ROOT, released_source

EXCLUDED = json.loads((ROOT / "deno.json").read_text("utf-8"))["exclude"]
# It imports the kit by the path at which the gateway serves it, and an excluded file that does the same.
BOARD = "services/tablestream/titles/lotr/web/added.js"
GOOD = """\
import { h } from "../../kit/dom.js";
import { icon } from "./icons.js";

/** @param {string} name */
export function show(name) {
  document.body.append(h("p", icon(name)));
}
"""


@pytest.fixture
def checkout(tmp_path):
    for name in ("deno.json", *EXCLUDED):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    return tmp_path


def failed_checks(checkout, *flags):
    command = [sys.executable, ROOT / "scripts" / "check_javascript.py", "--root", checkout, *flags]
    ran = subprocess.run(command, capture_output=True, text=True)
    failed = re.findall(r"^deno (\w+) failed\.$", ran.stdout, re.MULTILINE)
    assert ran.returncode == bool(failed), ran.stdout + ran.stderr
    return failed


def test_excluded_files_alone_pass(checkout):
    assert failed_checks(checkout) == []


def test_a_good_file_passes_though_it_imports_excluded_ones(checkout):
    (checkout / BOARD).write_text(GOOD)
    assert failed_checks(checkout) == []


@pytest.mark.parametrize(
    ("check", "source"),
    [("lint", "debugger;\n"), ("fmt", "export const one   = 1;\n"), ("check", "document.body.apend(1);\n")],
)
def test_a_bad_file_in_any_folder_fails_the_check_that_it_breaks(checkout, check, source):
    (checkout / "added.js").write_text(source)
    assert failed_checks(checkout) == [check]


def test_formatting_mends_an_added_file_and_changes_no_excluded_one(checkout):
    (checkout / BOARD).write_text(GOOD.replace('"', "'"))
    assert failed_checks(checkout, "--write") == []
    assert (checkout / BOARD).read_text() == GOOD
    assert [name for name in EXCLUDED if (checkout / name).read_bytes() != (ROOT / name).read_bytes()] == []


def test_only_files_of_the_first_release_are_excluded():
    assert [name for name in EXCLUDED if not (released_source(RELEASES[0]) / name).is_file()] == []
