"""Lints, format-checks and type-checks each JavaScript file that deno.json doesn't exclude. With --write, formats."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from deno import find_deno_bin


def _deno(*arguments: str, folder: Path) -> bool:
    """Return whether the command passed. What it printed names files by their paths within `folder`."""
    env = os.environ | {"DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1", "RUST_BACKTRACE": "0"}
    ran = subprocess.run([find_deno_bin(), *arguments], cwd=folder, env=env, capture_output=True, text=True)
    print((ran.stdout + ran.stderr).replace(f"{folder.as_uri()}/", ""), end="")
    if ran.returncode:
        print(f"deno {arguments[0]} failed.")
    return not ran.returncode


def _check_types(root: Path, checked: list[str], excluded: list[str]) -> bool:
    """deno reports the errors of an excluded file that is imported, so this checks a copy in which those opt out."""
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary).resolve()
        shutil.copy(root / "deno.json", copy)
        for name in checked + excluded:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes((b"// @ts-nocheck\n" if name in excluded else b"") + (root / name).read_bytes())
        return _deno("check", "--no-remote", "--no-npm", *checked, folder=copy)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="format the files, and check nothing")
    parser.add_argument("--root", type=Path, default=Path(__file__).parent.parent, help="the checkout")
    arguments = parser.parse_args()
    root = arguments.root.resolve()
    excluded = json.loads((root / "deno.json").read_text("utf-8"))["exclude"]
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.js", "*.mjs"]
    found = subprocess.run(listing, cwd=root, stdout=subprocess.PIPE, text=True, check=True).stdout.split("\0")
    checked = [name for name in found if name not in excluded and (root / name).is_file()]
    if not checked:  # Given no files, deno would take the whole tree, with its Markdown and .venv.
        return 0
    if arguments.write:
        return not _deno("fmt", *checked, folder=root)
    passed = [
        _deno("lint", *checked, folder=root),
        _deno("fmt", "--check", *checked, folder=root),
        _check_types(root, checked, excluded),
    ]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
