"""Reads variables from the environment and from a `.env` file, as people and their editors write them."""

import io
import json
import os
import re
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from tablestream.errors import PlainError

_FILE = Path(".env")
_MAX_BYTES = 1 << 20
_QUOTES = ('""', "''", "“”", "‘’", "„“")
_PASTED = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None, "\x1a": None})


def given_variables(prefix: str) -> dict[str, str]:
    """Return every variable that has a value, by upper-case name. The environment goes before the file.

    A line that can't be read is an error if it sets a name with `prefix`. Any other may be meant for another program.
    """
    layers = (_file_variables(prefix), os.environ)
    pairs = ((name.upper(), _unquoted(value or "")) for layer in layers for name, value in layer.items())
    return {name: value for name, value in pairs if value}


def _unquoted(value: str) -> str:
    """`docker run --env-file` leaves quotes in place, and word processors curl them."""
    value = value.strip()
    return value[1:-1].strip() if len(value) > 1 and value[0] + value[-1] in _QUOTES else value


def _file_variables(prefix: str) -> dict[str, str | None]:
    ours = re.compile(rf"^[^#=\n]*?\b({prefix}\w*)", re.IGNORECASE | re.MULTILINE)
    readable = []
    for binding in parse_stream(io.StringIO(_text(), newline=None)):
        text, value = binding.original.string, binding.value
        whole = not binding.error and value is not None
        sound = whole and not re.search("[\n\ufffd]", (value or "").strip())
        # The names differ when an unclosed quote on an earlier line has swallowed ours.
        if (found := ours.search(text)) and not (sound and found[1] == binding.key):
            line = binding.original.line + text.count("\n", 0, found.start(1))
            raise PlainError(
                f"Line {line} of .env can't be read: write it as {found[1].upper()}=value, on one line, "
                "in UTF-8, and close any quotes on it or above it."
            )
        if whole:
            readable.append(text)
    return dotenv_values(stream=io.StringIO("\n".join(readable)))


def _text() -> str:
    try:
        # A virtual environment is often called .env too.
        if not (_FILE.is_file() or _FILE.is_fifo()):
            return ""
        with _FILE.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise PlainError(f"The file .env can't be read: {error.strerror}.") from None
    if len(content) > _MAX_BYTES:
        raise PlainError("The file .env is over 1 MiB, so it can't be a list of settings.")
    # A comment in a legacy encoding does no harm, so bytes that can't be decoded matter only in a value of ours.
    # Only the UTF forms are told apart, by the first bytes: a guess from statistics could change a secret unnoticed.
    text = content.decode(json.detect_encoding(content), errors="replace").translate(_PASTED)
    if "\0" in text.rstrip("\0"):
        raise PlainError("The file .env can't be read: it mixes encodings, or isn't text. Save it as UTF-8.")
    return text.rstrip("\0")
