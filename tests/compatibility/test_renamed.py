"""Every module of a release, and every name that one defines, can still be imported."""

import ast
import importlib
import pickle
import subprocess
import sys
import warnings

import pytest

from tablestream.renamed import RENAMED
from tests.support.release import RELEASES, released_source


def defined_in(path):
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not ast.unparse(node.value).startswith("TypeVar("):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))


def released_names(commit):
    root = released_source(commit) / "services"
    return {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): [
            name for name in defined_in(path) if not name.startswith("_")
        ]
        for path in root.rglob("*.py")
        if path.name != "__main__.py"
    }


def run(program, *flags):
    return subprocess.run([sys.executable, *flags, "-c", program], capture_output=True, text=True)


@pytest.mark.parametrize("commit", RELEASES)
def test_every_released_name_can_be_imported(commit):
    released = released_names(commit)
    assert sum(map(len, released.values())) > 1000
    program = "\n".join(
        f"import {module}" + (f"; from {module} import {', '.join(names)}" if names else "")
        for module, names in sorted(released.items())
    )
    assert subprocess.run([sys.executable, "-W", "ignore"], input=program, capture_output=True, text=True).stderr == ""


def test_every_row_leads_from_a_released_name_to_a_present_one():
    released = [released_names(commit) for commit in RELEASES]
    for old, new in RENAMED.items():
        module, _, name = f"tablestream.{old}".partition(":")
        assert any(module in names and (not name or name in names[module]) for names in released), old
        module, _, name = f"tablestream.{new}".partition(":")
        present = vars(importlib.import_module(module))  # A row that leads to another row warns, which is an error.
        assert not name or name in present, new


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("import tablestream.engine.state", "engine.state is deprecated; use tablestream.engine.domain.state."),
        ("from tablestream.engine import state", "engine.state is deprecated; use tablestream.engine.domain.state."),
        ("from tablestream.infra.errors import Common", "use tablestream.infra.errors.CommonReason."),
        ("from tablestream.engine.referee import Referee", "engine.application.commands.CommandHandler."),
        ("from tablestream.engine.exports import read_export", "use tablestream.engine.exports.files.read_export."),
        ("from tablestream.matchmaking.tournaments import names", "use tablestream.tournaments.domain.names."),
    ],
)
def test_an_old_name_warns_at_the_line_that_uses_it_and_gives_the_new_one(line, warning):
    done = run(f"pass\n{line}")  # Python shows such a warning only if it points at the program itself.
    assert done.returncode == 0
    assert any(
        each.startswith("<string>:2: DeprecationWarning") and warning in each for each in done.stderr.splitlines()
    )


@pytest.fixture
def old_module():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield lambda name: importlib.import_module(f"tablestream.{name}")


def test_an_old_name_is_the_very_object_that_the_new_one_is(old_module):
    from tablestream.engine.domain.pending import PendingVersion

    everything = {}
    exec("from tablestream.engine.draft import *", everything)
    assert old_module("engine.draft").Draft is everything["Draft"] is PendingVersion
    assert pickle.loads(b"ctablestream.engine.draft\nDraft\n.") is PendingVersion


@pytest.mark.parametrize("module", ["engine.state", "engine.exports", "infra.errors", "matchmaking.tournaments"])
def test_a_name_that_never_was_is_an_import_error(module):
    assert "ImportError: cannot import name 'Nothing'" in run(f"from tablestream.{module} import Nothing").stderr


def test_a_module_that_is_still_there_lists_the_names_that_left_it(old_module):
    everything = {}
    exec("from tablestream.infra.errors import *", everything)
    assert everything["Common"] is everything["CommonReason"]
    assert {"Draft", "PendingVersion"} <= {*dir(old_module("engine.draft"))}
