"""The methods that keep a player's chat from one other player, or from everybody."""

from tablestream.api.v1 import moderation_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.paging import check_page_size, cursor_in, token_for
from tablestream.infra.fields import check_id
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.moderation.errors import ModerationReason
from tablestream.moderation.storage.keys import moderator_of
from tablestream.moderation.storage.mutes import Mutes
from tablestream.moderation.storage.silences import Silences

_Change = api.MutePlayerRequest | api.UnmutePlayerRequest | api.BlockPlayerRequest | api.UnblockPlayerRequest


class MuteMethods:
    """Implements the methods of `ModerationService` for mutes, blocks and silences."""

    def __init__(self, players: Players, mutes: Mutes, silences: Silences, max_page_size: int) -> None:
        self._players = players
        self._mutes = mutes
        self._silences = silences
        self._max_page_size = max_page_size

    @rpc(Role.PLAYER, Role.APP)
    async def mute_player(self, request: api.MutePlayerRequest, caller: Caller) -> api.MutePlayerResponse:
        await self._change(request, caller, block=False, on=True)
        return api.MutePlayerResponse()

    @rpc(Role.PLAYER, Role.APP)
    async def unmute_player(self, request: api.UnmutePlayerRequest, caller: Caller) -> api.UnmutePlayerResponse:
        await self._change(request, caller, block=False, on=False)
        return api.UnmutePlayerResponse()

    @rpc(Role.PLAYER, Role.APP)
    async def block_player(self, request: api.BlockPlayerRequest, caller: Caller) -> api.BlockPlayerResponse:
        await self._change(request, caller, block=True, on=True)
        return api.BlockPlayerResponse()

    @rpc(Role.PLAYER, Role.APP)
    async def unblock_player(self, request: api.UnblockPlayerRequest, caller: Caller) -> api.UnblockPlayerResponse:
        await self._change(request, caller, block=True, on=False)
        return api.UnblockPlayerResponse()

    @rpc(Role.PLAYER, Role.APP)
    async def list_mutes(self, request: api.ListMutesRequest, caller: Caller) -> api.ListMutesResponse:
        return await self._mutes.of((await self._players.acting(caller, request.player_id)).id)

    @rpc(Role.APP, Role.OPERATOR)
    async def set_silence(self, request: api.SetSilenceRequest, caller: Caller) -> api.SetSilenceResponse:
        player_id = check_id("player_id", request.player_id)
        player = (await self._players.find([player_id])).get(player_id)
        if caller.role is Role.APP and (player is None or player.app_id != caller.subject):
            raise CommonReason.NOT_YOUR_USER()
        if player is None:
            raise ModerationReason.PLAYER_NOT_FOUND()
        silenced = await self._silences.set(moderator_of(caller), player_id, on=request.silenced)
        return api.SetSilenceResponse(silenced=silenced)

    @rpc(Role.APP, Role.OPERATOR)
    async def list_silences(self, request: api.ListSilencesRequest, caller: Caller) -> api.ListSilencesResponse:
        size, moderator = check_page_size(request.page_size, self._max_page_size), moderator_of(caller)
        scope = f"silences {moderator}"
        found = await self._silences.after(moderator, cursor_in(request.page_token, scope), size + 1)
        token = token_for(found[size - 1], scope) if len(found) > size else ""
        return api.ListSilencesResponse(player_ids=found[:size], next_page_token=token)

    async def _change(self, request: _Change, caller: Caller, *, block: bool, on: bool) -> None:
        target_id = check_id("target_id", request.target_id)
        player = await self._players.acting(caller, request.player_id)
        if target_id == player.id:
            raise invalid("target_id", "must be another player")
        if on and not await self._players.find([target_id]):
            raise ModerationReason.PLAYER_NOT_FOUND()
        await self._mutes.set(player.id, target_id, block=block, on=on)
