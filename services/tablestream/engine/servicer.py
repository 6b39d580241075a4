"""A title's gRPC methods."""

from collections.abc import AsyncIterator

from tablestream.api.envelope.v1 import envelope_pb2
from tablestream.api.v1 import engine_pb2
from tablestream.engine.creation import MAX_EXPORT_BYTES
from tablestream.engine.host import Host
from tablestream.engine.outbox import Outbox
from tablestream.engine.play import PlayStream
from tablestream.infra.rpc import rpc
from tablestream.infra.tokens import ACCOUNTS, ANYONE, Caller, Role


class EngineServicer:
    """Serves any title's service, with the envelope's messages in place of the title's own."""

    def __init__(self, host: Host) -> None:
        self.host = host
        catalogue = host.title.wire.catalogues.encode(host.title.catalogue)
        self._catalogue = envelope_pb2.GetCatalogueResponse(catalogue=catalogue).SerializeToString()

    @rpc(Role.SERVICE, max_bytes=2 * MAX_EXPORT_BYTES)
    async def create_match(
        self, request: engine_pb2.CreateMatchRequest, caller: Caller
    ) -> engine_pb2.CreateMatchResponse:
        return engine_pb2.CreateMatchResponse(match=await self.host.creator.create(request))

    @rpc(*ACCOUNTS, Role.BOT)
    async def get_match(self, request: engine_pb2.GetMatchRequest, caller: Caller) -> bytes:
        async with self.host.using(request.match_id, request.player_id) as live:
            return await self.host.reader.get(live, request, caller)

    @rpc(*ACCOUNTS, Role.BOT, Role.TIMEKEEPER, request=envelope_pb2.ActRequest)
    async def act(self, request: envelope_pb2.ActRequest, caller: Caller) -> engine_pb2.ActResponse:
        return engine_pb2.ActResponse(version=await self.host.act(request, caller))

    @rpc(*ACCOUNTS)
    def watch(self, request: engine_pb2.WatchRequest, caller: Caller) -> AsyncIterator[bytes]:
        outbox = Outbox(self.host.settings.stream_buffer_bytes)
        return outbox.responses(self.host.follow(request, caller, outbox))

    @rpc(*ACCOUNTS)
    def play(self, requests: AsyncIterator[bytes], caller: Caller) -> AsyncIterator[bytes]:
        stream = PlayStream(self.host, caller)
        return stream.outbox.responses(stream.read(requests))

    @rpc(*ACCOUNTS)
    async def export_match(
        self, request: engine_pb2.ExportMatchRequest, caller: Caller
    ) -> envelope_pb2.ExportMatchResponse:
        async with self.host.using(request.match_id, request.player_id) as live:
            return await self.host.reader.export(live, request, caller)

    @rpc(*ANYONE)
    async def get_catalogue(self, request: engine_pb2.GetCatalogueRequest, caller: Caller) -> bytes:
        return self._catalogue
