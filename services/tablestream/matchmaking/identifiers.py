"""Makes ids and codes, and recognises a repeated request."""

import secrets

from google.protobuf.message import Message

from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.idempotency import fingerprint

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that is mistaken for another when read out.
_CODE_LENGTH = 10


def check_repeat(first: bytes, request: Message) -> None:
    """Refuse a request that has the id of an earlier one, whose fingerprint is `first`, but other content."""
    if first != fingerprint(request):
        raise CommonReason.REQUEST_ID_REUSED()


def new_code() -> str:
    """Return a code for people to pass on."""
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def check_code(field: str, typed: str) -> str:
    """Return a code as it is stored, however it was typed."""
    code = typed.strip().upper()
    if len(code) != _CODE_LENGTH or not (code.isascii() and code.isalnum()):
        raise invalid(field, f"must be {_CODE_LENGTH} letters and digits")
    return code
