"""Which failures are worth another attempt, and after how long."""

import random
import time
import uuid

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions

from tablestream.client.errors import UNREACHABLE, ApiError

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0
_FIRST_CONTACT_SECONDS = 2.0


def new_request_id() -> str:
    """Return an id that nobody has used."""
    return uuid.uuid4().hex


def idempotent(method: MethodDescriptor) -> bool:
    """Return whether sending any request twice does no more than sending it once."""
    options = method.GetOptions()
    if not options.HasField("idempotency_level"):  # A title that was built against release 0.1.0 declares none.
        return method.name.startswith(("Get", "Watch", "Export"))
    return options.idempotency_level != MethodOptions.IDEMPOTENCY_UNKNOWN


def repeatable(method: MethodDescriptor) -> bool:
    """Return whether a call may be sent again although it may have been carried out."""
    # RegisterPlayer isn't idempotent, but all that a repeat leaves behind is a player whom nobody can use.
    return idempotent(method) or "request_id" in method.input_type.fields_by_name or method.name == "RegisterPlayer"


def passing(error: ApiError) -> bool:
    """Return whether the same request may succeed after a pause."""
    return error.retry.passing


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
