"""Recreates the states and indexes of accounts, tables, tickets and running matches from their streams."""

from tablestream.api.v1.players_pb2 import ACCOUNT_ROLE_APP
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.accounts.account import ACCOUNT
from tablestream.matchmaking.matches.launcher import LISTING
from tablestream.matchmaking.queue.ticket import TICKET
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.rebuild import rebuild_kind
from tablestream.matchmaking.tables.table import TABLE


async def app_ids(store: Store) -> list[str]:
    """Return the id of every app. It reads all accounts."""
    journal = Journal(store, ACCOUNT)
    accounts = (journal.parse(data) async for _, data in store.redis.hscan_iter(journal.keys.states(), count=1000))
    return sorted({account.stamp.id async for account in accounts if account.origin.role == ACCOUNT_ROLE_APP})


async def rebuild(store: Store) -> dict[str, int]:
    """Return how many there are of each. Replicas may go on serving meanwhile."""
    return {
        "accounts": await rebuild_kind(Journal(store, ACCOUNT)),
        "tables": await rebuild_kind(Journal(store, TABLE)),
        "tickets": await rebuild_kind(Journal(store, TICKET)),
        "running matches": await rebuild_kind(Journal(store, LISTING)),
    }
