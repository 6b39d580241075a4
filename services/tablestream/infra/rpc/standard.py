"""gRPC's standard health and reflection services, under the same limits as our own. Both work without Redis."""

import asyncio
from collections.abc import AsyncIterator, Collection
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import Code, Refusal
from tablestream.infra.load.long_work import checkpoint
from tablestream.infra.load.priority import Priority
from tablestream.infra.rpc.handlers import rpc
from tablestream.infra.rpc.requests import parse


def _reflection_v1() -> Any:
    """The library has only v1alpha. v1 has the same messages, so this declares it as a second service for those."""
    alpha = FileDescriptorProto.FromString(reflection_pb2.DESCRIPTOR.serialized_pb)
    file = FileDescriptorProto(
        name="tablestream/reflection_v1.proto",
        package="grpc.reflection.v1",
        dependency=[alpha.name],
        service=alpha.service,
        syntax=alpha.syntax,
    )
    return descriptor_pool.Default().AddSerializedFile(file.SerializeToString()).services_by_name["ServerReflection"]


HEALTH: Any = health_pb2.DESCRIPTOR.services_by_name["Health"]
REFLECTION: Any = reflection_pb2.DESCRIPTOR.services_by_name["ServerReflection"]
REFLECTIONS = (_reflection_v1(), REFLECTION)

_MAX_BYTES = 4096
_Response = health_pb2.HealthCheckResponse


class HealthServicer:
    """Gives one status for the process, under the empty name and under each service's."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = {"", *names}
        self._status: Any = _Response.SERVING
        self._stopping = False
        self._changed = asyncio.Event()

    def report(self, *, ready: bool, for_good: bool = False) -> None:
        """Set the status."""
        status = _Response.SERVING if ready else _Response.NOT_SERVING
        if status != self._status and not self._stopping:
            self._status = status
            self._changed.set()
            self._changed = asyncio.Event()
        self._stopping = self._stopping or for_good

    @rpc(*Role, max_bytes=_MAX_BYTES, priority=Priority.COMMAND, counted=False)
    async def check(self, request: health_pb2.HealthCheckRequest, caller: Caller) -> _Response:
        if request.service not in self._names:
            raise Refusal(Code.NOT_FOUND, _Response.ServingStatus.Name(_Response.SERVICE_UNKNOWN), "No such service.")
        return _Response(status=self._status)

    @rpc(*Role, max_bytes=_MAX_BYTES, counted=False)
    async def watch(self, request: health_pb2.HealthCheckRequest, caller: Caller) -> AsyncIterator[_Response]:
        while True:
            changed, known = self._changed, request.service in self._names
            yield _Response(status=self._status if known else _Response.SERVICE_UNKNOWN)
            await (changed if known else asyncio.Event()).wait()


class ReflectionServicer:
    """Hands requests of a bounded size to the library's servicer."""

    def __init__(self, names: Collection[str]) -> None:
        standard = [service.full_name for service in (HEALTH, *REFLECTIONS)]
        self._library: Any = reflection.aio.ReflectionServicer([*names, *standard])

    @rpc(*Role, counted=False)
    def server_reflection_info(self, requests: AsyncIterator[bytes], caller: Caller) -> Any:
        async def parsed() -> AsyncIterator[reflection_pb2.ServerReflectionRequest]:
            async for data in requests:
                await checkpoint()
                yield parse(reflection_pb2.ServerReflectionRequest, data, _MAX_BYTES)

        return self._library.ServerReflectionInfo(parsed(), None)
