"""What a deletion or a ban does to an account's stream, when it is asked for and again after a restore."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import structlog

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent, AccountOrigin, EventStamp, StoredAccount
from tablestream.api.v1.players_pb2 import ACCOUNT_ROLE_PLAYER
from tablestream.infra.auth.revocations import DELETED, Revocations
from tablestream.infra.ports import DELETED_NAME
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.infra.removals import Removal, RemovalKind
from tablestream.matchmaking.accounts.account import ACCOUNT
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import now

AccountJournal: TypeAlias = Journal[StoredAccount, AccountEvent]

_MOST_PADDING = 200
_log = structlog.get_logger()


def stage_deletion(
    journal: AccountJournal, commit: Commit, account: StoredAccount, time: int, due: int
) -> StoredAccount:
    """Add to a commit that an account's events give way to a few that hold only its id, its app and its ban."""
    origin = AccountOrigin(
        role=account.origin.role, bot_account=account.origin.bot_account, app_id=account.origin.app_id
    )
    events = [AccountEvent(created=origin, stamp=EventStamp(time=account.stamp.created or time))]
    if account.ever_banned:
        stamp = EventStamp(time=account.ban_changed or time)
        events += [
            AccountEvent(ban_set=each, by_app=account.banned_by_app, stamp=stamp) for each in (True, account.banned)
        ]
    stamp = EventStamp(time=time, due=due)
    events += [
        AccountEvent(renamed=DELETED_NAME, stamp=stamp),
        AccountEvent(tokens_revoked=DELETED, stamp=stamp),
        AccountEvent(deleted=time, stamp=stamp),
    ]
    # A writer that read the account a moment ago must find another version: a higher one, or one that is far lower.
    if account.stamp.version < _MOST_PADDING:
        events += [AccountEvent() for _ in range(account.stamp.version + 1 - len(events))]
    return journal.stage_replacement(commit, account, events)


def removals_of(account: StoredAccount) -> Iterator[Removal]:
    """Yield an account's deletion, and its latest ban or the lifting of it."""
    who = account.stamp.id, account.origin.app_id
    if account.deleted:
        yield Removal(account.deleted, RemovalKind.DELETED, *who)
    if account.ever_banned:
        ban = RemovalKind.BANNED_BY_APP if account.banned_by_app else RemovalKind.BANNED
        yield Removal(account.ban_changed, ban if account.banned else RemovalKind.UNBANNED, *who)


async def publish(store: Store, revocations: Revocations, account: StoredAccount) -> None:
    """Tell the other services which of an account's tokens are void, and whether it is banned or deleted."""
    if account.generation:
        await revocations.revoke(account.stamp.id, account.generation)
    if account.ever_banned:
        await revocations.set_banned(account.stamp.id, account.banned)
    if removals := [str(each) for each in removals_of(account)]:
        await store.confirmed(published.removals(store), "SADD", published.removals(store), *removals)
    for removal in removals:
        _log.info("a deletion or a ban was published", removal=removal)


async def list_removals(store: Store) -> list[Removal]:
    """Return the removals of all accounts, oldest first. It reads every account."""
    journal, found = Journal(store, ACCOUNT), set[Removal]()
    async for _, data in store.redis.hscan_iter(journal.keys.states(), count=1000):
        account = journal.parse(data)
        if account.ever_banned and not account.ban_changed:  # Release 0.1.0 has the time only in the event.
            account = ACCOUNT.fold(ACCOUNT.blank(account.stamp.id), await journal.events(account.stamp.id))
        found.update(removals_of(account))
    return sorted(found)


async def apply_removals(store: Store, removals: Iterable[Removal]) -> list[Removal]:
    """Bring a restored store, on which no service runs, up to these removals. Return those that changed it."""
    journal, revocations, applied = Journal(store, ACCOUNT), Revocations(store), []
    latest = {(each.account_id, each.kind is RemovalKind.DELETED): each for each in sorted(removals)}
    for removal in sorted(latest.values()):
        if (account := await _apply(journal, removal)) is not None:
            await publish(store, revocations, account)
            applied.append(removal)
    return applied


async def _apply(journal: AccountJournal, removal: Removal) -> StoredAccount | None:
    account, commit = await journal.get(removal.account_id), Commit(journal.store)
    if account is None:
        if removal.kind is RemovalKind.UNBANNED or await journal.get(removal.app_id) is None:
            return None
        # An app's user who came after the backup would get the same id again, and so must find it deleted or banned.
        account = ACCOUNT.blank(removal.account_id)
        account.origin.role, account.origin.app_id = ACCOUNT_ROLE_PLAYER, removal.app_id
        account.ever_banned = account.banned = removal.kind is not RemovalKind.DELETED
        account.banned_by_app, account.ban_changed = removal.kind is RemovalKind.BANNED_BY_APP, removal.time
        account = stage_deletion(journal, commit, account, removal.time, now())
    elif removal.kind is RemovalKind.DELETED:
        if account.deleted or account.origin.role != ACCOUNT_ROLE_PLAYER:
            return None
        account = stage_deletion(journal, commit, account, removal.time, now())
    else:
        banned, by_app = removal.kind is not RemovalKind.UNBANNED, removal.kind is RemovalKind.BANNED_BY_APP
        if removal.time <= account.ban_changed or (banned, by_app) == (account.banned, account.banned_by_app):
            return None
        event = AccountEvent(ban_set=banned, by_app=by_app, stamp=EventStamp(due=now()))
        account = journal.stage(commit, account, [event], at=removal.time)
    await commit.run()
    return account
