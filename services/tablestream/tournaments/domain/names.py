"""Decides whether two names of entrants, clubs or teams are the same."""

import unicodedata

MAX_NAME = 64

_TYPOGRAPHY = str.maketrans("‘’“”‐–—", "''\"\"---")


def name_key(name: str) -> str:
    """Return a normalised name, equal for names that people would take for the same. Stored teams depend on it."""
    plain = unicodedata.normalize("NFKC", name).casefold().translate(_TYPOGRAPHY)
    return " ".join(plain.split()).rstrip(".") or plain
