"""Blocking connections to the broker that hang up when Redis turns a command away, as a demoted primary does.

Celery and redis-py connect again after a broken connection, which looks the address up again. After a refusal, a
worker would exit, and a sender would stay where it is.
"""

from typing import Any

import redis
from kombu.transport import redis as kombu_redis

from tablestream.infra.redis.failures import is_store_away


class Connection(redis.Connection):
    """A plain connection."""

    def read_response(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().read_response(*arguments, **options)
        except redis.ResponseError as error:
            if not is_store_away(error):
                raise
            self.disconnect()  # type: ignore[no-untyped-call]
            raise redis.ConnectionError(str(error)) from error


class TlsConnection(Connection, redis.SSLConnection):
    """The same over TLS."""


class Transport(kombu_redis.Transport):
    """Celery's transport for Redis, on these connections."""

    class Channel(kombu_redis.Channel):
        connection_class = Connection
        connection_class_ssl = TlsConnection
