"""How one service calls another."""

import time
from typing import Any, TypeVar

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from tablestream.api.envelope.v1 import envelope_pb2
from tablestream.api.v1 import control_pb2, engine_pb2
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.tokens import Tokens
from tablestream.infra.config.settings import PeerSettings
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS
from tablestream.infra.rpc.status import refusal_by
from tablestream.rules.title import Title

M = TypeVar("M", bound=Message)

_TIMEOUT_SECONDS = 20
_TOKEN_SECONDS = 3600


class Peers:
    """Calls other services through their public API, with the service role. A failure is raised as a `Refusal`."""

    def __init__(self, settings: PeerSettings, tokens: Tokens) -> None:
        self._settings = settings
        self._tokens = tokens
        self._channels: dict[str, grpc.aio.Channel] = {}
        self._token, self._expires = "", 0

    def channel(self, peer: str) -> grpc.aio.Channel:
        """Return the channel to `matchmaking`, `scoring` or a title's engine."""
        address = self._settings.address_of(peer)
        if address not in self._channels:
            self._channels[address] = grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)
        return self._channels[address]

    def headers(
        self, on_behalf_of: str = "", match_id: str = "", caller: Caller | None = None
    ) -> tuple[tuple[str, str], ...]:
        """Return the metadata that a call needs. By its `match_id`, a proxy finds the match's home replica."""
        caller = caller or Caller(Role.SERVICE, "service", on_behalf_of=on_behalf_of)
        routing = (("x-match-id", match_id),) if match_id else ()
        if caller.on_behalf_of or caller.role is not Role.SERVICE:
            return (("authorization", f"Bearer {self._tokens.issue(caller, _TOKEN_SECONDS)[0]}"), *routing)
        if self._expires - time.time() < _TOKEN_SECONDS / 2:
            self._token, self._expires = self._tokens.issue(caller, _TOKEN_SECONDS)
        return (("authorization", f"Bearer {self._token}"), *routing)

    async def call(
        self,
        peer: str,
        service: ServiceDescriptor,
        method: str,
        request: Message,
        response: type[M],
        match_id: str = "",
        on_behalf_of: str = "",
        caller: Caller | None = None,
    ) -> M:
        """Make a unary call. One with a `caller` has only their rights, and counts against their rate."""
        send: Any = self.channel(peer).unary_unary(f"/{service.full_name}/{method}")
        headers = self.headers(on_behalf_of, match_id, caller)
        try:
            answer = await send(request.SerializeToString(), metadata=headers, timeout=_TIMEOUT_SECONDS)
        except grpc.aio.AioRpcError as error:
            raise refusal_by(peer, error) from None
        return response.FromString(answer)

    async def create_match(
        self, title: Title, request: engine_pb2.CreateMatchRequest, host_id: str = ""
    ) -> engine_pb2.CreateMatchResponse:
        """Start a match. Repeating it is safe."""
        # The host isn't in the request: a repeat must be the same, byte for byte, from a replica of any release.
        kind = engine_pb2.CreateMatchResponse
        return await self.call(title.id, title.wire.service, "CreateMatch", request, kind, request.match.id, host_id)

    async def get_match(self, title: Title, match_id: str) -> envelope_pb2.GetMatchResponse:
        """Read a match's latest public state, whatever its rule on spectating."""
        request, kind = engine_pb2.GetMatchRequest(match_id=match_id), envelope_pb2.GetMatchResponse
        return await self.call(title.id, title.wire.service, "GetMatch", request, kind, match_id)

    async def get_match_as(
        self, title: Title, match_id: str, caller: Caller, player_id: str
    ) -> envelope_pb2.GetMatchResponse:
        """Read a match as a caller would, or be refused as they would."""
        request = engine_pb2.GetMatchRequest(match_id=match_id, player_id=player_id)
        kind = envelope_pb2.GetMatchResponse
        return await self.call(title.id, title.wire.service, "GetMatch", request, kind, match_id, caller=caller)

    async def control(
        self, title: Title, match_id: str, control: control_pb2.Control, request_id: str, seat: int | None = None
    ) -> int:
        """Send a match a control, and return the version that it made. Repeating it with its `request_id` is safe."""
        request = envelope_pb2.ActRequest(match_id=match_id, control=control, request_id=request_id, seat=seat)
        return (await self.call(title.id, title.wire.service, "Act", request, engine_pb2.ActResponse, match_id)).version

    async def close(self) -> None:
        """Close every channel."""
        for channel in self._channels.values():
            await channel.close()
