"""Invitation and party codes."""

import secrets

from tablestream.infra.errors import invalid

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # No two of these characters are easily confused.
_CODE_LENGTH = 10


def new_code() -> str:
    """Return a code for people to pass on."""
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def check_code(field: str, typed: str) -> str:
    """Return a code as it is stored, however it was typed."""
    code = typed.strip().upper()
    if len(code) != _CODE_LENGTH or not (code.isascii() and code.isalnum()):
        raise invalid(field, f"must be {_CODE_LENGTH} letters and digits")
    return code
