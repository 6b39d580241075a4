"""An account's events, and the form of its credential."""

import hmac
import re
import secrets

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent, StoredAccount
from tablestream.api.v1 import players_pb2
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

_CREDENTIAL = re.compile(r"ts1\.([A-Za-z0-9_-]{1,64})\.[0-9a-f]{64}")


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


ACCOUNT = Kind(keys.ACCOUNT, keys.ACCOUNTS, StoredAccount, AccountEvent, _apply, lambda _: (), published=False)


def new_credential(account_id: str) -> str:
    """Return a credential. It has 256 random bits, so a fast hash protects it as well as a slow one would."""
    return f"ts1.{account_id}.{secrets.token_hex(32)}"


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
    )


def as_account(account: StoredAccount) -> players_pb2.Account:
    """Return what its owner and operators see."""
    return players_pb2.Account(
        id=account.stamp.id, display_name=account.display_name, role=account.origin.role, banned=account.banned
    )
