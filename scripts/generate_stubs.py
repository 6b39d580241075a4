"""Generates the Python stubs of the protos, or with --check fails if the committed ones are stale."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "proto"
SOURCE = ROOT / "services"


def generate(protos: list[Path], out: Path) -> None:
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    paths = [f"--path={proto.relative_to(ROOT)}" for proto in protos]
    subprocess.run(["buf", "generate", f"--output={out}", *paths], cwd=ROOT, env=env, check=True)
    services = [str(proto) for proto in protos if re.search(r"^service ", proto.read_text("utf-8"), re.MULTILINE)]
    if services:
        plugins = [f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}"]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}"]
        subprocess.run([*protoc, *plugins, *services], env=env, check=True)
    api = out / "tablestream" / "api"
    for package in api.rglob("*"):
        if package.is_dir() and package.name != "__pycache__":
            (package / "__init__.py").touch()


def stubs(root: Path) -> dict[Path, bytes]:
    found = (root / "tablestream" / "api").rglob("*_pb2*.py*")
    return {path.relative_to(root): path.read_bytes() for path in found if path.suffix != ".pyc"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protos", nargs="*", type=Path, help="only these files (default: all)")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    everything = sorted(PROTOS.rglob("*.proto"))
    if not arguments.check:
        generate([proto.resolve() for proto in arguments.protos] or everything, SOURCE)
        return
    with tempfile.TemporaryDirectory() as scratch:
        generate(everything, Path(scratch))
        fresh, committed = stubs(Path(scratch)), stubs(SOURCE)
    stale = sorted(str(path) for path in fresh.keys() | committed.keys() if fresh.get(path) != committed.get(path))
    if stale:
        sys.exit(f"These stubs are stale or left over; run `make protos`: {', '.join(stale)}")


if __name__ == "__main__":
    main()
