"""Page sizes and page tokens. A token holds a cursor: the place in a list at which the next page starts."""

import base64
import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from tablestream.infra.errors import invalid

T = TypeVar("T")

_MAX_TOKEN_LENGTH = 256
_OFFSET = re.compile("[0-9]{1,9}")


def check_page_size(value: int, most: int) -> int:
    """Return how many items a page holds: 50 if the caller didn't say, and never more than `most`."""
    if value < 0:
        raise invalid("page_size", "must not be negative")
    return min(value or 50, most)


def token_for(cursor: str, scope: str) -> str:
    """Return an opaque token that only the list named `scope` accepts."""
    return base64.urlsafe_b64encode(_checksum(cursor, scope) + cursor.encode()).decode().rstrip("=")


def cursor_in(token: str, scope: str | re.Pattern[str]) -> str:
    """Return a token's cursor, or "" for the first page.

    A list whose tokens are bare cursors gives their pattern as its scope. New lists use `token_for`.
    """
    if not token:
        return ""
    if not isinstance(scope, str):
        if scope.fullmatch(token):
            return token
    else:
        with suppress(ValueError):
            data = base64.urlsafe_b64decode(token[:_MAX_TOKEN_LENGTH] + "==")
            if data[:4] == _checksum(cursor := data[4:].decode("ascii"), scope):
                return cursor
    raise invalid("page_token", "must be the `next_page_token` of the same list")


def page_of(items: Sequence[T], size: int, token: str) -> tuple[Sequence[T], str]:
    """Return a page of a list that is in memory, and the next page's token."""
    start = int(cursor_in(token, _OFFSET) or 0)
    return items[start : start + size], str(start + size) if start + size < len(items) else ""


def _checksum(cursor: str, scope: str) -> bytes:
    return hashlib.blake2b(f"{scope}\n{cursor}".encode(), digest_size=4).digest()
