"""The streams and channels that one service writes and others read."""

from collections.abc import Sequence

import msgspec

from tablestream.infra.redis.store import Store


def outbox(store: Store, partition: int) -> str:
    """Engines post each `FinishedMatch` of a partition here, once the match is over and unsealed. Scoring trims it."""
    return store.key(partition, "outbox")


def revocations(store: Store) -> str:
    """Matchmaking's recent revocations of tokens."""
    return store.key("access", "revocations")


def bans(store: Store) -> str:
    """Matchmaking's bans, and the lifting of them."""
    return store.key("access", "bans")


def match_news(store: Store, title_id: str) -> str:
    """The pub/sub channel on which a title's engines tell of new versions. It may lose messages; the log doesn't."""
    return store.key("news", title_id)


class MatchNews(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A match has a new version. A message on the channel is one or more of these, a line of JSON each."""

    match_id: str
    version: int
    awaited: int
    """The seats whose players have a required decision, as a bit mask."""
    finished: bool

    def encode(self) -> bytes:
        """Return the line."""
        return msgspec.json.encode(self) + b"\n"

    @classmethod
    def decode(cls, message: bytes) -> Sequence["MatchNews"]:
        """Read a message."""
        return _NEWS.decode_lines(message)


_NEWS = msgspec.json.Decoder(MatchNews)
