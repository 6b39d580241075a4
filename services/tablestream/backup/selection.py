"""Which keys a backup holds, from the patterns that each service gives. Names are given without the key prefix."""

import re
from collections.abc import Iterable

from tablestream.apps.storage import keys as apps
from tablestream.engine.storage import keys as engine
from tablestream.infra.redis.key_patterns import SHARED_KEYS
from tablestream.matchmaking.storage import keys as matchmaking
from tablestream.moderation.storage import keys as moderation
from tablestream.reviews.storage import keys as reviews
from tablestream.scoring.storage import keys as scoring
from tablestream.tournaments.series.storage import keys as series
from tablestream.tournaments.storage import keys as tournaments


def _any_of(groups: Iterable[Iterable[str]]) -> re.Pattern[bytes]:
    return re.compile("|".join(pattern for group in groups for pattern in group).encode())


_SERVICES = (apps, engine, matchmaking, moderation, reviews, scoring, series, tournaments)
_OWNERS = (SHARED_KEYS, *(keys.BACKUP_KEYS for keys in _SERVICES))
_LEFT_OUT = _any_of(owner.transient + owner.derived for owner in _OWNERS)
_MADE_BY_STARTING = _any_of(owner.made_by_starting for owner in _OWNERS)
_CONSUMED = _any_of(owner.consumed for owner in _OWNERS)


def is_kept(name: bytes) -> bool:
    """Return whether a backup holds this key. The broker's keys have no hash tag."""
    return name.startswith(b"{") and not _LEFT_OUT.match(name)


def is_data(name: bytes) -> bool:
    """Return whether this key shows that a store has been used, rather than only had its services started."""
    return is_kept(name) and not _MADE_BY_STARTING.match(name)


def is_consumed(name: bytes) -> bool:
    """Return whether a consumer group reads this key."""
    return _CONSUMED.match(name) is not None
