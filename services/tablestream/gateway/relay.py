"""Passes each call on to the service that answers it, as the same caller."""

import asyncio
import re
from collections.abc import AsyncIterator
from typing import Any

import grpc
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import Endpoint
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from tablestream.gateway.errors import passed_on, refused
from tablestream.gateway.methods import path_of, public_methods
from tablestream.infra.auth.addresses import FORWARDED_FOR, forwarded_address, vouch_for
from tablestream.infra.config.settings import PeerSettings, ProxySettings
from tablestream.infra.errors import CommonReason
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS, LARGE_ANSWERS

Context = RequestContext[Any, Any]

_PASSED_ON = ("authorization", "x-match-id")
_MAX_HEADER_CHARACTERS = 3000
_UNARY_SECONDS = 60
_OPTIONS = (*CHANNEL_OPTIONS, LARGE_ANSWERS, ("grpc.lb_policy_name", "round_robin"))


class Relay:
    """Holds no token of its own: the services judge every call as they would a direct one."""

    def __init__(self, peers: PeerSettings, proxies: ProxySettings) -> None:
        self._peers = peers
        self._proxies = proxies
        self._channels: dict[str, grpc.aio.Channel] = {}
        self._streams: set[grpc.aio.Call] = set()
        self._draining = False

    def endpoints(self) -> dict[str, Endpoint[Any, Any]]:
        """Return every public method's handler, by path."""
        return {path_of(method): self._endpoint(peer, method) for peer, method in public_methods()}

    def drain(self) -> None:
        """End every stream with a status that says to resume, and take no more."""
        self._draining = True
        for call in list(self._streams):
            call.cancel()

    async def close(self) -> None:
        """Close every channel."""
        for channel in self._channels.values():
            await channel.close()

    def _endpoint(self, peer: str, method: MethodDescriptor) -> Endpoint[Any, Any]:
        address = self._peers.address_of(peer)
        if address not in self._channels:
            self._channels[address] = grpc.aio.insecure_channel(address, _OPTIONS)
        channel = self._channels[address]
        info = MethodInfo(
            name=method.name,
            service_name=method.containing_service.full_name,
            input=GetMessageClass(method.input_type),
            output=GetMessageClass(method.output_type),
            # The true level would let GET in, and so put requests into URLs, logs and caches.
            idempotency_level=IdempotencyLevel.UNKNOWN,
            stream_type=StreamType.SERVER_STREAM if method.server_streaming else StreamType.UNARY,
        )
        bind: Any = channel.unary_stream if method.server_streaming else channel.unary_unary
        send = bind(path_of(method), info.input.SerializeToString, info.output.FromString)

        async def unary(request: Message, context: Context) -> Any:
            try:
                return await send(request, metadata=self._metadata(context), timeout=_UNARY_SECONDS)
            except grpc.aio.AioRpcError as error:
                raise passed_on(error, peer) from None

        def stream(request: Message, context: Context) -> AsyncIterator[Any]:
            if self._draining:
                raise refused(CommonReason.SHUTTING_DOWN())
            return self._follow(send(request, metadata=self._metadata(context)), peer)

        return Endpoint.server_stream(info, stream) if method.server_streaming else Endpoint.unary(info, unary)

    async def _follow(self, call: grpc.aio.UnaryStreamCall[Message, Message], peer: str) -> AsyncIterator[Message]:
        self._streams.add(call)
        try:
            async for response in call:
                yield response
        except grpc.aio.AioRpcError as error:
            raise passed_on(error, peer) from None
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if not self._draining or task is None or task.cancelling():
                raise
            raise refused(CommonReason.SHUTTING_DOWN()) from None
        finally:
            self._streams.discard(call)
            call.cancel()

    def _metadata(self, context: Context) -> list[tuple[str, str]]:
        headers = context.request_headers
        peer = (context.client_address or "").rpartition(":")[0]
        address = forwarded_address(headers.getall(FORWARDED_FOR), self._proxies) or peer
        found = [(name, headers[name]) for name in _PASSED_ON if name in headers] + vouch_for(address, self._proxies)
        # gRPC carries only short, printable ASCII. A token that is changed here is then refused as any bad one is.
        return [(name, re.sub(r"[^ -~]", "?", value[:_MAX_HEADER_CHARACTERS])) for name, value in found]
