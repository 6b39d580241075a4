"""Turns a roster's bytes into text."""

import codecs
import re
import unicodedata

from tablestream.errors import PlainError

MAX_BYTES = 4_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_LEGACY = ("cp1252", "mac_roman")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PUNCTUATION = frozenset("\u00a0’‘“”–—°€£")


class BadRoster(PlainError, ValueError):
    """A roster that can't be read for certain."""


def decode_roster(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, and the name of its encoding if that had to be inferred from how the names look."""
    if len(data) > MAX_BYTES:
        raise BadRoster(f"A roster may have at most {MAX_BYTES // 1_000_000} MB.")
    if data.startswith(_WORKBOOKS):
        raise BadRoster("This is a workbook. Save its sheet as CSV, and give that file.")
    encoding = encoding or next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and data[:200].count(0) > len(data[:200]) // 8:
        encoding = "utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"
    try:
        return data.decode(encoding or "utf-8").removesuffix("\x1a"), ""
    except LookupError:
        raise BadRoster(f"There is no encoding called {encoding!r}.") from None
    except UnicodeError as error:
        line = len(re.findall(rb"\r\n|\r|\n", data[: getattr(error, "start", 0)])) + 1
    readings = {name: text for name in _LEGACY if not encoding and _looks_right(text := data.decode(name, "replace"))}
    # Valid UTF-8 beside other bytes means that two files were pasted together, and no one reading is right.
    if len(readings) != 1 or not data.decode("utf-8", "ignore").isascii():
        raise BadRoster(
            f"Line {line} isn't {encoding or 'UTF-8'}. Save the file as CSV UTF-8, or name its encoding, "
            "as in --encoding cp1250."
        )
    name, text = readings.popitem()
    return text.removesuffix("\x1a"), name


def _looks_right(text: str) -> bool:
    """A wrong Western encoding shows as symbols, capitals within words, or words made only of accented letters."""
    if not all(c.isascii() or c in _PUNCTUATION or unicodedata.category(c) in ("Ll", "Lu") for c in text):
        return False
    inner = re.findall(r"(?<=[a-z])[^\0-\x7f]|(?<=[A-Z])[^\0-\x7f](?=[a-z])", text)
    return not any(map(str.isupper, inner)) and not re.search(r"[^\0-\x7f]{4}|[A-Za-z][‘“”°€£][a-z]", text)
