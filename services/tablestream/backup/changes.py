"""Learns from one primary which keys have been written, by Redis's own tracking."""

from typing import Any

from tablestream.backup.primaries import Primary
from tablestream.backup.selection import is_kept
from tablestream.errors import PlainError


class Changes:
    """Collects the names of the keys that are written on one primary.

    It needs a connection to itself, in RESP3: RESP2 would need `SUBSCRIBE`, which a full Redis refuses. If that
    breaks, changes may have been missed, and so `hear` raises.
    """

    def __init__(self, primary: Primary) -> None:
        self._primary = primary
        self._emptied = False
        self.names: set[bytes] = set()
        """Keys that have changed, and are yet to be read again."""

    async def start(self) -> None:
        """Have Redis report every write from now on."""
        self._primary.connection._parser.set_invalidation_push_handler(self._note)
        await self._primary.ask("CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", self._primary.prefix + b"{")

    async def hear(self) -> None:
        """Add to `names` every key that was written before this call."""
        # Redis reports at the end of each turn of its loop, so the first answer can overtake that turn's report.
        await self._primary.ask("PING")
        tracking = await self._primary.ask("CLIENT", "TRACKINGINFO")
        if self._emptied or not tracking[b"prefixes"]:
            raise PlainError("Redis was emptied or replaced during the backup. Try again.")

    async def stop(self) -> None:
        """End the reports, which Redis would keep in memory while nobody reads them."""
        await self._primary.ask("CLIENT", "TRACKING", "OFF")

    def take(self) -> list[bytes]:
        """Return the changed keys, which the caller is about to read."""
        names, self.names = sorted(self.names), set()
        return names

    async def _note(self, report: list[Any]) -> None:
        self._emptied |= report[1] is None
        self.names.update(filter(is_kept, (key.removeprefix(self._primary.prefix) for key in report[1] or ())))
