"""What the schedulers keep in Redis beside the logs: titles' outages and their place in the results."""

from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.redis.store import Script, Store
from tablestream.tournaments.storage import keys

_BEAT = Script(__file__, LEASES_LUA, "beat.lua")
_SET_POSITION = Script(__file__, "set_position.lua")


async def beat(store: Store, title_id: str, outage_ms: int, *, answered: bool) -> list[range]:
    """Keep a title's heartbeat, and return its latest outages in milliseconds since 1970."""
    found = await store.run(_BEAT, [keys.due(store), keys.outages(store, title_id)], [int(answered), outage_ms])
    return [range(*map(int, outage.split())) for outage in found]


async def save_results_position(store: Store, position: int) -> None:
    """Note how far scoring's results have been taken in."""
    await store.run(_SET_POSITION, [keys.results_position(store)], [position])
