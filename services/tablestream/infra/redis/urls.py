"""Checks a Redis URL before a client trips over it."""

import re

from redis import RedisError
from redis.asyncio import BlockingConnectionPool

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX


def wrong_url(setting: str) -> PlainError:
    """Return the error for a setting's URL. No part of that is shown, since a misplaced password can be in any."""
    return PlainError(
        f"{PREFIX}{setting} must look like redis://:PASSWORD@HOST:PORT/DATABASE or rediss://…?ssl_ca_certs=FILE, "
        "with the password percent-encoded."
    )


def usable_url(url: str, setting: str) -> str:
    """Return a URL without `protocol`, which is ours to choose. Refuse one that can't be used. Nothing connects."""
    url = re.sub(r"(?<=[?&])protocol=[^&]*&?", "", url)
    try:
        pool = BlockingConnectionPool.from_url(url)
        pool.make_connection()  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, RedisError):
        raise wrong_url(setting) from None
    if pool.connection_kwargs.get("decode_responses"):
        raise wrong_url(setting)
    return url
