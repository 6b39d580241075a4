"""Counts and logs the calls that a service refuses."""

import structlog
from google.protobuf.message import Message
from prometheus_client import Counter

from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.telemetry.metrics import Metrics

_LOGGED_FIELDS = ("match_id", "table_id", "tournament_id", "request_id")
"""Nothing else of a request is logged, nor a refusal's sentence: either may hold a credential, a seed or a card."""
_LOGGED_CHARACTERS = 128
_FAILED_WRITES = (CommonReason.STORE_UNAVAILABLE.name, CommonReason.STORE_FULL.name, CommonReason.OUTCOME_UNKNOWN.name)
_log = structlog.get_logger()


class Refusals:
    """Turns the exceptions of one gRPC service into refusals, and counts and logs each."""

    def __init__(self, metrics: Metrics, service: str) -> None:
        self._metrics = metrics
        self._service = service
        # A series that appears with its first count shows Prometheus no increase.
        for reason in CommonReason:
            self._counter(reason.name)

    def of(self, error: Exception, method: str, request: object = None) -> Refusal:
        """Return what to tell the caller about an exception."""
        context = {"method": f"{self._service}/{method}"}
        if isinstance(request, Message):
            ids = {name: getattr(request, name, "") for name in _LOGGED_FIELDS}
            context |= {name: value[:_LOGGED_CHARACTERS] for name, value in ids.items() if value}
        refusal = refusal_for(error, **context)
        # Its frames hold the request, often in a cycle that only a rare collection would free.
        error.__traceback__ = error.__context__ = None
        self._counter(refusal.reason).inc()
        if refusal.reason in _FAILED_WRITES:
            _log.warning("the store failed a call", reason=refusal.reason, **context)
        else:
            _log.debug("refused", reason=refusal.reason, **context)
        return refusal

    def _counter(self, reason: str) -> Counter:
        meaning = "Calls, commands and streams that ended in a refusal."
        return self._metrics.counter("refusals", meaning, service=self._service, reason=reason)
