"""Carries gRPC statuses over to Connect and gRPC-Web, with their reasons and metadata."""

import traceback
from collections.abc import Iterable
from typing import Any

import grpc
from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.request import RequestContext
from google.protobuf import any_pb2, json_format
from google.rpc import status_pb2  # type: ignore[import-untyped]
from protobuf import wkt

from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.rpc.status import status_of, unanswered

MAX_BODY_BYTES = 6 << 20
"""The services' largest request in base64, with room to spare. They apply each method's own limit."""


class _ReadableDetail(ErrorDetail):
    """Also shows itself as JSON under `debug`, so that `curl` and a page need no protobuf decoder."""

    def __init__(self, packed: any_pb2.Any) -> None:
        super().__init__(wkt.Any(type_url=packed.type_url, value=packed.value))
        self._fields = json_format.MessageToDict(packed)
        del self._fields["@type"]

    def value(self, _: Any = None, /) -> Any:
        return wkt.Struct.from_python(self._fields)


def refused(refusal: Refusal) -> ConnectError:
    """Return one of the gateway's own refusals, in the form that a service's would have."""
    status = status_of(refusal)
    return _error(status.code, status.details, status.trailing_metadata)


def passed_on(error: grpc.aio.AioRpcError, peer: str) -> ConnectError:
    """Return what a service answered. gRPC's own words are replaced, since they can name inner addresses."""
    found = _error(error.code(), error.details() or "", error.trailing_metadata() or ())
    if found.details:
        return found
    if error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED:
        return refused(CommonReason.MESSAGE_TOO_LARGE("The request or its answer is too large."))
    return refused(unanswered(peer, error))


def _error(code: grpc.StatusCode, message: str, trailers: Iterable[Any]) -> ConnectError:
    statuses = [status_pb2.Status.FromString(value) for key, value in trailers if key == "grpc-status-details-bin"]
    details = [_ReadableDetail(detail) for status in statuses for detail in status.details]
    return ConnectError(Code.CANCELED if code is grpc.StatusCode.CANCELLED else Code[code.name], message, details)


class GiveReasons:
    """An interceptor that gives a reason to what the protocol library refuses by itself."""

    async def on_start(self, ctx: RequestContext[Any, Any]) -> None:
        """Do nothing: only the end matters."""

    async def on_end(self, token: None, ctx: RequestContext[Any, Any], error: Exception | None) -> None:
        """Raise the error that takes the place of `error`, if one should."""
        _free_frames(error)
        if error is None or isinstance(error, TimeoutError):
            return
        if isinstance(error, Refusal):
            raise refused(error)
        if not isinstance(error, ConnectError):
            raise refused(refusal_for(error))
        if error.details:
            return
        if error.code is Code.RESOURCE_EXHAUSTED:
            message = f"The request is larger than {MAX_BODY_BYTES} bytes."
            raise refused(CommonReason.MESSAGE_TOO_LARGE(message, limit=MAX_BODY_BYTES))
        if error.code is Code.INVALID_ARGUMENT:
            raise refused(CommonReason.MALFORMED_REQUEST(f"The request can't be read: {error.message[:300]}"))


def _free_frames(error: BaseException | None) -> None:
    """Let go of the request. The protocol library keeps an error in a cycle, which only a rare collection frees."""
    while error is not None:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
