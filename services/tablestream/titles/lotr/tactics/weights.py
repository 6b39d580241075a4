"""Loads the network's learnt weights from weights.json, which scripts/lotr_trainer prints."""

from pathlib import Path

import msgspec


class _File(msgspec.Struct):
    """The file's format."""

    lanes: int
    """How many weights a row has."""
    scale: int
    """The whole number that stands for a weight of 1."""
    tables: dict[str, dict[str, str]]
    """Rows by network and table, with spaces between them. Each weight is two base64 digits, and 2,048 means 0."""


_STORED = msgspec.json.decode(Path(__file__).with_name("weights.json").read_bytes(), type=_File)
LANES, SCALE, TABLES = _STORED.lanes, _STORED.scale, _STORED.tables
