"""Leases due work, so that what a replica doesn't finish comes due again. Scripts use `leases.lua`."""

from pathlib import Path

from tablestream.infra.redis.store import Script, Store

LEASES_LUA = Path(__file__).with_suffix(".lua")

_LEASE = Script(__file__, LEASES_LUA, "lease_due.lua")


async def lease_due(store: Store, key: str, now: int, until: int, most: int) -> list[str]:
    """Return members of a sorted set that are due by `now`, and make them due again at `until`."""
    return [member.decode() for member in await store.run(_LEASE, [key], [now, until, most])]
