"""How a service tells a backup which of its keys need care. Every other key with a hash tag is simply copied."""

from typing import NamedTuple

ANY_TAG = r"\{[^}]*\}"


class KeyPatterns(NamedTuple):
    """The keys of a service that a backup treats specially.

    Each pattern is a regular expression for the start of a key's name, without the key prefix.
    """

    transient: tuple[str, ...] = ()
    """Left out: of use only to the replicas that were running."""
    derived: tuple[str, ...] = ()
    """Left out: a restore derives them from the streams. Copying them would make the pause grow with the store."""
    made_by_starting: tuple[str, ...] = ()
    """Kept, but no sign that a store has been used."""
    consumed: tuple[str, ...] = ()
    """Read by a consumer group. Redis tells nobody when a group changes."""


SHARED_KEYS = KeyPatterns(
    transient=(r"\{store\}$", ANY_TAG + ":(fence$|scratch$|rate:)"), consumed=(ANY_TAG + ":outbox$",)
)
"""Those of `infra`: the store's layout, replication's fences, scratch keys, rate limits and the outboxes."""
