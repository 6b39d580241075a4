"""Turns a refusal into a gRPC status, and back."""

import grpc
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]
from grpc_status import rpc_status

from tablestream.infra.errors import DOMAIN, RETRY_AFTER, Code, CommonReason, Refusal


def status_of(refusal: Refusal) -> grpc.Status:
    """Return the status that ends a call."""
    status = status_pb2.Status(code=refusal.code.value, message=str(refusal))
    info = error_details_pb2.ErrorInfo(reason=refusal.reason, domain=DOMAIN, metadata=refusal.error().metadata)
    status.details.add().Pack(info, deterministic=True)
    if RETRY_AFTER in refusal.metadata:
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromMilliseconds(int(refusal.metadata[RETRY_AFTER]))
        status.details.add().Pack(retry)
    return rpc_status.to_status(status)


def refusal_in(error: grpc.aio.AioRpcError) -> Refusal | None:
    """Return the refusal that ended a call, if a service gave one."""
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin" and isinstance(value, bytes):
            status, info = status_pb2.Status.FromString(value), error_details_pb2.ErrorInfo()
            if any(detail.Unpack(info) for detail in status.details):
                return Refusal(Code(status.code), info.reason, status.message, info.metadata)
    return None


def unanswered(peer: str, error: grpc.aio.AioRpcError) -> Refusal:
    """Return the refusal for a call that no service answered. gRPC's own words can name inner addresses."""
    return CommonReason.SERVICE_UNAVAILABLE(f"The {peer} service didn't answer ({error.code().name}). Try again.")


def refusal_by(peer: str, error: grpc.aio.AioRpcError) -> Refusal:
    """Return what another service answered, so that it can be acted on or passed along."""
    found = refusal_in(error)
    # A peer's doubt about our token is no fault of our own caller's token.
    return unanswered(peer, error) if found is None or found.code is Code.UNAUTHENTICATED else found
