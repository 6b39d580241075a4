"""Generates the stubs of Lanterns. Run this file after changing its protos."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def generate(out):
    protos = sorted(str(path) for path in (HERE / "proto").rglob("*.proto"))
    includes = [f"-I{HERE / 'proto'}", f"-I{HERE.parents[1] / 'proto'}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *includes, f"--python_out={out}", *protos], check=True)


if __name__ == "__main__":
    generate(HERE / "site")
