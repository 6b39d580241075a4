"""Learns from one primary which keys have been written, by Redis's own tracking."""

from tablestream.backup.primaries import Primary
from tablestream.backup.selection import is_kept
from tablestream.errors import PlainError


class Changes:
    """Collects the names of the keys that are written on one primary.

    It needs a connection to itself. If that breaks, changes may have been missed, and so every method raises.
    """

    def __init__(self, primary: Primary) -> None:
        self._primary = primary
        self.names: set[bytes] = set()
        """Keys that have changed, and are yet to be read again."""

    async def start(self) -> None:
        """Have Redis report every write from now on."""
        primary = self._primary
        own_id = await primary.ask("CLIENT", "ID")
        await primary.ask("CLIENT", "TRACKING", "ON", "REDIRECT", own_id, "BCAST", "PREFIX", primary.prefix + b"{")
        await primary.ask("SUBSCRIBE", "__redis__:invalidate")

    async def hear(self) -> None:
        """Add to `names` every key that was written before this call."""
        connection = self._primary.connection
        # Redis reports at the end of each turn of its loop, so the first answer can overtake that turn's report.
        for _ in range(2):
            await connection.send_command("PING")
            while (message := await connection.read_response())[0] != b"pong":
                if not isinstance(message, list) or message[2] is None:
                    raise PlainError("Redis was emptied or replaced during the backup. Try again.")
                names = (key.removeprefix(self._primary.prefix) for key in message[2])
                self.names.update(filter(is_kept, names))

    def take(self) -> list[bytes]:
        """Return the changed keys, which the caller is about to read."""
        names, self.names = sorted(self.names), set()
        return names
