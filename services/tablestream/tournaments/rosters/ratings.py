"""Reads a column of ratings, whichever way its numbers are written."""

import re
import unicodedata
from collections.abc import Sequence

from tablestream.tournaments.rosters.text import BadRoster

NOTHING = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "null", "none", "nan", "unrated"})
"""What people write in a cell that they have no value for."""

_NUMBERS = {
    point: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{group}]\d{{3}})+|\d+)([{point}]\d*)?|[{point}]\d+)(e[+-]?\d\d?)?", re.A
    )
    for point, group in (".,", ",.")
}
_HIGHEST_ELO = 4000


def read_ratings(cells: Sequence[tuple[int, str]], point_is_likely: bool, notes: list[str]) -> list[float | None]:
    """Read lines' cells with a decimal point and with a decimal comma, and take the reading that fits them all.

    Where both fit and differ, the file is refused, unless a `point_is_likely` and no comma could well be a decimal one.
    """
    readings = {point: [_number(cell, point) for _, cell in cells] for point in ".,"}
    given = [at for at, (_, cell) in enumerate(cells) if cell.casefold() not in NOTHING]
    failures = {point: [at for at in given if values[at] is None] for point, values in readings.items()}
    if all(failures.values()):
        line, cell = cells[min(failures.values(), key=len)[0]]
        raise BadRoster(f"Line {line}: the rating {cell[:40]!r} isn't a number like the others. Mend it, or clear it.")
    assumed = ""
    for at in () if any(failures.values()) else given:
        (line, cell), with_point, with_comma = cells[at], readings["."][at] or 0, readings[","][at] or 0
        if with_point == with_comma or (point_is_likely and abs(with_point) < abs(with_comma)):
            continue
        if not (point_is_likely and 0 < with_point < _HIGHEST_ELO):
            one, other = sorted((with_point, with_comma))
            raise BadRoster(
                f"Line {line}: the rating {cell!r} could be {one:g} or {other:g}. "
                "Write it with no thousands separator, or with other than three decimals."
            )
        assumed = assumed or f"Line {line}: the rating {cell!r} was read as {with_point:g}, not as {with_comma:g}."
    notes += filter(None, [assumed])
    return readings["," if failures["."] else "."]


def _number(cell: str, point: str) -> float | None:
    plain = unicodedata.normalize("NFKC", cell[:60]).replace("\u2212", "-").lower()
    plain = re.sub(r"^'|(?<=\d)[ '’](?=\d{3})", "", plain)
    if len(plain) > 30 or not _NUMBERS[point].fullmatch(plain):
        return None
    return float(plain.replace("," if point == "." else ".", "").replace(",", "."))
