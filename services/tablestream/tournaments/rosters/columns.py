"""Decides which of a roster's columns hold the name, the rating, the club and the team."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.rosters.headings import Fit, Meaning, heading_key, meaning
from tablestream.tournaments.rosters.records import Record, tidy
from tablestream.tournaments.rosters.text import BadRoster

DETAILS = ("rating", "club", "team")
MAX_NAME_PARTS = 4

Column: TypeAlias = int | str
"""A column's number from 1, or its heading. 0 is no column."""

_ANSWERS = frozenset({"", "yes", "no", "y", "n", "true", "false", "maybe"})
_SAMPLE = 200


class BadColumns(BadRoster):
    """A roster that could be read with another choice of columns."""


@dataclass(frozen=True, slots=True)
class Choice:
    """What the organiser has said about a file. What they haven't is worked out."""

    name: Sequence[Column] = ()
    details: Mapping[str, Column] = field(default_factory=dict)
    header_line: int | None = None
    sheet: str = ""
    encoding: str | None = None

    def headings(self) -> list[str]:
        """Return the columns that were given by heading."""
        return [c for c in (*self.name, *self.details.values()) if isinstance(c, str) and not c.isdecimal()]


@dataclass(slots=True)
class Columns:
    """The places of the columns in use, from 0. `guessed` are the details that only a loose heading speaks for."""

    name: list[int] = field(default_factory=list)
    details: dict[str, int] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)


def label(headings: Sequence[str], at: int) -> str:
    """Return how a message refers to a column."""
    return repr(headings[at][:60]) if headings[at] else f"column {at + 1}"


class ColumnFinder:
    """Chooses among the columns of one file."""

    def __init__(self, header: Record | None, headings: Sequence[str], body: Sequence[Record]) -> None:
        self._line = header.line if header else 0
        self._headings = headings
        self._body = body[:_SAMPLE]
        cells = header.cells if header else []
        self._meanings: dict[int, Meaning] = {at: found for at, cell in enumerate(cells) if (found := meaning(cell))}

    def fill(self, columns: Columns, choice: Choice, notes: list[str]) -> None:
        """Fill in `columns`, as far as that goes before `BadColumns` is raised."""
        if len(choice.name) > MAX_NAME_PARTS:
            raise BadColumns(f"A name may be joined from at most {MAX_NAME_PARTS} columns.")
        columns.name = [at for column in choice.name if (at := self._place(column)) is not None]
        columns.details = {k: at for k, column in choice.details.items() if (at := self._place(column)) is not None}
        chosen = [*columns.name, *columns.details.values()]
        if len(set(columns.name)) < len(columns.name):
            raise BadColumns("The name has the same column twice.")
        self._meanings = {at: found for at, found in self._meanings.items() if at not in chosen}
        for kind in (kind for kind in DETAILS if kind not in choice.details):
            places = self._surest(kind)
            if places and self._meanings[places[0]].fit is Fit.LOOSE:
                places = [at for at in places if not set(self._values(at)) <= _ANSWERS]
                columns.guessed.add(kind)
                if len(places) > 1:
                    notes.append(f"{self._both(places, kind)} Neither was used.")
                    continue
            if (at := self._only(places, kind)) is not None:
                columns.details[kind] = at
        columns.name = columns.name if choice.name else self._name()
        if not columns.name:
            why = f"No heading on line {self._line} stands for names" if self._line else "There is no header"
            raise BadColumns(
                "Choose the column of names."
                if choice.name
                else f"{why}. Choose the column of names, or add a header with a `name` column."
            )

    def _name(self) -> list[int]:
        if not self._line:
            filled = {at for record in self._body for at in record.filled()}
            return list(filled) if len(filled) == 1 else []
        # Some forms export a column "Name" of their own, which is empty, beside the question that asks for it.
        used = {at: found for at, found in self._meanings.items() if any(self._values(at))}
        if any(found.kind in ("name", "given", "family") for found in used.values()):
            self._meanings = used
        wholes, given, family = (self._surest(kind) for kind in ("name", "given", "family"))
        sure = bool(wholes) and self._meanings[wholes[0]].fit > Fit.LOOSE
        if not wholes or (given and family and not sure):
            parts = [at for places in (given, family) if (at := self._only(places, "name")) is not None]
            alias = None if parts else self._only(self._surest("alias"), "name")
            return parts if alias is None else [alias]
        self._only(wholes, "name")
        whole, others = wholes[0], given + family
        if self._meanings[whole].may_be_part and len(others) == 1 and not self._repeats(whole, others[0]):
            return [*given, whole, *family]
        return [whole]

    def _repeats(self, whole: int, part: int) -> bool:
        """Return whether most names in one column hold the other column's words already."""
        pairs = [(a, b) for a, b in zip(self._values(whole), self._values(part), strict=True) if b]
        return 2 * sum(f" {b} " in f" {a.replace(',', ' ')} " for a, b in pairs) >= len(pairs)

    def _values(self, at: int) -> list[str]:
        return [record.cell(at).casefold() for record in self._body]

    def _surest(self, kind: str) -> list[int]:
        fits = {at: found.fit for at, found in self._meanings.items() if found.kind == kind}
        best = max(fits.values(), default=None)
        return [at for at, fit in fits.items() if fit == best]

    def _only(self, places: Sequence[int], kind: str) -> int | None:
        if len(places) > 1:
            raise BadColumns(f"{self._both(places, kind)} Choose one, or rename the other.")
        return places[0] if places else None

    def _both(self, places: Sequence[int], kind: str) -> str:
        both = " and ".join(label(self._headings, at) for at in places[:2])
        return f"Line {self._line}: both {both} could be the `{kind}` column."

    def _place(self, column: Column) -> int | None:
        typed, count = tidy(str(column))[:500], len(self._headings)
        if typed.isdecimal() and len(typed) < 9 and int(typed) <= count:
            return int(typed) - 1 if int(typed) else None
        for key in (name_key, heading_key) if isinstance(column, str) and typed else ():
            places = [at for at, heading in enumerate(self._headings) if key(heading[:500]) == key(typed)]
            if len(places) > 1:
                raise BadColumns(f"Columns {places[0] + 1} and {places[1] + 1} are both {typed[:60]!r}. Give a number.")
            if places:
                return places[0]
        listed = ", ".join(f"{at} {heading[:60]!r}" for at, heading in enumerate(self._headings[:30], 1) if heading)
        raise BadColumns(f"There is no column {typed[:60]!r}. The columns are {listed or f'1 to {count}'}.")
