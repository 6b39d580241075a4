"""Lua scripts for Redis."""

import hashlib
from pathlib import Path


class Script:
    """A Lua script, kept in a file beside its caller: `Script(__file__, "append.lua")`."""

    def __init__(self, beside: str, *names: str | Path) -> None:
        """Several files are joined in order, so that scripts can share functions. A shared one has a full path."""
        parts = [(Path(beside).parent / name).read_text("utf-8") for name in names]
        if parts[-1].startswith("#!"):  # The script's flags must stay on the first line.
            flags, _, parts[-1] = parts[-1].partition("\n")
            parts.insert(0, flags)
        self.source = "\n".join(parts)
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()
