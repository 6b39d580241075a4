"""Which failures are worth another attempt, and after how long."""

import random
import time
import uuid

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from grpc import StatusCode

from tablestream.client.errors import UNREACHABLE, ApiError

# A token that we were given becomes invalid when the server's old signing key is dropped.
STALE_TOKEN = frozenset({"TOKEN_EXPIRED", "TOKEN_REVOKED", "TOKEN_INVALID"})
TURNED_AWAY = frozenset({"RATE_LIMITED", "TOO_MANY_STREAMS", "SHUTTING_DOWN", "CONTENDED"})
"""Refusals that soon pass and leave nothing done, so that any call may be repeated."""

_READS = ("Get", "List", "BatchGet", "Watch", "Export")
# These take no request id, and a repeat changes nothing. That of RegisterPlayer leaves a player whom nobody can use.
_HARMLESS_TWICE = frozenset({
    "RegisterPlayer", "RefreshToken", "RevokeTokens", "ExchangeUser", "SetBan", "RenamePlayer",
    "JoinTable", "LeaveTable", "StartTable", "Rematch", "JoinParty", "CancelTicket", "CheckIn", "Withdraw",
})  # fmt: skip
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0
_FIRST_CONTACT_SECONDS = 2.0


def new_request_id() -> str:
    """Return an id that nobody has used."""
    return uuid.uuid4().hex


def repeatable(method: MethodDescriptor) -> bool:
    """Return whether sending a request twice does no more than sending it once."""
    return (
        method.name.startswith(_READS)
        or method.name in _HARMLESS_TWICE
        or "request_id" in method.input_type.fields_by_name
        or method.GetOptions().idempotency_level != MethodOptions.IDEMPOTENCY_UNKNOWN
    )


def passing(error: ApiError) -> bool:
    """Return whether the same request may succeed after a pause."""
    return error.code is StatusCode.UNAVAILABLE or error.reason in TURNED_AWAY


class Backoff:
    """Growing pauses between attempts, within one overall deadline."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._started = time.monotonic()
        self._pause = _FIRST_PAUSE

    @property
    def remaining(self) -> float:
        """The seconds left."""
        return self._started + self._seconds - time.monotonic()

    def pause_after(self, error: ApiError, *, answered: bool = True) -> float | None:
        """Return how long to wait before the next attempt, or None to give up.

        A server that has never `answered` is more likely a wrong address than a restart, and gets little patience.
        """
        pause = (error.retry_after or 0) + self._pause * random.uniform(0.5, 1)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE)
        unheard = error.reason == UNREACHABLE and not answered
        if pause >= self.remaining or (unheard and time.monotonic() + pause - self._started > _FIRST_CONTACT_SECONDS):
            return None
        return pause
