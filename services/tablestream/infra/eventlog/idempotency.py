"""Recognises a repeated request by its request id."""

import hashlib
import secrets

from google.protobuf.message import Message

from tablestream.infra.fields import check_request_id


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
