"""Makes ids and codes, and recognises a repeated request."""

import hashlib
import secrets

from google.protobuf.message import Message

from tablestream.infra.errors import Common, invalid
from tablestream.infra.fields import check_request_id

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that is mistaken for another when read out.
_CODE_LENGTH = 10


def new_id(prefix: str) -> str:
    """Return an id that nobody can guess."""
    return f"{prefix}_{secrets.token_hex(12)}"


def id_for_request(prefix: str, caller_id: str, request_id: str) -> str:
    """Return the id of what a request creates. A repeat gets the same one, and so finds what it made before."""
    if not check_request_id(request_id):
        return new_id(prefix)
    return f"{prefix}_{digest(prefix, caller_id, request_id).hex()[:24]}"


def digest(*parts: str) -> bytes:
    """Return SHA-256 of some texts, of which only the last may hold a zero byte."""
    return hashlib.sha256("\0".join(parts).encode()).digest()


def fingerprint(request: Message) -> bytes:
    """Return a hash of all that a request says."""
    return hashlib.sha256(request.SerializeToString(deterministic=True)).digest()[:16]


def check_repeat(first: bytes, request: Message) -> None:
    """Refuse a request that has the id of an earlier one, whose fingerprint is `first`, but other content."""
    if first != fingerprint(request):
        raise Common.REQUEST_ID_REUSED()


def new_code() -> str:
    """Return a code for people to pass on."""
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def check_code(field: str, typed: str) -> str:
    """Return a code as it is stored, however it was typed."""
    code = typed.strip().upper()
    if len(code) != _CODE_LENGTH or not (code.isascii() and code.isalnum()):
        raise invalid(field, f"must be {_CODE_LENGTH} letters and digits")
    return code
