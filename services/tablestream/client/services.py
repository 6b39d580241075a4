"""Every method of the services that aren't engines, called as on a generated stub."""

import copy
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing
from typing import Any, Self

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from tablestream.api.v1 import reviews_pb2
from tablestream.client.session import Session, check_request
from tablestream.client.transport import BlockingTransport, Headers, finish, iterate

REVIEWS = reviews_pb2.DESCRIPTOR.services_by_name["ReviewService"]


class Service:
    """Stands in for a generated stub, whose type it is given. A method takes `request`, `timeout` and `metadata`."""

    def __init__(self, session: Session, name: str, descriptor: ServiceDescriptor) -> None:
        self._session = session
        self._name = name
        self._descriptor = descriptor

    def __dir__(self) -> list[str]:
        return list(self._descriptor.methods_by_name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        method = self._descriptor.methods_by_name.get(name)
        if method is None:
            raise AttributeError(f"{self._descriptor.name} has no method {name}.", name=name, obj=self)
        blocking = isinstance(self._session.transport, BlockingTransport)

        def call(request: Any, timeout: float | None = None, metadata: Headers | None = None) -> Any:
            work = self._session.call(self._name, method, request, metadata or (), timeout)
            return finish(work) if blocking else work

        def stream(request: Any, metadata: Headers | None = None) -> Any:
            check_request(method, request)
            responses = follow(self._session, self._name, method, copy.deepcopy(request), metadata or ())
            return _Responses(iterate(responses)) if blocking else _AsyncResponses(responses)

        return stream if method.server_streaming else call


async def follow(
    session: Session, service: str, method: MethodDescriptor, request: Any, headers: Headers = ()
) -> AsyncGenerator[Any]:
    """Yield a stream's responses. One with a position resumes from there; the others begin again with a whole state."""
    positioned = "after_position" in method.input_type.fields_by_name
    async with aclosing(session.stream(service, method, request.SerializeToString, headers)) as responses:
        async for response in responses:
            if positioned:
                request.after_position = response.position
                if "epoch" in method.input_type.fields_by_name:
                    request.epoch = response.epoch
            yield response


class _Responses:
    def __init__(self, responses: Generator[Any]) -> None:
        self._responses = responses

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return next(self._responses)

    def cancel(self) -> bool:
        self._responses.close()
        return True


class _AsyncResponses:
    def __init__(self, responses: AsyncGenerator[Any]) -> None:
        self._responses: AsyncGenerator[Any] | None = responses

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        if self._responses is None:
            raise StopAsyncIteration
        return await anext(self._responses)

    def cancel(self) -> bool:
        self._responses = None  # The event loop closes a generator that nobody holds.
        return True
