"""How far a client has followed a match, so that it can resume with no gap or repeat."""

from collections import deque

from tablestream.api.v1 import engine_pb2
from tablestream.client.messages import Update

# Well over the 50 that the server sends again.
_CHAT_REMEMBERED = 200


class Cursor:
    """Keeps `request` as the `WatchRequest` that goes on from the last update."""

    def __init__(self, request: engine_pb2.WatchRequest) -> None:
        self.request = request
        self._chat: deque[str] = deque(maxlen=_CHAT_REMEMBERED)

    def advance(self, update: Update) -> None:
        """Note an update. After a restore its version may be lower than the last."""
        self.request.after_version = update.version
        self.request.epoch = update.epoch

    def is_news(self, notice: engine_pb2.Notice) -> bool:
        """Note a notice, and return False for chat that was seen before."""
        if not notice.HasField("chat"):
            return True
        if notice.chat.id in self._chat:
            return False
        self._chat.append(notice.chat.id)
        return True
