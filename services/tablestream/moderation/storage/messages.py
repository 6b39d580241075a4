"""Removes messages from the chat that the engines keep."""

from tablestream.api.v1.engine_pb2 import ChatMessage, Notice
from tablestream.infra.chat.history import KEPT_MESSAGES, KEPT_SECONDS, REMOVED
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store

_REMOVE = Script(__file__, "remove.lua")


async def remove_message(store: Store, title_id: str, match_id: str, message: ChatMessage) -> None:
    """Remove a message. Its id is kept, so that a repeat of its request doesn't bring it back."""
    spectators = not message.HasField("seat")
    stub = ChatMessage(id=message.id, seat=None if spectators else message.seat, time=message.time)
    names = [
        key_of(store, title_id, match_id, spectators=spectators) for key_of in (published.chat, published.removed_chat)
    ]
    channel = published.match_channel(store, title_id, match_id)
    announcement = REMOVED + Notice(match_id=match_id, chat=stub).SerializeToString()
    await store.run(
        _REMOVE, names, (message.id, stub.SerializeToString(), KEPT_MESSAGES, KEPT_SECONDS, channel, announcement)
    )
