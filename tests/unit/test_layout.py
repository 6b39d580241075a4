"""What must hold of the source tree and its packaging, beyond the import contracts."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "services" / "tablestream"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
TITLE_NAMES = re.compile(
    "|".join([*PROJECT["entry-points"]["tablestream.titles"], r"\bel.grande", "lord.of.the.rings"]), re.IGNORECASE
)


def test_no_source_file_outside_the_titles_and_their_stubs_names_a_title():
    files = [
        path
        for path in SOURCE.rglob("*")
        if path.suffix in (".py", ".lua") and path.relative_to(SOURCE).parts[0] not in ("titles", "api")
    ]
    mentions = [
        f"{path.relative_to(SOURCE)}:{number}: {line.strip()}"
        for path in files
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if TITLE_NAMES.search(line)
    ]
    assert files
    assert mentions == []


@pytest.mark.parametrize(
    ("package", "stamp"),
    [("protobuf", r"Protobuf Python Version: (\S+)"), ("grpcio", r"GRPC_GENERATED_VERSION = '(.+)'")],
)
def test_the_oldest_allowed_runtime_can_load_the_stubs(package, stamp):
    stubs = "\n".join(path.read_text("utf-8") for path in (SOURCE / "api").rglob("*.py"))
    generator = max(map(Version, re.findall(stamp, stubs)))
    (requirement,) = (each for each in map(Requirement, PROJECT["dependencies"]) if each.name == package)
    (oldest,) = (Version(bound.version) for bound in requirement.specifier if bound.operator == ">=")
    assert oldest >= generator


def test_the_lock_file_names_only_the_public_index():
    hosts = set(re.findall(r"://([^/\"]+)", (ROOT / "uv.lock").read_text("utf-8")))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}
