"""Reads what is kept of a match's chat, and says who may see it when."""

from pathlib import Path
from typing import NamedTuple

from tablestream.api.v1.engine_pb2 import ChatMessage
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store

KEPT_MESSAGES = 50
"""Of the players and of the spectators, and as many removals of each."""
KEPT_SECONDS = 31 * 86_400
SAID, REMOVED = b"c", b"r"
"""On the channel that chat shares with moves and presence, each is followed by a `Notice` with the message."""
SPOKEN_LUA = Path(__file__).with_name("spoken.lua")


class History(NamedTuple):
    """A match's chat."""

    messages: list[ChatMessage]
    """Oldest first."""
    removed: list[ChatMessage]
    """These have no text and no author."""


async def read_history(store: Store, title_id: str, match_id: str) -> History:
    """Return both the players' and the spectators' chat."""
    async with store.redis.pipeline(transaction=False) as pipeline:
        for key_of in (published.chat, published.removed_chat):
            for spectators in (False, True):
                pipeline.lrange(key_of(store, title_id, match_id, spectators=spectators), 0, -1)
        lists = [[ChatMessage.FromString(data) for data in kept] for kept in await pipeline.execute()]
    return History(sorted(lists[0] + lists[1], key=lambda message: message.time.ToMilliseconds()), lists[2] + lists[3])


def wait_ms(message: ChatMessage, *, seated: bool, delay_ms: int, age_ms: int) -> int | None:
    """Return how much longer a reader must wait for a message, or None if it is never for them.

    Players' messages reach everybody, though a spectator's delay applies, and spectators' reach only spectators.
    """
    if message.HasField("seat"):
        return max(0, delay_ms - max(0, age_ms))
    return None if seated else 0
