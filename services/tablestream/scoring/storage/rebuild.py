"""Recreates every index, rating and leaderboard from the ledger and the bans."""

import secrets

from tablestream.infra.eventlog.streams import STREAMS_LUA
from tablestream.infra.redis.store import Script, Store
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.bans import BanSync
from tablestream.scoring.storage.index import Index

_SWAP = Script(__file__, STREAMS_LUA, "swap.lua")
_ABANDONED_AFTER_MS = 600_000


async def rebuild(store: Store) -> int:
    """Build a new index beside the served one, swap them in one step, and return how many entries it holds.

    Replicas go on recording and answering meanwhile. If this fails or is killed, the served index is untouched.
    """
    spare = Index(store, keys.spare_index(store, secrets.token_hex(8)), _ABANDONED_AFTER_MS)
    while True:
        await BanSync(store, spare).catch_up()
        position = await spare.catch_up()
        if await store.run(_SWAP, [spare.ledger.key, *spare.keys, *keys.index(store)]):
            return position
