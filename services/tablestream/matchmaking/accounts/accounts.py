"""Makes and changes accounts, and tells the other services whose tokens are void."""

import hmac
import secrets
from collections.abc import Awaitable, Callable, Sequence

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent, AccountOrigin, StoredAccount, StoredCredential
from tablestream.api.v1 import players_pb2
from tablestream.infra.auth.revocations import DELETED
from tablestream.infra.errors import CommonReason
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.platform import Platform
from tablestream.matchmaking.accounts.account import ACCOUNT, DEVICE, new_credential, opens, owner_of
from tablestream.matchmaking.accounts.removals import publish, stage_deletion
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import NEVER_DUE, due_in, now

_ROTATION_RETRY_SECONDS = 600
_ANNOUNCE_SECONDS = 2
"""How long after a revocation or a ban any replica announces it, if the one that stored it hasn't."""


def _void_tokens(account: StoredAccount) -> AccountEvent:
    return AccountEvent(tokens_revoked=min(account.generation + 1, DELETED), stamp=due_in(_ANNOUNCE_SECONDS))


def _user_player_id(salt: bytes, user_id: str, number: int) -> str:
    key = salt + b"%d" % number if number else salt
    return f"p_{hmac.digest(key, user_id.encode(), 'sha256').hex()[:24]}"


