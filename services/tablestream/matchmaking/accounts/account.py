"""An account's events, and the form of its credential."""

import hmac
import re
import secrets
from collections.abc import Iterator

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent, StoredAccount
from tablestream.api.v1 import players_pb2
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.app_events import EventType
from tablestream.infra.auth.callers import Role
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.look_alikes import draws_something, look_alike_key
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.kind import Kind

ROLES = {
    players_pb2.ACCOUNT_ROLE_PLAYER: Role.PLAYER,
    players_pb2.ACCOUNT_ROLE_APP: Role.APP,
    players_pb2.ACCOUNT_ROLE_ORGANISER: Role.ORGANISER,
    players_pb2.ACCOUNT_ROLE_OPERATOR: Role.OPERATOR,
}

DEVICE = "tsd1."
"""How the credential of one device starts. An account's own starts with `ts1.`."""

_CREDENTIAL = re.compile(r"tsd?1\.([A-Za-z0-9_-]{1,64})\.[0-9a-f]{64}")


def _apply(account: StoredAccount, event: AccountEvent) -> None:
    match event.WhichOneof("kind"):
        case "created":
            account.origin.CopyFrom(event.created)
        case "renamed":
            account.display_name = event.renamed
        case "credential_set":
            account.credential.CopyFrom(event.credential_set)
        case "tokens_revoked":
            account.generation = event.tokens_revoked
        case "ban_set":
            account.banned = event.ban_set
            account.ever_banned |= event.ban_set
            account.banned_by_app = event.ban_set and event.by_app
            account.ban_changed = event.stamp.time
        case "name_lock_set":
            account.name_locked = event.name_lock_set
        case "deleted":
            account.deleted = event.deleted
        case "erased":
            account.erased = event.erased
        case "succeeded":
            account.successors = event.succeeded


def _app_events(before: StoredAccount, after: StoredAccount) -> Iterator[AppEvent]:
    happened = {
        EventType.PLAYER_BANNED: after.banned and not before.banned,
        EventType.PLAYER_UNBANNED: before.banned and not after.banned,
        EventType.PLAYER_DELETED: after.deleted and not before.deleted,
    }
    for kind, did in happened.items():
        if did and after.origin.app_id:
            yield AppEvent(type=kind, app_id=after.origin.app_id, player_id=after.stamp.id)


ACCOUNT = Kind(
    keys.ACCOUNT,
    keys.ACCOUNTS,
    StoredAccount,
    AccountEvent,
    _apply,
    lambda account: [keys.ERASING] if account.deleted and not account.erased else [],
    published=False,
    app_events=_app_events,
)


def new_credential(account_id: str, prefix: str = "ts1.") -> str:
    """Return a credential. It has 256 random bits, so a fast hash protects it as well as a slow one would."""
    return f"{prefix}{account_id}.{secrets.token_hex(32)}"


def owner_of(credential: str) -> str:
    """Return the id of the account that a credential claims to be for."""
    found = _CREDENTIAL.fullmatch(credential)
    if found is None:
        raise MatchmakingReason.CREDENTIAL_INVALID()
    return found[1]


def opens(account: StoredAccount, credential: str) -> bool:
    """Return whether this is the account's credential."""
    return hmac.compare_digest(account.credential.hash, digest(credential))


def as_player(account: StoredAccount) -> players_pb2.Player:
    """Return what anybody may know of a player. A stored name that draws nothing gives way to one made of the id."""
    origin = account.origin
    name = account.display_name if draws_something(account.display_name) else f"Player {account.stamp.id[-6:]}"
    return players_pb2.Player(
        id=account.stamp.id,
        display_name=name,
        bot_account=origin.bot_account,
        app_id=origin.app_id,
        look_alike_key=look_alike_key(name),
        name_locked=account.name_locked,
        deleted=bool(account.deleted),
    )


def as_account(account: StoredAccount) -> players_pb2.Account:
    """Return what its owner and operators see."""
    return players_pb2.Account(
        id=account.stamp.id,
        display_name=account.display_name,
        role=account.origin.role,
        banned=account.banned,
        banned_by_app=account.banned_by_app,
    )
