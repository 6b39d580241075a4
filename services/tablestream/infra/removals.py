"""Deletions and bans as lines of text, which are kept outside Redis so that a restore can apply them again."""

import re
from enum import StrEnum
from typing import NamedTuple, Self

FOLDER = "removals/"
"""In the archive, each removal is an empty object in this folder, and named by its text."""
KEPT_SINCE = FOLDER + "since/"
"""This folder has an empty object, named by the time from which engines have put removals in the archive."""

_ID = "[A-Za-z0-9_-]{1,64}"


class RemovalKind(StrEnum):
    """What happened to an account. The values are stored."""

    DELETED = "deleted"
    BANNED = "banned"
    BANNED_BY_APP = "banned-by-app"
    UNBANNED = "unbanned"


_TEXT = re.compile(rf"([0-9]{{1,18}})\.({'|'.join(RemovalKind)})\.({_ID})(?:\.({_ID}))?")


class Removal(NamedTuple):
    """A deletion, a ban or the lifting of one. It holds only ids and a time."""

    time: int
    """In microseconds since 1970."""
    kind: RemovalKind
    account_id: str
    app_id: str = ""

    def __str__(self) -> str:
        return ".".join(filter(None, (str(self.time), self.kind, self.account_id, self.app_id)))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Return the removal that a text stands for, if any."""
        found = _TEXT.fullmatch(text)
        return found and cls(int(found[1]), RemovalKind(found[2]), found[3], found[4] or "")
