"""A finished match as a message, and as a file."""

import json
from collections.abc import Sequence
from pathlib import Path

from google.protobuf import json_format
from google.protobuf.message import Message

from tablestream.api.envelope.v1.envelope_pb2 import MatchExport
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.domain.state import MatchState
from tablestream.errors import PlainError
from tablestream.infra.errors import check_format
from tablestream.infra.fields import check_id
from tablestream.rules.registry import load_title
from tablestream.rules.title import Title

EXPORT_FORMAT = 1
MAX_FILE_BYTES = 32 << 20


def build_export(state: MatchState, entries: Sequence[LogEntry]) -> MatchExport:
    """Return a finished match, whole."""
    return MatchExport(
        format_version=EXPORT_FORMAT,
        match=state.info,
        seed=state.seed,
        entries=[entry.record.entry for entry in entries],
        result=state.result,
    )


def typed_export(title: Title, export: MatchExport) -> Message:
    """Return an export as the title's own `MatchExport`."""
    return title.wire.message("MatchExport").FromString(export.SerializeToString())


def untyped_export(export: Message) -> MatchExport:
    """Return a title's `MatchExport` in the form that is the same for all titles."""
    return MatchExport.FromString(export.SerializeToString())


def write_export(export: Message, folder: Path) -> Path:
    """Write a title's `MatchExport` into a folder as protobuf JSON, named for the match. Return the file."""
    path = folder / f"{check_id('match.id', untyped_export(export).match.id)}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json_format.MessageToJson(export, indent=1) + "\n", "utf-8")
    except OSError as error:
        raise PlainError(f"Can't write {path}: {error.strerror}.") from None
    return path


def read_export(path: Path) -> tuple[Title, Message]:
    """Read a file of protobuf JSON: a `MatchExport`, or the `ExportMatchResponse` around one."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PlainError(f"Can't read {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise PlainError(f"{path} is larger than any export: the limit is {MAX_FILE_BYTES >> 20} MB.")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise PlainError(f"{path} is no export, or is cut short: it isn't JSON ({error}).") from None
    try:
        document = document.get("export", document)
        version = int(document.get("formatVersion") or document["format_version"])
        check_format(str(path), version, EXPORT_FORMAT)
        title = load_title(str(document["match"]["title"]))
    except (AttributeError, KeyError, TypeError, OverflowError, ValueError) as error:
        if isinstance(error, PlainError):
            raise
        raise PlainError(f"{path} is no export: it has no `formatVersion` or no `match.title`.") from None
    try:
        return title, json_format.ParseDict(document, title.wire.message("MatchExport")())
    except json_format.ParseError as error:
        cause = str(error).splitlines()[0][:300].rstrip(".")
        raise PlainError(f"{path} is damaged, or from a newer Tablestream: {cause}.") from None
