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


def is_store_away(error: BaseException) -> bool:
    """Return whether an exception means that Redis didn't answer."""
    reasons = (CommonReason.STORE_UNAVAILABLE.name, CommonReason.OUTCOME_UNKNOWN.name)
    return error.reason in reasons if isinstance(error, Refusal) else isinstance(error, _STORE_AWAY)


def refusal_for(error: Exception, **context: str) -> Refusal:
    """Return what to tell a caller about any exception. An unexpected one is logged with `context`, and never shown."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, redis.exceptions.OutOfMemoryError):
        return CommonReason.STORE_FULL()
    if isinstance(error, _STORE_AWAY) or (
        # A disk that takes no writes; a blocking read on a primary that has just been replaced.
        isinstance(error, redis.exceptions.ResponseError) and any(w in str(error) for w in ("MISCONF", "UNBLOCKED"))
    ):
        return CommonReason.STORE_UNAVAILABLE()
    _log.error("unexpected error", exc_info=error, **context)
    return CommonReason.INTERNAL()
