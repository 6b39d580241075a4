"""Decides whether two names of entrants, clubs or teams are the same, and numbers those that look alike."""

import unicodedata

import regex

from tablestream.infra.look_alikes import skeleton

MAX_NAME = 64

_TYPOGRAPHY = str.maketrans("‘’“”‐–—", "''\"\"---")
_NUMBERED = regex.compile(r"(.+) \(#([1-9][0-9]{0,8})\)")
# In a skeleton, 1 and 0 are l and O. Any symbol after a bracket may pass for a number sign, as a sharp does.
_LIKE_A_NUMBER = regex.compile(r"#|\p{Ps}[\p{S}\p{P}][\p{N}lO]")


def name_key(name: str) -> str:
    """Return a normalised name, equal for names that people would take for the same. Stored teams depend on it."""
    plain = unicodedata.normalize("NFKC", name).casefold().translate(_TYPOGRAPHY)
    return " ".join(plain.split()).rstrip(".") or plain


def numbered(name: str, number: int) -> str:
    """Return a name with the number that tells it from its look-alikes."""
    return f"{name} (#{number})"


def split_number(shown: str) -> tuple[str, int]:
    """Return the name and the number that `numbered` joined. With no number, that is the whole text and 0."""
    found = _NUMBERED.fullmatch(shown)
    return (found[1], int(found[2])) if found else (shown, 0)


def seems_numbered(name: str) -> bool:
    """Return whether a name could pass for one that `numbered` made. Such a name always gets its true number too."""
    return _LIKE_A_NUMBER.search(skeleton(name)) is not None
