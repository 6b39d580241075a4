"""Reads a table's options from repeated `--option NAME=VALUE` flags."""

from tablestream.errors import PlainError

MAX_OPTIONS = 32


class BadOptionFlag(PlainError, ValueError):
    """An `--option` flag that can't be read."""


def parse_options(flags: list[str] | None) -> dict[str, str]:
    """Return the options by name. Whether a title has them is for its `Traits.setup` to say."""
    if len(flags or ()) > MAX_OPTIONS:
        raise BadOptionFlag(f"Give --option at most {MAX_OPTIONS} times.")
    options: dict[str, str] = {}
    for flag in flags or ():
        name, _, value = (part.strip() for part in flag.partition("="))
        if not name or not value:
            raise BadOptionFlag(f"Write --option as NAME=VALUE, not {flag[:40]!r}.")
        # Bytes that aren't UTF-8 arrive as lone surrogates, which no message can carry.
        if not (name + value).isprintable():
            raise BadOptionFlag(f"The option {flag[:40]!r} holds a character that isn't printable.")
        if options.setdefault(name, value) != value:
            raise BadOptionFlag(f"The option {name[:40]!r} is given twice, with different values.")
    return options
