"""Turns a roster's bytes into text."""

import codecs
import re

import chardet

from tablestream.errors import PlainError

MAX_BYTES = 4_000_000

_CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
_WESTERN = ("cp1252", "mac-roman")
# A few names are little evidence. With a second Latin code page on this list, Western rosters are misread more often.
_GUESSED = (
    *("utf-16-le", "utf-16-be", *_WESTERN),
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5"),
)
# Python's own codecs, which take quadratic time or yield lone surrogates.
_NOT_FOR_FILES = ("punycode", "idna", "utf-7", "unicode-escape", "raw-unicode-escape")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class BadRoster(PlainError, ValueError):
    """A roster that can't be read for certain."""


def check_size(data: bytes) -> None:
    """Refuse a file that is too large."""
    if len(data) > MAX_BYTES:
        raise BadRoster(f"A roster may have at most {MAX_BYTES // 1_000_000} MB.")


def is_workbook(data: bytes) -> bool:
    """Return whether a file starts as a workbook does, whatever it is called."""
    return data.startswith(_WORKBOOKS)


def decode_roster(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, and the name of its encoding if that is a guess."""
    # chardet names no encoding for what looks binary, such as a roster whose title starts with "BM".
    name = encoding or _detect(data) or "utf-8"
    if not encoding and name in _WESTERN and not data.decode("utf-8", "ignore").isascii():
        name = "utf-8"  # Two files were pasted together, so no encoding is right. This names the first bad line.
    try:
        if codecs.lookup(name).name in _NOT_FOR_FILES:
            raise LookupError
        return data.decode(name).removesuffix("\x1a"), name if name in _GUESSED and not encoding else ""
    except UnicodeError as error:
        line = len(re.findall(rb"\r\n|\r|\n", data[: getattr(error, "start", 0)])) + 1
        raise BadRoster(
            f"Line {line} isn't {encoding or name.upper()}. Save the file as CSV UTF-8, or name its encoding, "
            "as in --encoding cp1250."
        ) from None
    except (LookupError, ValueError):
        raise BadRoster(f"There is no encoding called {encoding!r}.") from None


def _detect(data: bytes) -> str | None:
    candidates = _CERTAIN + _GUESSED
    return chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=candidates, compat_names=False)["encoding"]
