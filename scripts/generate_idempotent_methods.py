"""Writes the protos' idempotent methods into transport.js, which loads no protos; or with --check fails if stale."""

import argparse
import json
import re
import sys
import textwrap
from pathlib import Path

from tablestream.client.retries import idempotent
from tablestream.gateway.methods import public_methods

TRANSPORT = Path(__file__).resolve().parent.parent / "services/tablestream/gateway/static/transport.js"
_SET = re.compile(r"(const IDEMPOTENT = new Set\(\[\n).*?(\]\);)", re.DOTALL)


def idempotent_names() -> list[str]:
    """Return bare names, so that they also hold for the service of an outside title."""
    calls = [method for _, method in public_methods() if not method.server_streaming]
    names = {method.name for method in calls if idempotent(method)}
    if mixed := names & {method.name for method in calls if not idempotent(method)}:
        sys.exit(f"These methods are idempotent in one service and not in another: {', '.join(sorted(mixed))}")
    return sorted(names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    lines = textwrap.indent(textwrap.fill(json.dumps(idempotent_names())[1:-1] + ",", 118), "  ")
    committed = TRANSPORT.read_text("utf-8")
    fresh, found = _SET.subn(rf"\1{lines}\n\2", committed)
    if not found:
        sys.exit(f"{TRANSPORT.name} has no `const IDEMPOTENT = new Set([`.")
    if fresh != committed:
        if check:
            sys.exit(f"The idempotent methods in {TRANSPORT.name} are stale; run `make protos`.")
        TRANSPORT.write_text(fresh, "utf-8")


if __name__ == "__main__":
    main()
