"""The methods that read a match's chat, and remove from it."""

import time

from tablestream.api.v1 import moderation_pb2 as api
from tablestream.api.v1.engine_pb2 import ChatMessage
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.infra.auth.callers import ACCOUNTS, Caller, Role
from tablestream.infra.blocks import Blocks
from tablestream.infra.chat.history import read_history, wait_ms
from tablestream.infra.fields import check_id
from tablestream.infra.match_setup import known_title
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.moderation.errors import ModerationReason
from tablestream.moderation.storage.messages import remove_message


def _runs(app_id: str, match: MatchInfo) -> bool:
    """Return whether an app made a match, or else has all of its players, as the queue may seat them."""
    if match.app_id or match.tournament_id:
        return match.app_id == app_id
    return {seat.app_id for seat in match.seats if seat.player_id} == {app_id}


async def readable_chat(
    platform: Platform, caller: Caller, player_id: str, title_id: str, match_id: str
) -> tuple[MatchInfo, list[ChatMessage]]:
    """Return a match, and the messages that a caller may read now, mutes aside. Its engine says if they may at all."""
    title = known_title(title_id)
    seen = await platform.peers.get_match_as(title, check_id("match_id", match_id), caller, player_id)
    match, seated, now = seen.match, seen.update.HasField("seat"), int(time.time() * 1000)
    moderates = caller.role in (Role.OPERATOR, Role.SERVICE) or (not player_id and _runs(caller.subject, match))
    delay_ms = 0 if seated or moderates else match.spectating.delay.ToMilliseconds()
    return match, [
        message
        for message in (await read_history(platform.store, title.id, match_id)).messages
        if wait_ms(message, seated=seated, delay_ms=delay_ms, age_ms=now - message.time.ToMilliseconds()) == 0
    ]


class ChatMethods:
    """Implements the methods of `ModerationService` that are about messages."""

    def __init__(self, platform: Platform, players: Players) -> None:
        self._platform = platform
        self._players = players
        self._blocks = Blocks(platform.store)

    @rpc(*ACCOUNTS)
    async def list_chat_messages(
        self, request: api.ListChatMessagesRequest, caller: Caller
    ) -> api.ListChatMessagesResponse:
        reader_id = await self._acting_id(caller, request.player_id)
        _, messages = await readable_chat(self._platform, caller, reader_id, request.title, request.match_id)
        hidden = (await self._blocks.hidden_from([reader_id])).get(reader_id, set())
        return api.ListChatMessagesResponse(messages=[each for each in messages if each.player_id not in hidden])

    @rpc(Role.PLAYER, Role.APP, Role.OPERATOR)
    async def remove_chat_message(
        self, request: api.RemoveChatMessageRequest, caller: Caller
    ) -> api.RemoveChatMessageResponse:
        store, title = self._platform.store, known_title(request.title)
        match_id, message_id = check_id("match_id", request.match_id), check_id("message_id", request.message_id)
        player_id = await self._acting_id(caller, request.player_id)
        messages, removed = await read_history(store, title.id, match_id)
        if (message := next((each for each in messages if each.id == message_id), None)) is not None:
            if not (message.player_id == player_id if player_id else await self._moderates(caller, request, message)):
                raise ModerationReason.NOT_YOUR_MESSAGE()
            await remove_message(store, title.id, match_id, message)
        elif not any(each.id == message_id for each in removed):
            raise ModerationReason.MESSAGE_NOT_FOUND()
        return api.RemoveChatMessageResponse()

    async def _acting_id(self, caller: Caller, player_id: str) -> str:
        """Return the player as whom a call is made, or nothing if an app or an operator calls as itself."""
        return (await self._players.acting(caller, player_id)).id if player_id or caller.role is Role.PLAYER else ""

    async def _moderates(self, caller: Caller, request: api.RemoveChatMessageRequest, message: ChatMessage) -> bool:
        if caller.role is Role.OPERATOR:
            return True
        if any(author.app_id == caller.subject for author in (await self._players.find([message.player_id])).values()):
            return True
        seen = await self._platform.peers.get_match(known_title(request.title), request.match_id)
        return _runs(caller.subject, seen.match)
