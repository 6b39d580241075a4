"""Why a call is refused. `rpc/status.py` turns that into a gRPC status."""

from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, IntEnum, StrEnum

from tablestream.api.v1 import engine_pb2
from tablestream.errors import PlainError

DOMAIN = "tablestream"
RETRY = "retry"
"""The metadata key that holds a `Retry`."""
RETRY_AFTER = "retry_after_ms"
"""The metadata key that says when to try again. It is also sent as a `google.rpc.RetryInfo`."""


class Code(IntEnum):
    """gRPC's status codes, so that code which refuses a call needn't load gRPC."""

    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16


class Retry(StrEnum):
    """What a client should do about a refusal. The values are public: the API reference explains each."""

    NO = "no"
    SAME = "yes"
    """It soon passes, and the request was turned away, so that any method may be repeated."""
    IF_IDEMPOTENT = "if_idempotent"
    """It soon passes, but the request may have been carried out."""
    LATER = "later"
    """It lasts until something else happens, which a call shouldn't wait for."""
    NEW_TOKEN = "new_token"
    REREAD = "reread"

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed after a short pause."""
        return self in (Retry.SAME, Retry.IF_IDEMPOTENT)


# Release 0.1.0 sends no `retry`. These stand in for its tables, so no reason is ever added to them.
STALE_TOKEN = frozenset({"TOKEN_EXPIRED", "TOKEN_REVOKED", "TOKEN_INVALID"})
TURNED_AWAY = frozenset({"RATE_LIMITED", "TOO_MANY_STREAMS", "SHUTTING_DOWN", "CONTENDED", "TOURNAMENT_BUSY"})


def retry_of(code: int, reason: str, metadata: Mapping[str, str]) -> Retry:
    """Return what a failure says about repeating the request, or else what follows from its code."""
    with suppress(KeyError, ValueError):
        return Retry(metadata[RETRY])
    if reason in STALE_TOKEN:
        return Retry.NEW_TOKEN
    if reason in TURNED_AWAY:
        return Retry.SAME
    return Retry.IF_IDEMPOTENT if code == Code.UNAVAILABLE else Retry.NO


class Refusal(PlainError):
    """A call that wasn't carried out: a canonical code, a reason for programs and a sentence for people."""

    def __init__(self, code: Code, reason: str, message: str, metadata: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.metadata = dict(metadata or {})
        self.retry = retry_of(code, reason, self.metadata)
        self.metadata.pop(RETRY, None)

    def error(self) -> engine_pb2.Error:
        """Return it as a caller gets it."""
        metadata = {**self.metadata, RETRY: self.retry.value}
        return engine_pb2.Error(code=self.code.value, reason=self.reason, message=str(self), metadata=metadata)


class Reason(Enum):
    """A table of refusals: NAME = code, whether to retry, meaning. Call a member to make the `Refusal` to raise."""

    def __init__(self, code: Code, retry: Retry, meaning: str) -> None:
        self.code = code
        self.retry = retry
        self.meaning = meaning

    def __call__(self, message: str | None = None, **metadata: object) -> Refusal:
        texts = {key: str(value) for key, value in metadata.items()}
        return Refusal(self.code, self.name, message or self.meaning, {**texts, RETRY: self.retry})


class CommonReason(Reason):
    """Refusals that any service can give."""

    TOKEN_MISSING = Code.UNAUTHENTICATED, Retry.NO, "Send a token, in the header `authorization: Bearer TOKEN`."
    TOKEN_INVALID = Code.UNAUTHENTICATED, Retry.NEW_TOKEN, "The token isn't signed with a key of this server."
    TOKEN_EXPIRED = Code.UNAUTHENTICATED, Retry.NEW_TOKEN, "The token has expired."
    TOKEN_REVOKED = Code.UNAUTHENTICATED, Retry.NEW_TOKEN, "The token has been revoked."
    BANNED = Code.PERMISSION_DENIED, Retry.NO, "This player is banned."
    PLAYER_DELETED = Code.NOT_FOUND, Retry.NO, "This player has been deleted."
    ROLE_NOT_ALLOWED = Code.PERMISSION_DENIED, Retry.NO, "The caller's role may not do this."
    ORIGIN_NOT_ALLOWED = Code.PERMISSION_DENIED, Retry.NO, "The page's origin isn't in TABLESTREAM_ALLOWED_ORIGINS."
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
    CONTENDED = Code.UNAVAILABLE, Retry.SAME, "The server is overloaded. Wait for the metadata's `retry_after_ms`."
    TOO_SLOW = (
        Code.UNAVAILABLE,
        Retry.IF_IDEMPOTENT,
        "The stream wasn't read fast enough. Resume from the last item received.",
    )
    STORE_UNAVAILABLE = Code.UNAVAILABLE, Retry.IF_IDEMPOTENT, "The server's store is away. Try again."
    STORE_FULL = Code.UNAVAILABLE, Retry.IF_IDEMPOTENT, "The server's store is full. Try again later."
    OUTCOME_UNKNOWN = (
        Code.UNAVAILABLE,
        Retry.IF_IDEMPOTENT,
        "It may or may not have been stored. Repeat it with the same request id.",
    )
    SERVICE_UNAVAILABLE = Code.UNAVAILABLE, Retry.IF_IDEMPOTENT, "A service that this call needs is away. Try again."
    SHUTTING_DOWN = Code.UNAVAILABLE, Retry.SAME, "This replica is stopping. Connect again and resume."
    FORMAT_TOO_NEW = Code.FAILED_PRECONDITION, Retry.NO, "This was stored by a newer Tablestream. Upgrade to open it."
    INTERNAL = Code.INTERNAL, Retry.NO, "The server made a mistake, and has logged it."


def invalid(field: str, problem: str) -> Refusal:
    """Return the refusal of one field. `problem` goes on from the field's name: "must not be empty"."""
    return CommonReason.INVALID_FIELD(f"`{field}` {problem}.", field=field)


def check_format(what: str, found: int, known: int) -> None:
    """Refuse stored data of a later format than this release knows."""
    if found > known:
        raise CommonReason.FORMAT_TOO_NEW(
            f"{what} has format version {found}, and this Tablestream reads up to {known}. Upgrade to open it."
        )
