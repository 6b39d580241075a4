"""Sign-in codes, and the credentials of the devices that have redeemed one.

Both expire, so they are kept beside an account's stream and not in it. Each is bound to the generations of its
player's tokens and their app's, so whatever voids those voids it too, with no write.
"""

from contextlib import suppress

from redis.exceptions import OutOfMemoryError

from tablestream.api.store.v1.matchmaking_pb2 import StoredAccount
from tablestream.infra.auth.callers import Caller
from tablestream.infra.errors import CommonReason
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.accounts.account import ACCOUNT, DEVICE, ROLES, new_credential, owner_of
from tablestream.matchmaking.accounts.settings import AccountSettings
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.identifiers import check_code, new_code
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import now

MAX_CODES = 5
MAX_DEVICES = 10


def caller_for(account: StoredAccount, app: Caller | None = None) -> Caller:
    """Return whom a new token of an account stands for."""
    if account.banned:
        raise CommonReason.BANNED()
    if account.deleted:
        raise CommonReason.PLAYER_DELETED()
    return Caller(ROLES[account.origin.role], account.stamp.id, account.generation, app=app)


def _generations(account: StoredAccount, app: StoredAccount | None) -> str:
    return f"{account.generation} {app.generation if app else 0}"


def _grant(account: StoredAccount, app: StoredAccount | None) -> bytes:
    """Return what is stored under a code. It has the times of bans, so that lifting one doesn't revive the code."""
    return f"{account.stamp.id} {_generations(account, app)} {account.ban_changed} {app and app.ban_changed}".encode()


class Devices:
    """Signs players in on other devices, and out again."""

    def __init__(self, store: Store, settings: AccountSettings) -> None:
        self._store = store
        self._settings = settings
        self._accounts = Journal(store, ACCOUNT)

    async def create_code(self, player_id: str) -> tuple[str, int]:
        """Return a new code and when it expires. It takes the place of the oldest, if the player has too many."""
        account, app = await self._with_app(player_id, MatchmakingReason.ACCOUNT_NOT_FOUND)
        code, expires = new_code(), now(self._settings.sign_in_code_seconds)
        code_hash, listed = digest(code).hex(), keys.sign_in_codes(self._store, player_id)
        commit = Commit(self._store)
        commit.add("SET", keys.sign_in_code(self._store, code_hash), _grant(account, app), "PXAT", expires // 1000)
        for old in await self._store.redis.zrange(listed, 0, -MAX_CODES):
            commit.add("DEL", keys.sign_in_code(self._store, old.decode()))
            commit.add("ZREM", listed, old)
        commit.add("ZADD", listed, expires, code_hash)
        commit.add("PEXPIREAT", listed, expires // 1000)
        await commit.run()
        return code, expires

    async def redeem(self, typed: str, *, validate_only: bool) -> tuple[StoredAccount, Caller, str]:
        """Use a code up. Return its player, whom their token stands for, and the new device's credential."""
        code_hash = digest(check_code("code", "".join(typed.replace("-", " ").split()))).hex()
        key, refusal = keys.sign_in_code(self._store, code_hash), MatchmakingReason.SIGN_IN_CODE_INVALID
        if (grant := await self._store.redis.get(key)) is None:
            raise refusal()
        account, app = await self._with_app(grant.split()[0].decode(), refusal)
        if grant != _grant(account, app):
            raise refusal()
        caller = caller_for(account, app and caller_for(app))
        if validate_only:
            return account, caller, ""
        credential, commit = new_credential(caller.subject, DEVICE), Commit(self._store)
        commit.expect_key(key)
        self._keep(commit, caller.subject, digest(_generations(account, app), credential))
        commit.add("ZREMRANGEBYRANK", keys.devices(self._store, caller.subject), 0, -MAX_DEVICES - 1)
        commit.add("ZREM", keys.sign_in_codes(self._store, caller.subject), code_hash)
        commit.add("DEL", key)
        if not await commit.run():
            raise refusal()
        return account, caller, credential

    async def refresh(self, credential: str) -> tuple[StoredAccount, Caller]:
        """Keep a device signed in. Return its player, and whom their token stands for."""
        account, app, member = await self._find(credential)
        caller, commit = caller_for(account, app and caller_for(app)), Commit(self._store)
        self._keep(commit, caller.subject, member, "XX")
        with suppress(OutOfMemoryError):  # Players can sign in to a full store.
            await commit.run()
        return account, caller

    async def sign_out(self, credential: str) -> StoredAccount:
        """End one device's credential, and return its player."""
        account, _, member = await self._find(credential)
        commit = Commit(self._store)
        commit.add("ZREM", keys.devices(self._store, account.stamp.id), member)
        await commit.run()
        return account

    async def expiries(self, player_id: str) -> list[int]:
        """Return when each of the credentials that are stored for a player's devices expires."""
        found = await self._store.redis.zrange(keys.devices(self._store, player_id), 0, -1, withscores=True)
        return [int(score) for _, score in found]

    async def erase(self, player_id: str) -> None:
        """Remove the hashes of all of a player's codes and devices."""
        listed, commit = keys.sign_in_codes(self._store, player_id), Commit(self._store)
        for code_hash in await self._store.redis.zrange(listed, 0, -1):
            commit.add("DEL", keys.sign_in_code(self._store, code_hash.decode()))
        commit.add("DEL", listed)
        commit.add("DEL", keys.devices(self._store, player_id))
        await commit.run()

    def _keep(self, commit: Commit, player_id: str, member: bytes, *flags: str) -> None:
        key, expires = keys.devices(self._store, player_id), now(self._settings.device_idle_seconds)
        commit.add("ZADD", key, *flags, expires, member)
        commit.add("PEXPIREAT", key, expires // 1000)

    async def _find(self, credential: str) -> tuple[StoredAccount, StoredAccount | None, bytes]:
        account, app = await self._with_app(owner_of(credential), MatchmakingReason.CREDENTIAL_INVALID)
        key, member = keys.devices(self._store, account.stamp.id), digest(_generations(account, app), credential)
        if float(await self._store.confirmed(key, "ZSCORE", key, member) or 0) <= now():
            raise MatchmakingReason.CREDENTIAL_INVALID()
        return account, app, member

    async def _with_app(self, player_id: str, refusal: MatchmakingReason) -> tuple[StoredAccount, StoredAccount | None]:
        account = await self._accounts.get(player_id)
        if account is None or account.deleted:
            raise refusal()
        return account, await self._accounts.get(account.origin.app_id) if account.origin.app_id else None
