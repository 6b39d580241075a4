"""The directory of players, and for whom a caller may act."""

from collections.abc import Iterable

from tablestream.api.v1.players_pb2 import ACCOUNT_ROLE_PLAYER, Player
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.fields import check_id
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.accounts.account import ACCOUNT, as_player
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.storage.journal import Journal


class Players:
    """Reads accounts. Changing them is for `Accounts`."""

    def __init__(self, store: Store) -> None:
        self._accounts = Journal(store, ACCOUNT)

    async def find(self, ids: Iterable[str]) -> dict[str, Player]:
        """Return players by id, in the order asked for. Unknown ids, and accounts of other roles, are left out."""
        accounts = await self._accounts.get_many(dict.fromkeys(filter(None, ids)))
        players = await sliced_map(as_player, (each for each in accounts if each.origin.role == ACCOUNT_ROLE_PLAYER))
        return {player.id: player for player in players}

    async def acting(self, caller: Caller, player_id: str = "", field: str = "player_id") -> Player:
        """Return the player that a call is made as: the caller, or the user of its own that an app names."""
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
        if account.banned:
            raise CommonReason.BANNED()
        return as_player(account)

    async def acting_id(self, caller: Caller, player_id: str = "") -> str:
        """Return the id of the account that a call is made as, which need be no player's. Empty with no token."""
        if player_id:
            return (await self.acting(caller, player_id)).id
        return "" if caller.role is Role.ANONYMOUS else caller.subject
