"""Finds a roster's header among its first records, and with it a CSV file's separator."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.rosters.headings import NAME_KINDS, Fit, heading_key, meaning
from tablestream.tournaments.rosters.records import NO_SEPARATOR, Record, tidy
from tablestream.tournaments.rosters.text import BadRoster

HEADER_WITHIN = 50

_ROLES = ("player", "entrant", "participant", "competitor", "attendee")
"""Headings for names that are also answers to a form's questions."""


@dataclass(frozen=True, slots=True)
class Header:
    """How a file is laid out. With no `record`, it has no header."""

    separator: str
    record: Record | None


@dataclass(frozen=True, slots=True)
class _Candidate:
    separator: str
    record: Record
    name_at: int
    chosen: int
    """How many of the headings that the organiser typed it has."""
    kinds: int
    sure: bool
    """Its heading for names is a usual one, and not a phrase that could be a title."""


def find_header(readings: Mapping[str, Sequence[Record]], typed: Collection[str], line: int | None) -> Header:
    """Return the header, given the first records as each separator splits them.

    `typed` are the headings that the organiser named, and `line` is where they said that it is: 0 for nowhere.
    """
    if line:
        readings = {key: [r for r in records if r.line >= line] for key, records in readings.items()}
        readings = {key: records for key, records in readings.items() if records and records[0].line == line}
        if not readings:
            raise BadRoster(f"Line {line} can't be the header: it isn't one of the first {HEADER_WITHIN} filled rows.")
    if line != 0 and (named := named_header({k: r[:1] if line else r for k, r in readings.items()}, typed)):
        return named
    separator = _likeliest_separator(readings)
    records = readings.get(separator) or next(iter(readings.values()))
    return Header(separator, records[0] if line else None if line == 0 else _unnamed_header(records))


def named_header(readings: Mapping[str, Sequence[Record]], typed: Collection[str]) -> Header | None:
    """Return the first record that names most columns, among them the entrants' names. Above it may be a title."""
    keys = {name_key(heading) for heading in typed}
    candidates = [c for key, records in readings.items() for record in records if (c := _candidate(key, record, keys))]
    best = None
    for each in sorted(candidates, key=lambda c: (c.record.line, -len(c.record.cells))):
        if best is None or (_outranks(each, best) and not _is_entrant(each, best, readings[best.separator])):
            best = each
    return Header(best.separator if len(best.record.cells) > 1 else NO_SEPARATOR, best.record) if best else None


def _candidate(separator: str, record: Record, typed: Collection[str]) -> _Candidate | None:
    known = {at: found for at in record.filled() if (found := meaning(record.cells[at])) and found.kind != "other"}
    chosen = [at for at, cell in enumerate(record.cells) if typed and name_key(tidy(cell[:500])) in typed]
    names = [at for at, found in known.items() if found.kind in NAME_KINDS]
    if not names and not chosen:
        return None
    sure = any(known[at].fit > Fit.LOOSE for at in names)
    kinds = {found.kind for found in known.values()}
    return _Candidate(separator, record, (names or chosen)[0], len(chosen), len(kinds), sure)


def _outranks(later: _Candidate, earlier: _Candidate) -> bool:
    wider = len(later.record.filled()) > len(earlier.record.filled())
    if later.chosen != earlier.chosen:
        return later.chosen > earlier.chosen
    if later.sure:
        return not earlier.sure or later.kinds > earlier.kinds
    return wider and later.kinds >= earlier.kinds + earlier.sure


def _is_entrant(later: _Candidate, header: _Candidate, records: Sequence[Record]) -> bool:
    """Return whether a record goes on from a header with a person's name, whatever answers its other cells hold."""
    record = later.record
    if later.separator != header.separator:
        return False
    if not header.sure and (_holds_data(header.record) or heading_key(record.cells[later.name_at]) not in _ROLES):
        return False
    between = [each for each in records if header.record.line <= each.line < record.line]
    unbroken = sum(each.last_line - each.line + 1 for each in between) == record.line - header.record.line
    name, fits = record.cell(header.name_at), set(record.filled()) <= set(header.record.filled())
    return bool(between) and unbroken and fits and bool(name) and meaning(name) is None


def _likeliest_separator(readings: Mapping[str, Sequence[Record]]) -> str:
    split = {key: sum(len(record.cells) > 1 for record in records) for key, records in readings.items()}
    best = max(split, key=lambda key: (split[key], key != ","))
    # A few of a list's names may be written as in "Silva, João".
    words = all(re.fullmatch(r"[^\d@]+", cell) for record in readings[best] for cell in record.cells[1:])
    if not split[best] or (best == "," and words and 2 * split[best] <= len(readings[best])):
        return NO_SEPARATOR
    return best


def _unnamed_header(records: Sequence[Record]) -> Record | None:
    """Return a header with no heading for names: it has another known one, or words above numbers or addresses."""
    widest = max((len(record.filled()) for record in records), default=0)
    full = [record for record in records if len(record.filled()) > min(widest - 1, 1)]
    if not full or _holds_data(first := full[0]):
        return None
    # "No" heads a column of numbers, but is also an answer.
    known = any(meaning(cell) and tidy(cell).casefold() != "no" for cell in first.cells)
    typed = widest > 1 and len(full) > 1 and len(first.filled()) == widest and all(map(_holds_data, full[1:]))
    return first if known or typed else None


def _holds_data(record: Record) -> bool:
    return any(re.fullmatch(r"\d[\d .,:/-]*|[^ @]+@[^ @]+", record.cell(at)) for at in record.filled())
