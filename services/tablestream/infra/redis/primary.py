"""Outside a cluster, keeps all of a client's connections on the primary that its address leads to.

A demoted primary hangs up on nobody, and goes on answering reads. Only a new connection looks the address up again.
"""

import re
from typing import Any
from weakref import WeakKeyDictionary

from redis.exceptions import ReadOnlyError

_REPLICA = "It is a replica, and the address must lead to the primary"
_RUN_ID = re.compile(rb"^run_id:\w+", re.MULTILINE)


class PrimaryGuard:
    """Lets connections be open to one server at a time, so that `check` on any of them speaks for all."""

    def __init__(self) -> None:
        self._servers: WeakKeyDictionary[Any, list[bytes]] = WeakKeyDictionary()

    async def on_connect(self, connection: Any) -> None:
        """Refuse a replica, and leave any other server. It is redis-py's `redis_connect_func`."""
        await connection.on_connect()
        await connection.send_command("INFO", check_health=False)
        info = await connection.read_response()
        if b"\nrole:slave" in info and b"\ncluster_enabled:1" not in info:
            raise ReadOnlyError(_REPLICA)
        server = self._servers[connection] = _RUN_ID.findall(info)
        self._hang_up(keep=server)

    async def check(self, redis: Any) -> None:
        """If the server has been demoted, leave it and raise."""
        if (await redis.info("replication")).get("role") == "slave":
            self._hang_up(keep=None)
            raise ReadOnlyError(_REPLICA)

    def _hang_up(self, keep: list[bytes] | None) -> None:
        for connection, server in list(self._servers.items()):
            if server != keep:
                del self._servers[connection]
                if connection.is_connected:
                    # Its user sees a broken link. After `disconnect`, redis-py would connect again unnoticed.
                    connection._writer.transport.abort()
