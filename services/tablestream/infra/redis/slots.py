"""Names keys that must lie in another key's slot of a cluster."""


def in_slot_of(key: str, name: str) -> str:
    """Return the key `name` under another key's prefix and hash tag."""
    return f"{key[: key.index('}') + 1]}:{name}"
