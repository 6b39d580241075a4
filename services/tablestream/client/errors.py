"""The one exception that a call raises."""

from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]
from grpc import StatusCode

from tablestream.api.v1 import engine_pb2
from tablestream.errors import PlainError
from tablestream.infra.errors import RETRY_AFTER, Retry, retry_of

UNREACHABLE = "UNREACHABLE"
"""The reason given when no answer came from the server."""
OVERTAKEN = (StatusCode.ABORTED, StatusCode.FAILED_PRECONDITION)
"""The codes with which a command is refused because its match has moved on."""

_CODES = {code.value[0]: code for code in StatusCode}
# gRPC and proxies report a broken connection as any of these. The server's own refusals always carry a reason.
_LOST = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.UNKNOWN, StatusCode.INTERNAL)


class ApiError(PlainError):
    """A call that failed: a gRPC `code`, a `reason` for programs, `metadata`, and as its text a sentence for people."""

    def __init__(self, code: StatusCode, reason: str, message: str, metadata: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.metadata = dict(metadata or {})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.reason, str(self), self.metadata)

    @property
    def retry(self) -> Retry:
        """Whether to send the request again: a string such as `no` or `later`, as in the API reference."""
        return retry_of(self.code.value[0], self.reason, self.metadata)

    @property
    def retry_after(self) -> float | None:
        """How many seconds the server asks to wait, if it does."""
        milliseconds = self.metadata.get(RETRY_AFTER, "")
        return int(milliseconds) / 1000 if milliseconds.isdecimal() else None

    @classmethod
    def from_message(cls, error: engine_pb2.Error) -> "ApiError":
        """Return a refusal that came inside a stream as an exception."""
        return cls(_CODES.get(error.code, StatusCode.UNKNOWN), error.reason, error.message, error.metadata)


def from_rpc_error(error: Any, address: str) -> ApiError:
    """Return what a `grpc.RpcError` says."""
    code, details = error.code(), error.details() or ""
    if info := _error_info(error.trailing_metadata() or ()):
        return ApiError(code, info.reason, details, info.metadata)
    if code in _LOST:
        message = f"No Tablestream server answers at {address}. Check that it is running, the address, and TLS."
        return ApiError(StatusCode.UNAVAILABLE, UNREACHABLE, message, {"details": details})
    if code is StatusCode.DEADLINE_EXCEEDED:
        return ApiError(code, UNREACHABLE, f"The server at {address} didn't answer in time.")
    if code is StatusCode.UNIMPLEMENTED:
        return ApiError(code, code.name, f"The server at {address} doesn't offer this title or method.")
    return ApiError(code, code.name, f"The call to {address} failed: {details.rstrip('.') or code.name}.")


def _error_info(trailers: Iterable[tuple[str, Any]]) -> Any:
    for key, value in trailers:
        if key == "grpc-status-details-bin":
            info = error_details_pb2.ErrorInfo()
            try:
                if any(detail.Unpack(info) for detail in status_pb2.Status.FromString(value).details):
                    return info
            except DecodeError:
                return None
    return None
