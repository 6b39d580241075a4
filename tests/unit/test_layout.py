"""What must hold of the source tree and its packaging, beyond the import contracts."""

import re
import subprocess
import sys
import tomllib
from collections import Counter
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
        if path.suffix in (".py", ".lua") and path.relative_to(SOURCE).parts[0] not in ("titles", "api", "renamed.py")
    ]
    mentions = [
        f"{path.relative_to(SOURCE)}:{number}: {line.strip()}"
        for path in files
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if TITLE_NAMES.search(line)
    ]
    assert files
    assert mentions == []


def modules(pattern="**/*.py"):
    return [
        path
        for path in SOURCE.glob(pattern)
        if path.name != "__init__.py" and "api" not in path.relative_to(SOURCE).parts
    ]


def test_no_folder_has_more_than_twenty_modules():
    ((folder, count),) = Counter(path.parent for path in modules()).most_common(1)
    assert count <= 20, folder


def test_domain_code_loads_without_redis_or_grpc():
    names = [".".join(path.relative_to(SOURCE.parent).with_suffix("").parts) for path in modules("*/domain/*.py")]
    program = f"import sys; sys.modules.update(redis=None, grpc=None); import {', '.join(names)}"
    assert len(names) > 30
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == ""


def test_a_service_names_its_keys_in_one_module():
    naming = {str(path.relative_to(SOURCE)) for path in modules() if "store.key(" in path.read_text("utf-8")}
    assert {name for name in naming if not name.startswith(("infra/", "backup/"))} == {
        f"{service}/storage/keys.py"
        for service in (
            "apps",
            "engine",
            "matchmaking",
            "moderation",
            "reviews",
            "scoring",
            "tournaments",
            "tournaments/series",
        )
    }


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
