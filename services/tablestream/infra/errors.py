"""Why a call is refused, and the one place where that becomes a gRPC status."""

from collections.abc import Mapping
from enum import Enum

import grpc
import redis.exceptions
import structlog
from google.protobuf.any_pb2 import Any as AnyMessage
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]
from grpc import StatusCode as Code
from grpc_status import rpc_status

from tablestream.api.v1 import engine_pb2
from tablestream.errors import PlainError

DOMAIN = "tablestream"
RETRY_AFTER = "retry_after_ms"
"""The metadata key that says when to try again. It is also sent as a `google.rpc.RetryInfo`."""

_CODES = {code.value[0]: code for code in Code}
_log = structlog.get_logger()


class Refusal(PlainError):
    """A call that wasn't carried out: a canonical code, a reason for programs and a sentence for people."""

    def __init__(self, code: Code, reason: str, message: str, metadata: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.metadata = dict(metadata or {})

    def status(self) -> grpc.Status:
        """Return the status that ends a call."""
        details = [AnyMessage()]
        details[0].Pack(error_details_pb2.ErrorInfo(reason=self.reason, domain=DOMAIN, metadata=self.metadata))
        if RETRY_AFTER in self.metadata:
            retry = error_details_pb2.RetryInfo()
            retry.retry_delay.FromMilliseconds(int(self.metadata[RETRY_AFTER]))
            details.append(AnyMessage())
            details[1].Pack(retry)
        return rpc_status.to_status(status_pb2.Status(code=self.code.value[0], message=str(self), details=details))

    def error(self) -> engine_pb2.Error:
        """Return the same for use inside a stream."""
        return engine_pb2.Error(code=self.code.value[0], reason=self.reason, message=str(self), metadata=self.metadata)

    @classmethod
    def from_peer(cls, error: grpc.aio.AioRpcError, peer: str) -> "Refusal":
        """Return what another service answered, so that it can be acted on or passed along."""
        for key, value in error.trailing_metadata() or ():
            if key == "grpc-status-details-bin" and isinstance(value, bytes):
                status, info = status_pb2.Status.FromString(value), error_details_pb2.ErrorInfo()
                # A peer's doubt about our token is no fault of our own caller's token.
                if any(detail.Unpack(info) for detail in status.details) and error.code() != Code.UNAUTHENTICATED:
                    return cls(_CODES[status.code], info.reason, status.message, info.metadata)
        return Common.SERVICE_UNAVAILABLE(f"The {peer} service didn't answer ({error.code().name}). Try again.")


class Retry(Enum):
    """What a client should do about a refusal."""

    NO = "No"
    SAME = "Yes, unchanged, after a pause"
    NEW_TOKEN = "Yes, with a fresh token"
    REREAD = "Read the latest state first"


class Reason(Enum):
    """A table of refusals: NAME = code, whether to retry, meaning. Call a member to make the `Refusal` to raise."""

    def __init__(self, code: Code, retry: Retry, meaning: str) -> None:
        self.code = code
        self.retry = retry
        self.meaning = meaning

    def __call__(self, message: str | None = None, **metadata: object) -> Refusal:
        return Refusal(self.code, self.name, message or self.meaning, {k: str(v) for k, v in metadata.items()})


class Common(Reason):
    """Refusals that any service can give."""

    TOKEN_MISSING = Code.UNAUTHENTICATED, Retry.NO, "Send a token, in the header `authorization: Bearer TOKEN`."
    TOKEN_INVALID = Code.UNAUTHENTICATED, Retry.NEW_TOKEN, "The token isn't signed with a key of this server."
    TOKEN_EXPIRED = Code.UNAUTHENTICATED, Retry.NEW_TOKEN, "The token has expired."
    TOKEN_REVOKED = Code.UNAUTHENTICATED, Retry.NEW_TOKEN, "The token has been revoked."
    BANNED = Code.PERMISSION_DENIED, Retry.NO, "This player is banned."
    ROLE_NOT_ALLOWED = Code.PERMISSION_DENIED, Retry.NO, "The caller's role may not do this."
    NOT_YOUR_USER = (
        Code.PERMISSION_DENIED,
        Retry.NO,
        "An app may act only for its own users, and a player for nobody else.",
    )
    MALFORMED_REQUEST = Code.INVALID_ARGUMENT, Retry.NO, "The request isn't a valid protobuf message."
    INVALID_FIELD = Code.INVALID_ARGUMENT, Retry.NO, "A field is missing or wrong. The metadata's `field` names it."
    UNKNOWN_TITLE = Code.INVALID_ARGUMENT, Retry.NO, "No installed title has this id."
    INVALID_SETUP = Code.INVALID_ARGUMENT, Retry.NO, "The title has no such seat count, option or AI level."
    REQUEST_ID_REUSED = Code.INVALID_ARGUMENT, Retry.NO, "This request id was already used for something else."
    MESSAGE_TOO_LARGE = Code.RESOURCE_EXHAUSTED, Retry.NO, "The request is larger than the metadata's `limit`."
    RATE_LIMITED = Code.RESOURCE_EXHAUSTED, Retry.SAME, "Too many calls. Wait for the metadata's `retry_after_ms`."
    TOO_MANY_STREAMS = Code.RESOURCE_EXHAUSTED, Retry.SAME, "The caller has too many streams open. Close one."
    TOO_SLOW = Code.UNAVAILABLE, Retry.SAME, "The stream wasn't read fast enough. Resume from the last item received."
    STORE_UNAVAILABLE = Code.UNAVAILABLE, Retry.SAME, "The server's store is away. Try again."
    STORE_FULL = Code.UNAVAILABLE, Retry.SAME, "The server's store is full. Try again later."
    OUTCOME_UNKNOWN = (
        Code.UNAVAILABLE,
        Retry.SAME,
        "It may or may not have been stored. Repeat it with the same request id.",
    )
    SERVICE_UNAVAILABLE = Code.UNAVAILABLE, Retry.SAME, "A service that this call needs is away. Try again."
    SHUTTING_DOWN = Code.UNAVAILABLE, Retry.SAME, "This replica is stopping. Connect again and resume."
    FORMAT_TOO_NEW = Code.FAILED_PRECONDITION, Retry.NO, "This was stored by a newer Tablestream. Upgrade to open it."
    INTERNAL = Code.INTERNAL, Retry.NO, "The server made a mistake, and has logged it."


def invalid(field: str, problem: str) -> Refusal:
    """Return the refusal of one field. `problem` goes on from the field's name: "must not be empty"."""
    return Common.INVALID_FIELD(f"`{field}` {problem}.", field=field)


def check_format(what: str, found: int, known: int) -> None:
    """Refuse stored data of a later format than this release knows."""
    if found > known:
        raise Common.FORMAT_TOO_NEW(
            f"{what} has format version {found}, and this Tablestream reads up to {known}. Upgrade to open it."
        )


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
    reasons = (Common.STORE_UNAVAILABLE.name, Common.OUTCOME_UNKNOWN.name)
    return error.reason in reasons if isinstance(error, Refusal) else isinstance(error, _STORE_AWAY)


def refusal_for(error: Exception, **context: str) -> Refusal:
    """Return what to tell a caller about any exception. An unexpected one is logged with `context`, and never shown."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, redis.exceptions.OutOfMemoryError):
        return Common.STORE_FULL()
    if isinstance(error, _STORE_AWAY) or (
        # A disk that takes no writes; a blocking read on a primary that has just been replaced.
        isinstance(error, redis.exceptions.ResponseError) and any(w in str(error) for w in ("MISCONF", "UNBLOCKED"))
    ):
        return Common.STORE_UNAVAILABLE()
    _log.error("unexpected error", exc_info=error, **context)
    return Common.INTERNAL()
