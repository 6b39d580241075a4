"""The options that several commands share, and the checks of what is typed for them."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from tablestream.errors import PlainError

MAX_OPTIONS = 32
USUAL_PLAYERS = 4

AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsJsonLine = Annotated[bool, typer.Option("--json", help="Print one line of JSON.")]
TitleOptions = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="One of the title's options.")]


class BadOptionFlag(PlainError, ValueError):
    """An `--option` flag that can't be read."""


def in_panel(panel: str, text: str, *names: str, **settings: Any) -> Any:
    """Return an option that `--help` lists under the heading `panel`."""
    return typer.Option(*names, help=text, rich_help_panel=panel, **settings)


def is_utf8(text: str | None) -> bool:
    """Return whether an argument's bytes were UTF-8. Others arrive as lone surrogates, which no message can carry."""
    return not re.search("[\ud800-\udfff]", text or "")


def check_text(**flags: str | None) -> None:
    """Refuse a flag whose bytes aren't UTF-8."""
    for flag, text in flags.items():
        if not is_utf8(text):
            raise PlainError(f"--{flag.replace('_', '-')} isn't valid UTF-8.")


def usual_players(seat_counts: Iterable[int]) -> int:
    """Return the number of seats for a command that was given none."""
    return min(seat_counts, key=lambda count: abs(count - USUAL_PLAYERS))


def parse_options(flags: list[str] | None) -> dict[str, str]:
    """Return repeated `--option NAME=VALUE` flags by name. Whether a title has them is for `Traits.setup` to say."""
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
