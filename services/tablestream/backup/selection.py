"""Which keys a backup holds. One that isn't named here is kept. Names are given without the key prefix."""

import re

_TAG = rb"\{[^}]*\}"
_LEFT_OUT = re.compile(
    b"|".join(
        (
            # Of use only to the replicas that were running.
            rb"\{store\}$",
            rb"\{talk\}:",
            rb"\{tournaments\}:leases$",
            rb"\{scoring\}:rebuild:",
            _TAG + rb":(fence$|rate:|engine:[^:]+:presence:)",
            # A restore derives these from the streams. They grow with every player and result, and so would the pause.
            rb"\{scoring\}:(records|lists)$",
            rb"\{(accounts|lobby)\}:[^:]+:(states$|index:)",
        )
    )
)
_MADE_BY_STARTING = re.compile(_TAG + rb":engine:[^:]+:heartbeat$")
_CONSUMED = re.compile(_TAG + rb":outbox$")


def is_kept(name: bytes) -> bool:
    """Return whether a backup holds this key. The broker's keys have no hash tag."""
    return name.startswith(b"{") and not _LEFT_OUT.match(name)


def is_data(name: bytes) -> bool:
    """Return whether this key shows that a store has been used, rather than only had its services started."""
    return is_kept(name) and not _MADE_BY_STARTING.match(name)


def is_consumed(name: bytes) -> bool:
    """Return whether a consumer group reads this key. Redis tells nobody when a group changes."""
    return _CONSUMED.match(name) is not None
