"""Puts the uv that uv.lock pins at .tools/bin/uv. It needs only the standard library: not even pip or ensurepip."""

import hashlib
import io
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / ".tools" / "bin" / "uv"


def is_installed(version: str) -> bool:
    try:
        return version in subprocess.run([TARGET, "--version"], capture_output=True, text=True).stdout.split()
    except OSError:
        return False


def from_locked_wheel(package: dict[str, Any]) -> bytes:
    system = {"linux": "musllinux" if platform.libc_ver()[0] != "glibc" else "manylinux", "darwin": "macosx"}
    for wheel in package["wheels"]:
        name = wheel["url"].rpartition("/")[2]
        if system.get(sys.platform, sys.platform) in name and name.endswith(f"_{platform.machine()}.whl"):
            with urllib.request.urlopen(wheel["url"], timeout=60) as response:
                content = response.read()
            if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
                sys.exit(f"The download of {name} doesn't match its checksum in uv.lock; try again.")
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                return archive.read(f"uv-{package['version']}.data/scripts/uv")
    raise LookupError(f"uv has no build for {sys.platform} on {platform.machine()}")


def from_pip(package: dict[str, Any]) -> bytes:
    """For a Python that lacks root certificates, as python.org's does on macOS: pip brings its own."""
    with tempfile.TemporaryDirectory() as scratch:
        install = ["install", "--retries=1", "--only-binary=uv", f"--target={scratch}", f"uv=={package['version']}"]
        if subprocess.run([sys.executable, "-m", "pip", *install], capture_output=True).returncode != 0:
            raise LookupError("pip is missing or failed too")
        return Path(scratch, "bin", "uv").read_bytes()


def from_path(_: dict[str, Any]) -> bytes:
    if (found := shutil.which("uv")) is None:
        raise LookupError("there is no uv on PATH")
    return Path(found).read_bytes()


def main() -> None:
    lock = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))
    package = next(package for package in lock["package"] if package["name"] == "uv")
    if is_installed(package["version"]):
        return
    print(f"Fetching the installer, uv {package['version']}, into .tools/bin.", file=sys.stderr)
    causes = []
    for source in (from_locked_wheel, from_pip, from_path):
        try:
            program = source(package)
        except (OSError, LookupError, HTTPException) as error:
            causes.append(str(error))
            continue
        TARGET.parent.mkdir(parents=True, exist_ok=True)
        draft = TARGET.with_suffix(".part")
        draft.write_bytes(program)
        draft.chmod(0o755)
        draft.replace(TARGET)
        return
    sys.exit(f"Can't fetch uv from PyPI ({'; '.join(causes)}). Check the network, or install uv, and run make again.")


if __name__ == "__main__":
    main()
