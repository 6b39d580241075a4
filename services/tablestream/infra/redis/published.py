"""The keys and channels that one service writes and others read."""

import re
from collections.abc import Sequence

import msgspec

from tablestream.infra.redis.store import Store

_APP_OUTBOX_TAGS = ("accounts", "lobby", "tournaments", "scoring", "moderation")


def outbox(store: Store, partition: int) -> str:
    """Engines post each `FinishedMatch` of a partition here, once the match is over and unsealed. Scoring trims it."""
    return store.key(partition, "outbox")


def app_outbox(store: Store, tag: int | str) -> str:
    """Services post `PostedAppEvents` here, in the slot of what they are writing. The apps' relay trims it."""
    assert isinstance(tag, int) or tag in _APP_OUTBOX_TAGS
    return store.key(tag, "app-outbox")


def app_outboxes(store: Store) -> dict[str, str]:
    """Every such outbox, by a name that doesn't depend on the key prefix."""
    return {str(tag): app_outbox(store, tag) for tag in (*_APP_OUTBOX_TAGS, *range(store.partitions))}


def revocations(store: Store) -> str:
    """Matchmaking's recent revocations of tokens."""
    return store.key("access", "revocations")


def bans(store: Store) -> str:
    """Matchmaking's bans, and the lifting of them."""
    return store.key("access", "bans")


def removals(store: Store) -> str:
    """Matchmaking posts deletions and bans here. Engines that have an archive move them there."""
    return store.key("access", "removals")


def blocks(store: Store, player_id: str) -> str:
    """Moderation's sorted set of those whom a player has blocked, by when. Matchmaking and the engines read it."""
    return store.key("moderation", "blocks", player_id)


def mutes(store: Store, player_id: str) -> str:
    """Moderation's sorted set of those whom a player has muted, by when. The engines read it."""
    return store.key("moderation", "mutes", player_id)


def blockers(store: Store) -> str:
    """Moderation's set of the players who have blocked or muted anybody."""
    return store.key("moderation", "blockers")


def silencers(store: Store, player_id: str) -> str:
    """Moderation's set of those who have silenced a player. While it exists, the engines refuse the player's chat."""
    return store.key("moderation", "silencers", player_id)


def chat(store: Store, title_id: str, match_id: str, *, spectators: bool) -> str:
    """A list of the latest things that a match's players, or its spectators, have said. Moderation removes from it."""
    return store.key(store.partition_of(match_id), "engine", title_id, "gallery" if spectators else "chat", match_id)


def any_chat(store: Store) -> str:
    """A pattern for `SCAN` that finds those lists among other keys. `CHAT_LIST` tells them apart."""
    return store.key("p*", "engine", "*", "[cg]*")


CHAT_LIST = re.compile(r".*:\{p[0-9]+\}:engine:(?P<title>[^:]+):(?:chat|gallery):(?P<match>[^:]+)")


def removed_chat(store: Store, title_id: str, match_id: str, *, spectators: bool) -> str:
    """A list of the latest messages that moderation has removed from such a list, without their text and author."""
    kind = "removed-gallery" if spectators else "removed-chat"
    return store.key(store.partition_of(match_id), "engine", title_id, kind, match_id)


def spoken(store: Store, partition: int, player_id: str) -> str:
    """A sorted set of a partition's matches in whose chat a player has spoken. See `infra/chat/spoken.lua`."""
    return store.key(partition, "spoken", player_id)


def match_channel(store: Store, title_id: str, match_id: str) -> str:
    """The sharded channel of a match's new versions, chat and presence. It may lose messages; the log doesn't."""
    return store.key(store.partition_of(match_id), "news", title_id, match_id)


def endings(store: Store, title_id: str) -> str:
    """The plain channel on which a title's engines tell every replica of matchmaking that a match is over."""
    return store.key("news", title_id, "endings")


def match_news(store: Store, title_id: str) -> str:
    """The plain channel on which release 0.1.0 tells, and expects to hear, of all of a title's new versions."""
    return store.key("news", title_id)


class MatchNews(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A match has a new version. A message is one or more of these, a line of JSON each."""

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
        """Read a message. One of chat or presence starts with a letter, and holds none."""
        return _NEWS.decode_lines(message) if message.startswith(b"[") else ()


_NEWS = msgspec.json.Decoder(MatchNews)
