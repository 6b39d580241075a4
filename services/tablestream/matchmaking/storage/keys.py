"""The names of matchmaking's keys and channels.

Accounts share one hash tag. Tables, tickets and running matches share another, so that one script can take tickets
out of the queue and open their table.
"""

import re
from dataclasses import dataclass
from typing import TypeAlias

from tablestream.infra.redis.key_patterns import KeyPatterns
from tablestream.infra.redis.store import Store

ACCOUNTS = "accounts"
LOBBY = "lobby"

ACCOUNT, TABLE, TICKET, LISTING = "account", "table", "ticket", "match"
"""The kinds, as keys name them."""

BACKUP_KEYS = KeyPatterns(
    transient=(r"\{accounts\}:sign-in:",),  # A restore must not make a used code work again.
    derived=(r"\{(accounts|lobby)\}:[^:]+:(states$|index:)",),
)
ACCOUNT_EVENTS = re.compile(rb"\{accounts\}:account:events:(.+)")
"""Finds the id in the name of an account's stream, without the key prefix."""

Index: TypeAlias = tuple[str, ...]
"""Names a sorted set of ids, among the indexes of one kind."""

DUE: Index = ("due",)
ERASING: Index = ("erasing",)
"""Deleted players whose data may be left somewhere, by when to look. Release 0.1.0 would clear them from `DUE`."""
UPLOADS: Index = ("uploads",)
WAITING: Index = ("waiting",)
UNSEATED: Index = ("unseated",)


def open_tables(title: str = "") -> Index:
    """Public tables that can be joined: one title's, or all."""
    return ("open", title) if title else ("open",)


def watchable_tables(title: str = "") -> Index:
    """Public tables whose match is running and may be watched."""
    return ("watchable", title) if title else ("watchable",)


def open_of(account_id: str) -> Index:
    """The open tables that an account hosts or sits at."""
    return ("open-of", account_id)


def live_of(account_id: str) -> Index:
    """An account's tables, tickets or matches that aren't over."""
    return ("of", account_id)


def invited(player_id: str, host_id: str = "") -> Index:
    """The open tables at which a seat is reserved for a player: one host's, or all."""
    return ("invited", player_id, host_id) if host_id else ("invited", player_id)


def made_by(app_id: str) -> Index:
    """The tables that an app made and that aren't over."""
    return ("made-by", app_id)


def by_code(code: str) -> Index:
    """The table with an invitation code, or the ticket with a party code."""
    return ("code", code)


def sign_in_code(store: Store, code_hash: str) -> str:
    """Whom a sign-in code is for, until it is used or expires."""
    return store.key(ACCOUNTS, "sign-in", "code", code_hash)


def sign_in_codes(store: Store, player_id: str) -> str:
    """The hashes of a player's newest sign-in codes, by when they expire."""
    return store.key(ACCOUNTS, "sign-in", "of", player_id)


def devices(store: Store, player_id: str) -> str:
    """The hashes of the credentials of a player's devices, by when they expire."""
    return store.key(ACCOUNTS, "devices", player_id)


def rewrite_due(store: Store) -> str:
    """A sorted set with at most one member, scored by when Redis is to rewrite its append-only file."""
    return store.key(ACCOUNTS, "rewrite-due")


@dataclass(frozen=True)
class Keys:
    """The names of the keys of one kind of entity."""

    store: Store
    tag: str
    kind: str

    def events(self, identifier: str) -> str:
        """The stream of one entity's events, whose ids are its versions. All else is derived from these."""
        return self.store.key(self.tag, self.kind, "events", identifier)

    def states(self) -> str:
        """The hash of every entity's current state, by id."""
        return self.store.key(self.tag, self.kind, "states")

    def index(self, index: Index) -> str:
        """A sorted set of ids."""
        return self.store.key(self.tag, self.kind, "index", *index)

    def upload(self, identifier: str) -> str:
        """A table's uploaded fork, until its match exists."""
        return self.store.key(self.tag, self.kind, "upload", identifier)

    def channel(self) -> str:
        """Where each new state is published."""
        return self.store.key(self.tag, self.kind, "news")
