"""Builds the Rust example, and has it play a match on a stack that lasts as long."""

import shutil
import subprocess
import sys
from pathlib import Path

from tablestream.cli.local_stack import local_stack

MANIFEST = Path(__file__).resolve().parent / "rust" / "Cargo.toml"
MATCH_SECONDS = 600


def main() -> int:
    if shutil.which("cargo") is None:
        sys.exit("The example needs Rust's cargo; see https://rustup.rs.")
    flags = ["--locked", f"--manifest-path={MANIFEST}"]
    if failed := subprocess.run(["cargo", "build", *flags]).returncode:
        return failed
    with local_stack() as stack:
        return subprocess.run(["cargo", "run", "--quiet", *flags, stack.address], timeout=MATCH_SECONDS).returncode


if __name__ == "__main__":
    sys.exit(main())
