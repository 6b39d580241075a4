"""The directory of players, and for whom a caller may act."""

from collections.abc import Iterable

from tablestream.api.store.v1.matchmaking_pb2 import StoredAccount
from tablestream.api.v1.players_pb2 import ACCOUNT_ROLE_PLAYER, Account, Player
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.fields import check_id
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.accounts.account import ACCOUNT, as_account, as_player
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.storage.journal import Journal


class Players:
    """Reads accounts. Changing them is for `Accounts`."""

    def __init__(self, store: Store) -> None:
        self._accounts = Journal(store, ACCOUNT)

    async def find(self, ids: Iterable[str]) -> dict[str, Player]:
        """Return players by id, in the order asked for. Unknown ids, and accounts of other roles, are left out."""
        return {player.id: player for player in await sliced_map(as_player, await self._read(ids))}

    async def in_good_standing(self, ids: Iterable[str]) -> dict[str, Player]:
        """Return players as `find` does, but for those who are banned or deleted."""
        return {each.stamp.id: as_player(each) for each in await self._read(ids) if not (each.banned or each.deleted)}

    async def accounts(self, ids: Iterable[str]) -> dict[str, Account]:
        """Return the accounts of any role that exist and haven't been deleted, by id."""
        found = await self._accounts.get_many(dict.fromkeys(filter(None, ids)))
        return {each.stamp.id: as_account(each) for each in found if not each.deleted}

    async def acting(self, caller: Caller, player_id: str = "", field: str = "player_id") -> Player:
        """Return the player that a call is made as: the caller, or the user of its own that an app names."""
        account = await self._own(caller, player_id, field)
        if account.banned:
            raise CommonReason.BANNED()
        if account.deleted:
            raise CommonReason.PLAYER_DELETED()
        return as_player(account)

    async def managed(self, caller: Caller, player_id: str, field: str = "player_id") -> StoredAccount:
        """Return a player's account, even if banned or deleted, to the player, their app or an operator."""
        if caller.role is not Role.OPERATOR or not player_id:
            return await self._own(caller, player_id, field)
        account = await self._accounts.get(check_id(field, player_id))
        if account is None or account.origin.role != ACCOUNT_ROLE_PLAYER:
            raise MatchmakingReason.ACCOUNT_NOT_FOUND("There is no such player.")
        return account

    async def _read(self, ids: Iterable[str]) -> list[StoredAccount]:
        accounts = await self._accounts.get_many(dict.fromkeys(filter(None, ids)))
        return [each for each in accounts if each.origin.role == ACCOUNT_ROLE_PLAYER]

    async def _own(self, caller: Caller, player_id: str, field: str) -> StoredAccount:
        if caller.role is Role.PLAYER and player_id in ("", caller.subject):
            account = await self._accounts.get(caller.subject)
            if account is None:
                raise MatchmakingReason.ACCOUNT_NOT_FOUND("The token is for a player that this server doesn't have.")
        elif not player_id:
            raise invalid(field, "must name the player to act for")
        else:
            account = await self._accounts.get(check_id(field, player_id)) if caller.role is Role.APP else None
            if account is None or account.origin.app_id != caller.subject:
                raise CommonReason.NOT_YOUR_USER()
        return account

    async def acting_id(self, caller: Caller, player_id: str = "") -> str:
        """Return the id of the account that a call is made as, which need be no player's. Empty with no token."""
        if player_id:
            return (await self.acting(caller, player_id)).id
        return "" if caller.role is Role.ANONYMOUS else caller.subject
