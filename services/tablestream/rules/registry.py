"""Finds the installed titles."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from tablestream.errors import PlainError
from tablestream.rules.title import Title


class UnknownTitle(PlainError, ValueError):
    """No installed title has this id."""


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="tablestream.titles")}


def title_ids() -> list[str]:
    """Return the ids of the installed titles, in alphabetical order."""
    return sorted(_entry_points())


@cache
def load_title(title_id: str) -> Title:
    """Return an installed title."""
    point = _entry_points().get(title_id)
    if point is None:
        raise UnknownTitle(f"There is no title {title_id[:40]!r}. Installed: {', '.join(title_ids())}.")
    title: Title = point.load()
    return title


def all_titles() -> list[Title]:
    """Return every installed title."""
    return [load_title(title_id) for title_id in title_ids()]
