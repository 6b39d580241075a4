"""The names of moderation's own keys. They share a slot with its keys in `published.py`."""

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.redis.key_patterns import ANY_TAG, KeyPatterns
from tablestream.infra.redis.store import Store

_TAG = "moderation"
OPERATORS = "operators"
"""Stands where an app's id would, for all operators together."""

BACKUP_KEYS = KeyPatterns(
    transient=(r"\{moderation\}:erased:",), derived=(r"\{moderation\}:indexed$", ANY_TAG + ":spoken:")
)


def moderator_of(caller: Caller) -> str:
    """Return the name under which an app's or an operator's silences and reports are kept."""
    return caller.subject if caller.role is Role.APP else OPERATORS


def silences(store: Store, moderator: str) -> str:
    """A sorted set of the players whom an app, or the operators, have silenced."""
    return store.key(_TAG, "silences", moderator)


def report(store: Store, report_id: str) -> str:
    """A hash of a `Report`, its two texts, and each moderator's `ReportResolution`."""
    return store.key(_TAG, "report", report_id)


def inbox(store: Store, moderator: str, *, open_only: bool) -> str:
    """An index of the reports that went to an app, or to the operators. Each index is a sorted set of `TIME ID`."""
    return store.key(_TAG, "open-reports" if open_only else "reports", moderator)


def reports_by(store: Store, player_id: str) -> str:
    """An index of the reports that a player has made."""
    return store.key(_TAG, "reports-by", player_id)


def reports_from(store: Store, app_id: str) -> str:
    """An index of the reports that an app's users have made, or with no app's id all other players."""
    return store.key(_TAG, "reports-from", app_id or "players")


def reports_of(store: Store, player_id: str) -> str:
    """An index of the reports of a player's messages."""
    return store.key(_TAG, "reports-of", player_id)


def erased(store: Store, player_id: str) -> str:
    """A mark that stops a call which was under way from storing anything of a deleted player's."""
    return store.key(_TAG, "erased", player_id)


def indexed(store: Store) -> str:
    """A mark that lasts while the index of who has spoken where is whole."""
    return store.key(_TAG, "indexed")
