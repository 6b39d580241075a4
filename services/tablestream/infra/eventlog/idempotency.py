"""Recognises a repeated request by its request id."""

import hashlib
import secrets

from google.protobuf.message import Message
from msgspec import Struct

from tablestream.infra.errors import CommonReason
from tablestream.infra.fields import check_request_id


class Receipt(Struct, frozen=True, gc=False):
    """Digests of a request's id and of its content, which are stored with what it did.

    The key is empty if it has no id. Each store's digests are a part of its format, so each makes its own.
    """

    key: bytes = b""
    content: bytes = b""

    def repeats(self, earlier_content: bytes | None) -> bool:
        """Given what is stored under the key, return whether this is a repeat. Refuse an id that is used again."""
        if earlier_content is not None and earlier_content != self.content:
            raise CommonReason.REQUEST_ID_REUSED()
        return earlier_content is not None


NO_RECEIPT = Receipt()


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
    Receipt(content=fingerprint(request)).repeats(first)
