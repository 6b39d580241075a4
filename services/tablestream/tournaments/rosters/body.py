"""Tells the entrants' rows from the rest of what stands below a header: rules, repeated headers and other lists."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from tablestream.tournaments.rosters.headings import heading_key
from tablestream.tournaments.rosters.records import Record
from tablestream.tournaments.rosters.text import BadRoster

MAX_ROWS = 50_000
MAX_OTHER_ROWS = 10_000

_RULE = re.compile(r"([`~=_*:-]{3,}(csv)?)?")
"""An empty row, or one that is only a ruled line or a code fence."""
_NOT_PLAYING = re.compile(
    r"(wait(ing)?|reserves?|stand ?by) ?list|waiting|wait ?listed|reserves|substitutes|subs|alternates|stand ?by"
    r"|cancell?(ed|ations)|withdraw(n|als)|not (coming|playing|attending)|warteliste|liste d'attente|lista de espera"
)
_SECTION = re.compile(r"(group|division|section|pool|table) \w{1,2}|late (entries|entrants|sign ?ups)|juniors|seniors")


def entrant_records(records: Iterable[Record], header: Record | None, notes: list[str]) -> list[Record]:
    """Return the records that stand for entrants, and note what was left out or looks odd."""
    below, found = list(islice(records, MAX_ROWS + MAX_OTHER_ROWS + 1)), list[Record]()
    if len(below) > MAX_ROWS + MAX_OTHER_ROWS:
        raise BadRoster(f"Line {below[MAX_ROWS].line}: a roster may have at most {MAX_ROWS} entrants.")
    headings = {at: heading_key(header.cells[at]) for at in header.filled()} if header else {}
    ends, all_wide = header.last_line if header else 0, True
    for index, record in enumerate(below):
        filled = record.filled()
        if _RULE.fullmatch("".join(map(record.cell, filled))) or _repeats(record, filled, headings):
            continue
        after_gap, ends = record.line > ends + 1, record.last_line
        if len(filled) == 1 and index + 1 < len(below):
            text = record.cell(filled[0])
            key, start = heading_key(text), f"Line {record.line}: {text[:60]!r}"
            if found and _NOT_PLAYING.fullmatch(key) and (after_gap or "list" in key):
                notes.append(f"{start} starts another list, which was left out. To import it too, delete that line.")
                break
            if (after_gap or not found) and (text.endswith(":") or _SECTION.fullmatch(key)):
                notes.append(f"{start} was taken for a heading and left out. Those below it are entrants.")
                continue
            if after_gap and found and all_wide:
                notes.append(f"{start} was read as an entrant. If it is the heading of another list, delete it.")
        found.append(record)
        all_wide &= len(filled) > 1
        if len(found) > MAX_ROWS:
            raise BadRoster(f"Line {record.line}: a roster may have at most {MAX_ROWS} entrants.")
    return found


def _repeats(record: Record, filled: Sequence[int], headings: dict[int, str]) -> bool:
    return len(filled) == len(headings) and all(heading_key(record.cells[at]) == headings.get(at) for at in filled)