class Accounts:
    """Creates and changes accounts. The servicer checks who may ask for what."""

    def __init__(self, platform: Platform, on_ban: Callable[[str], Awaitable[None]]) -> None:
        """`on_ban` is called at least once with the id of each account that is banned."""
        self._on_ban = on_ban
        self._journal = Journal(platform.store, ACCOUNT)
        self._revocations = platform.revocations

    async def find(self, account_id: str) -> StoredAccount | None:
        """Return an account, if it exists."""
        return await self._journal.get(account_id)

    async def get(self, account_id: str) -> StoredAccount:
        """Return an account."""
        account = await self.find(account_id)
        if account is None:
            raise MatchmakingReason.ACCOUNT_NOT_FOUND()
        return account

    async def create(
        self, account_id: str, origin: AccountOrigin, name: str, credential: str = "", *, name_locked: bool = False
    ) -> bool:
        """Make an account. Return False if one has this id already."""
        if origin.role == players_pb2.ACCOUNT_ROLE_APP:
            origin.salt = secrets.token_bytes(32)
        events = [AccountEvent(created=origin), AccountEvent(renamed=name)]
        if name_locked:
            events.append(AccountEvent(name_lock_set=True))
        if credential:
            events.append(AccountEvent(credential_set=StoredCredential(hash=digest(credential))))
        return await self._journal.append(ACCOUNT.blank(account_id), events) is not None

    async def user_of(self, app_id: str, user_id: str) -> str:
        """Return the first player id of an app's user. It is a keyed hash, so it can't confirm a guessed user id."""
        return _user_player_id((await self.get(app_id)).origin.salt, user_id, 0)

    async def successor(self, first: StoredAccount, user_id: str) -> tuple[str, StoredAccount | None]:
        """Return the present player id of a user whose first player was deleted, and the account if it exists yet.

        Each deletion leads on to the next of a series of ids, unless the last of the deleted players is banned.
        """
        salt, number = (await self.get(first.origin.app_id)).origin.salt, first.successors
        player_id = _user_player_id(salt, user_id, number)
        account = await self.find(player_id)
        while account is not None and account.deleted:
            following = await self.find(next_id := _user_player_id(salt, user_id, number + 1))
            if following is None and account.banned:
                break
            player_id, account, number = next_id, following, number + 1
        if account is not None and number > first.successors:
            await self._journal.append(first, [AccountEvent(succeeded=number)])  # It only shortens the next search.
        return player_id, account

    async def holder(self, credential: str) -> StoredAccount:
        """Return the account that a credential belongs to."""
        account = await self.find(owner_of(credential))
        if account is None or not opens(account, credential):
            raise MatchmakingReason.CREDENTIAL_INVALID()
        return account

    async def rename(
        self, account_id: str, name: str, *, by_app: bool = False, lock: bool | None = None
    ) -> StoredAccount:
        """Give an account another name, unless `name` is empty. Its app may also lock the name, or unlock it."""

        def decide(account: StoredAccount) -> list[AccountEvent]:
            if account.deleted:
                raise CommonReason.PLAYER_DELETED()
            events = [AccountEvent(renamed=name)] * (name not in ("", account.display_name))
            if events and account.name_locked and not by_app:
                raise MatchmakingReason.NAME_LOCKED()
            return events + [AccountEvent(name_lock_set=bool(lock))] * (lock not in (None, account.name_locked))

        return await self._change(account_id, decide)

    async def rotate(self, old: str, request_id: str) -> tuple[StoredAccount, str]:
        """Replace a credential.

        The same request works again for a while, so a lost answer doesn't lock the owner out.
        """
        if old.startswith(DEVICE):
            raise MatchmakingReason.CREDENTIAL_INVALID("A device's credential can't replace the account's own.")
        account_id, retry_hash = owner_of(old), digest(old, request_id) if request_id else b""
        new = new_credential(account_id)

        def decide(account: StoredAccount) -> list[AccountEvent]:
            before = account.credential
            if opens(account, old):
                until = now(_ROTATION_RETRY_SECONDS)
            elif retry_hash and hmac.compare_digest(before.retry_hash, retry_hash) and now() < before.retry_until:
                until = before.retry_until
            else:
                raise MatchmakingReason.CREDENTIAL_INVALID()
            if account.banned:
                raise CommonReason.BANNED()
            after = StoredCredential(hash=digest(new), retry_hash=retry_hash, retry_until=until)
            return [AccountEvent(credential_set=after), _void_tokens(account)]

        if await self.find(account_id) is None:
            raise MatchmakingReason.CREDENTIAL_INVALID()
        return await self._change(account_id, decide), new

    async def set_credential(self, account_id: str, credential: str | None) -> StoredAccount:
        """Void an account's credential and tokens, and give it another credential or none."""

        def decide(account: StoredAccount) -> list[AccountEvent]:
            if credential and account.deleted:
                raise CommonReason.PLAYER_DELETED()
            if credential and account.origin.app_id:
                raise CommonReason.NOT_YOUR_USER("An app's user has no credential: only that app gets their tokens.")
            after = StoredCredential(hash=digest(credential)) if credential else StoredCredential()
            return [AccountEvent(credential_set=after), _void_tokens(account)]

        return await self._change(account_id, decide)

    async def revoke_tokens(self, account_id: str) -> None:
        """Void all of an account's tokens."""
        await self._change(account_id, lambda account: [_void_tokens(account)])

    async def set_ban(self, account_id: str, banned: bool, *, by_app: bool = False) -> StoredAccount:
        """Ban an account, or lift the ban. An operator's ban takes the place of an app's, and never the other way."""

        def decide(account: StoredAccount) -> list[AccountEvent]:
            if by_app and not banned and account.banned and not account.banned_by_app:
                raise MatchmakingReason.BANNED_BY_OPERATOR()
            changes = account.banned != banned or (account.banned_by_app and not by_app)
            return [AccountEvent(ban_set=banned, by_app=by_app, stamp=due_in(_ANNOUNCE_SECONDS))] * changes

        return await self._change(account_id, decide)

    async def delete(self, player_id: str, check_seconds: float) -> StoredAccount:
        """Remove an account's names and credential, and void its tokens. The rest is due for erasing in so long."""
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while not (account := await self.get(player_id)).deleted:
            commit = Commit(self._journal.store)
            stage_deletion(self._journal, commit, account, now(), now(_ANNOUNCE_SECONDS))
            commit.add("ZADD", self._journal.keys.index(keys.ERASING), now(check_seconds), player_id)
            if not await commit.run():
                await retry.pause()
        if account.stamp.due:
            await self._announce(account)
        return account

    async def mark_erased(self, player_id: str) -> None:
        """Note that nothing is left to erase of a deleted player."""
        await self._change(player_id, lambda account: [AccountEvent(erased=True)] * (not account.erased))

    async def sweep(self) -> None:
        """Publish the revocations and bans that a replica stored, but died before publishing."""
        await self._journal.sweep(self._announce, _ANNOUNCE_SECONDS)

    async def _change(
        self, account_id: str, decide: Callable[[StoredAccount], Sequence[AccountEvent]]
    ) -> StoredAccount:
        retry = ConflictRetry(MatchmakingReason.CONTENDED)
        while True:
            before = await self.get(account_id)
            if (after := await self._journal.append(before, decide(before))) is not None:
                break
            await retry.pause()
        if after.stamp.due:
            await self._announce(after)
        return after

    async def _announce(self, account: StoredAccount) -> None:
        """Publish a change that has been stored. It never gives up as CONTENDED, which says that nothing was."""
        retry = ConflictRetry()
        while True:
            await publish(self._journal.store, self._revocations, account)
            if account.banned:
                await self._on_ban(account.stamp.id)
            if await self._journal.append(account, [AccountEvent(announced=True, stamp=NEVER_DUE)]) is not None:
                return
            if not account.ever_banned:
                return  # A revocation can't undo a newer one, and the account is due until its latest is published.
            # What we published may have been stale, and have overwritten a newer state: publish the latest.
            await retry.pause()
            account = await self.get(account.stamp.id)
