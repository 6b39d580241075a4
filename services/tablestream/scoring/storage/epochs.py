"""Detects a reader's position that belongs to a history of the ledger which a restore has discarded."""

import secrets

from tablestream.infra.redis.store import Store
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger

_PRESENT = "present"


class Epochs:
    """Keeps the ledger's epoch, which is 0 until the first restore and changes with each.

    After a restore, positions are used again for other results, so a position means something only with its epoch.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._redis = store.redis
        self._key = keys.epochs(store)

    async def begin_another(self) -> None:
        """Start a new epoch, and note where the restored ledger ends. Call it only while no scoring service runs."""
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
