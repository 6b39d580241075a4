"""Tells the ledger's present history from those that restores have cut off."""

import secrets
from typing import Any

from tablestream.infra.redis.store import Store
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger

_PRESENT = "present"


class Epochs:
    """After a restore, positions are used again for other results. The epoch is 0 until the first."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._redis: Any = store.redis
        self._key = keys.epochs(store)

    async def begin_another(self) -> None:
        """Note where the restored ledger ends. Only while no scoring service runs."""
        old, end = await self.present(), await Ledger(self._store).end()
        await self._redis.hset(self._key, mapping={old: end, _PRESENT: 1 + secrets.randbelow(2**32 - 1)})

    async def present(self) -> int:
        """Return the present epoch."""
        return int(await self._redis.hget(self._key, _PRESENT) or 0)

    async def check_shared(self, epoch: int, position: int) -> None:
        """Refuse a position of another epoch, unless all up to it is in the present history too."""
        shared = int(await self._redis.hget(self._key, epoch) or 0)
        if position > shared:
            raise ScoringReason.POSITION_AHEAD(
                f"The ledger was restored from a backup, and has other results after position {shared}.",
                position=shared,
            )
