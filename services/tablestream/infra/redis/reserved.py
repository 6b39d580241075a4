"""A connection outside redis-py's pool, whose locks, checks and timers are half of what a command costs."""

import asyncio
from typing import Any

from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import TimeoutError as RedisTimeout


class ReservedConnection:
    """Runs one command at a time on a single Redis. It connects when it has to, and never sends a command twice."""

    def __init__(self, pool: Any, timeout: float) -> None:
        self.busy = False
        self._timeout = timeout
        self._connection = pool.connection_class(**{**pool.connection_kwargs, "socket_timeout": None})

    async def execute(self, *command: Any) -> Any:
        """Return a command's reply. Call it only while the connection isn't `busy`."""
        connection, self.busy = self._connection, True
        try:
            # When a send or a read fails or is cancelled, redis-py disconnects, so no reply is left for the next.
            async with asyncio.timeout(self._timeout):
                if connection.is_connected and await self._hung_up():
                    await connection.disconnect(nowait=True)
                await connection.send_command(*command, check_health=False)
                return await connection.read_response()
        except TimeoutError:
            raise RedisTimeout("Redis didn't answer in time") from None
        finally:
            self.busy = False

    async def close(self) -> None:
        """Disconnect."""
        await self._connection.disconnect(nowait=True)

    async def _hung_up(self) -> bool:
        try:
            return bool(await self._connection.can_read())
        except RedisConnectionError:
            return True
