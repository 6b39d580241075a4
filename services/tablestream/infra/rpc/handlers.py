"""Turns a servicer's plain methods into gRPC handlers, with their access rules, size limits and errors."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from tablestream.infra.auth.admission import Admission
from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.rpc.refusals import Refusals
from tablestream.infra.rpc.status import status_of
from tablestream.infra.telemetry.metrics import LATENCY_BOUNDS, Metrics
from tablestream.rules.codec import snake_case

F = TypeVar("F", bound=Callable[..., Any])
M = TypeVar("M", bound=Message)
Context = grpc.aio.ServicerContext[bytes, bytes]


@dataclass(frozen=True)
class Rule:
    """Who may call a method, and how its request is read."""

    roles: frozenset[Role]
    request: type[Message] | None = None
    max_bytes: int | None = None


def rpc(*roles: Role, request: type[Message] | None = None, max_bytes: int | None = None) -> Callable[[F], F]:
    """Declare who may call a servicer's method. One without this is refused to everybody.

    The method is named as the RPC in snake case, and takes the request and the `Caller`. It returns the response, or
    for a stream yields responses; either may be a message or its bytes. For a stream of requests it gets their bytes.
    `request` overrides the message class, and `max_bytes` the size limit.
    """

    def declare(method: F) -> F:
        vars(method)["rule"] = Rule(frozenset(roles), request, max_bytes)
        return method

    return declare


def rule_of(servicer: object, method: MethodDescriptor) -> Rule:
    """Return a method's rule."""
    rule: Rule = getattr(getattr(servicer, snake_case(method.name), None), "rule", Rule(frozenset()))
    return rule


def parse(kind: type[M], data: bytes, max_bytes: int) -> M:
    """Read a request."""
    if len(data) > max_bytes:
        raise CommonReason.MESSAGE_TOO_LARGE(
            f"The request has {len(data)} bytes; the limit is {max_bytes}.", limit=max_bytes
        )
    try:
        return kind.FromString(data)
    except DecodeError:
        raise CommonReason.MALFORMED_REQUEST() from None


def bind(
    service: ServiceDescriptor, servicer: object, admission: Admission, max_bytes: int, metrics: Metrics
) -> grpc.GenericRpcHandler:
    """Return the handler of one whole service."""
    handlers = {
        method.name: _bind_method(method, servicer, admission, max_bytes, metrics) for method in service.methods
    }
    return grpc.method_handlers_generic_handler(service.full_name, handlers)


def _bind_method(
    method: MethodDescriptor, servicer: object, admission: Admission, max_bytes: int, metrics: Metrics
) -> Any:
    rule = rule_of(servicer, method)
    call: Any = getattr(servicer, snake_case(method.name), None)
    kind = rule.request or GetMessageClass(method.input_type)
    limit = rule.max_bytes or max_bytes
    labels = {"service": method.containing_service.name, "method": method.name}
    refusals = Refusals(metrics, labels["service"])
    if method.server_streaming:
        streams = metrics.gauge("open_streams", "Streams that are open.", **labels)
    else:
        seconds = metrics.histogram("call_seconds", "How long an answered call took.", LATENCY_BOUNDS, **labels)

    async def unary(data: bytes, context: Context) -> bytes:
        started, request = perf_counter(), None
        try:
            caller = await admission.admit(context, rule.roles)
            request = parse(kind, data, limit)
            response = _serialised(await call(request, caller))
        except Exception as error:
            await _abort(context, refusals.of(error, method.name, request))
            raise
        seconds.observe(perf_counter() - started)
        return response

    async def stream(data: Any, context: Context) -> None:
        request = None
        streams.inc()
        try:
            caller = await admission.admit(context, rule.roles)
            request = data if method.client_streaming else parse(kind, data, limit)
            with admission.streaming(caller):
                responses: AsyncGenerator[Message | bytes] = call(request, caller)
                async with aclosing(responses):
                    async for response in responses:
                        try:
                            await context.write(_serialised(response))
                        except grpc.aio.BaseError:
                            return  # The client has gone.
        except Exception as error:
            await _abort(context, refusals.of(error, method.name, request))
        finally:
            streams.dec()

    if method.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream)
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream)
    return grpc.unary_unary_rpc_method_handler(unary)


def _serialised(response: Message | bytes) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()


async def _abort(context: Context, refusal: Refusal) -> None:
    status = status_of(refusal)
    await context.abort(status.code, status.details, status.trailing_metadata)
