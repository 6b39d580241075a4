"""Checks of the kinds of field that many requests have."""

import re
import unicodedata

from google.protobuf.duration_pb2 import Duration

from tablestream.infra.errors import invalid
from tablestream.infra.look_alikes import draws_something

MAX_REQUEST_ID_BYTES = 128
DAY_MS = 86_400_000

_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# Controls, line breaks, surrogates, and overrides that reverse the text around them. Joiners stay: they are spelling.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_MOST_COMPOSED = 4
"""The most characters that Unicode composes into one."""


def check_id(field: str, value: str) -> str:
    """Return an id that is safe in a key, a path and a log line."""
    if not _ID.fullmatch(value):
        raise invalid(field, "must be 1 to 64 letters, digits, `-` or `_`")
    return value


def check_request_id(value: str) -> str:
    """Return a request id, which is any short text. Hash it before it goes into a key."""
    if len(value.encode()) > MAX_REQUEST_ID_BYTES:
        raise invalid("request_id", f"must be at most {MAX_REQUEST_ID_BYTES} bytes")
    return value


def check_text(field: str, value: str, max_characters: int) -> str:
    """Return one line of a person's text, in any script, trimmed and in Unicode's composed form."""
    if _UNPRINTABLE.search(value):
        raise invalid(field, "must not contain control characters")
    text = value.strip()
    # Composing takes quadratic time over a run of accents, so the length is checked before it too.
    if len(text) > _MOST_COMPOSED * max_characters or len(text := unicodedata.normalize("NFC", text)) > max_characters:
        raise invalid(field, f"must be at most {max_characters} characters")
    if not draws_something(text):
        raise invalid(field, "must not be empty or invisible" if text else "must not be empty")
    return text


def check_duration(field: str, value: Duration, least_ms: int, most_ms: int) -> int:
    """Return a duration in milliseconds."""
    milliseconds = value.seconds * 1000 + value.nanos // 1_000_000
    if not (least_ms <= milliseconds <= most_ms and 0 <= value.nanos < 1_000_000_000 and value.seconds >= 0):
        raise invalid(field, f"must be from {least_ms / 1000:g} to {most_ms // 1000} seconds")
    return milliseconds
