"""Tells what an exception, from Redis or from anywhere else, means for a caller."""

import redis.exceptions
import structlog

from tablestream.infra.errors import CommonReason, Refusal

_log = structlog.get_logger()
_STORE_AWAY = (
    redis.exceptions.ConnectionError,
    redis.exceptions.TimeoutError,
    redis.exceptions.ReadOnlyError,
    redis.exceptions.ClusterError,
    redis.exceptions.TryAgainError,
    redis.exceptions.AskError,
    redis.exceptions.RedisClusterException,
)
_PASSING_CODES = ("BUSY", "MISCONF", "NOREPLICAS", "UNBLOCKED")
"""Refusals with no class of their own: a long script, a failing disk, too few replicas, and a demotion in mid-read."""


def is_store_away(error: BaseException) -> bool:
    """Return whether an exception means that Redis didn't answer, or can't serve for now."""
    if isinstance(error, Refusal):
        return error.reason in (CommonReason.STORE_UNAVAILABLE.name, CommonReason.OUTCOME_UNKNOWN.name)
    return isinstance(error, _STORE_AWAY) or (
        isinstance(error, redis.exceptions.ResponseError) and error.status_code in _PASSING_CODES
    )


def refusal_for(error: Exception, **context: str) -> Refusal:
    """Return what to tell a caller about any exception. An unexpected one is logged with `context`, and never shown."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, redis.exceptions.OutOfMemoryError):
        return CommonReason.STORE_FULL()
    if is_store_away(error):
        return CommonReason.STORE_UNAVAILABLE()
    _log.error("unexpected error", exc_info=error, **context)
    return CommonReason.INTERNAL()
