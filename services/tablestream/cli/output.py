"""Prints a command's answer: as sentences, or as a table, CSV or JSON."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from tablestream.cli.spreadsheet import Cell, print_csv, print_table, printable
from tablestream.errors import PlainError


def say(line: str) -> None:
    """Print a line that may hold users' text, whatever the terminal can show."""
    print(printable(line).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)


def warn(warnings: Iterable[str]) -> None:
    """Print a server's warnings to standard error."""
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def to_dict(message: Message) -> dict[str, Any]:
    """Return a message as JSON's values, with the field names of its proto."""
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def print_json(message: Message) -> None:
    """Print a message on one line."""
    print(json.dumps(to_dict(message)), flush=True)


def one_format(as_csv: bool, as_json: bool) -> None:
    """Refuse two formats at once."""
    if as_csv and as_json:
        raise PlainError("Give --csv or --json, not both.")


def print_rows(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], whole: Message, as_csv: bool, as_json: bool, title: str = ""
) -> None:
    """Print the rows as a table or CSV, or the `whole` message that they come from as JSON."""
    one_format(as_csv, as_json)
    if as_json:
        print_json(whole)
    elif as_csv:
        print_csv(header, rows)
    else:
        print_table(header, rows, title)
