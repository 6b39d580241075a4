"""The methods by which a player's data is exported and deleted."""

from tablestream.api.v1 import personal_data_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.fields import check_id
from tablestream.infra.load.priority import Priority
from tablestream.infra.rpc.handlers import rpc
from tablestream.matchmaking.accounts.account import as_player
from tablestream.matchmaking.accounts.erasure import Erasure
from tablestream.matchmaking.accounts.export import Export
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.accounts.settings import AccountSettings
from tablestream.matchmaking.limits import Limits

_ENTITLED = (Role.PLAYER, Role.APP, Role.OPERATOR)


class PersonalDataMethods:
    """Implements `DeletePlayer` and `ExportPlayerData` of `MatchmakingService`."""

    def __init__(
        self, settings: AccountSettings, erasure: Erasure, export: Export, players: Players, limits: Limits
    ) -> None:
        self._erasure = erasure
        self._export = export
        self._players = players
        self._limits = limits
        self._count_page = limits.rate("pages of exports", settings.export_pages_per_second, settings.export_page_burst)

    @rpc(*_ENTITLED, priority=Priority.BULK)
    async def delete_player(self, request: api.DeletePlayerRequest, caller: Caller) -> api.DeletePlayerResponse:
        account = await self._players.managed(caller, check_id("player_id", request.player_id))
        await self._limits.count_change(caller)
        if not account.erased:
            account = await self._erasure.delete(account.stamp.id)
        return api.DeletePlayerResponse(player=as_player(account))

    @rpc(*_ENTITLED, priority=Priority.BULK)
    async def export_player_data(
        self, request: api.ExportPlayerDataRequest, caller: Caller
    ) -> api.ExportPlayerDataResponse:
        account = await self._players.managed(caller, request.player_id)
        await self._count_page(caller)
        return await self._export.page(account.stamp.id, request.page_token, request.page_size)
