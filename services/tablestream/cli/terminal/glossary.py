"""Looks up cards and other pieces in a title's catalogue."""

from collections.abc import Iterator

import msgspec

from tablestream.rules import Value


def explain(catalogue: Value, word: str) -> list[str]:
    """Return `name: description` for every piece whose name holds `word`; failing that, whose description does."""
    entries, word = dict.fromkeys(_described(catalogue)), word.casefold()
    found = [entry for entry in entries if word in entry[0].casefold()]
    return [": ".join(entry) for entry in found or [entry for entry in entries if word in entry[1].casefold()]]


def _described(value: object) -> Iterator[tuple[str, str]]:
    name, description = getattr(value, "name", None), getattr(value, "description", None)
    if isinstance(name, str) and isinstance(description, str) and description:
        yield name, description
    parts = msgspec.structs.astuple(value) if isinstance(value, Value) else value
    for part in parts if isinstance(parts, tuple) else ():
        yield from _described(part)
